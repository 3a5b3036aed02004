"""Find a glossary's terms in a line: whole words, leftmost and longest."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from xinda.glossary.entries import Entry
from xinda.glossary.forms import Case, capitals_say_nothing, case_of, fold, has_case, plural_forms
from xinda.glossary.stock_phrases import is_in_stock_phrase
from xinda.text.english import verb_stems
from xinda.text.spans import Kind, Span
from xinda.text.typography import HAN

_WORD_CHARACTER = re.compile(f"[^\\W_{HAN}]|[\u0300-\u036f]")
_COMPOUND_BEFORE = re.compile(r"(?<=[^\W_][-‐‑])")
_COMPOUND_AFTER = re.compile(r"[-‐‑][^\W_]")
_CONTRACTION = re.compile(r"['’]t\b")
_VERB_FORM = re.compile(r"\b[a-z]{3,40}(?:ed|ing)\b")
_SPACES = re.compile("  +")
_TAGS = frozenset({Kind.OPENING, Kind.CLOSING, Kind.MARKUP, Kind.BREAK})
_MAY_BE_COVERED = frozenset({Kind.NAME, Kind.NUMBER, Kind.SYMBOL})


class Match(NamedTuple):
    span: Span
    targets: tuple[str, ...]  # any of which passes a check


@dataclass(frozen=True, slots=True)
class NearMiss:
    """Words that are almost a term. They are not forced, but reported if its target is absent."""

    start: int
    text: str
    entry: Entry
    reason: str


@dataclass(slots=True)
class Matches:
    terms: list[Match] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)  # the terms and the protected spans left
    near_misses: list[NearMiss] = field(default_factory=list)


class _Form(NamedTuple):
    """One way to spell an entry. Of several entries with one spelling, the least is tried first."""

    is_plural: bool
    layers_above: int
    case: Case
    number: int
    entry: Entry


class Matcher:
    def __init__(self, layers: list[list[Entry]]) -> None:
        forms: dict[str, list[_Form]] = defaultdict(list)
        for above, entries in enumerate(reversed(layers)):
            habit = capitals_say_nothing([entry.source for entry in entries])
            for number, entry in enumerate(entries):
                case = case_of(entry.source, habit)
                forms[fold(entry.source)].append(_Form(False, above, case, number, entry))
                for plural in plural_forms(entry.source):
                    forms[plural].append(_Form(True, above, case, number, entry))
        self._forms = {spelling: sorted(found) for spelling, found in forms.items()}
        self._automaton = AhoCorasick(self._forms, implementation=Implementation.ContiguousNFA)

    def find(self, line: str, protected: list[Span]) -> Matches:
        if not self._forms:
            return Matches(spans=protected)
        text = _Text(line, protected)
        matches = Matches()
        position = 0
        for start, end, entry in self._candidates(text):
            if start < position:
                continue
            if reason := text.near_miss_reason(start, end, entry):
                matches.near_misses.append(NearMiss(start, line[start:end], entry, reason))
            else:
                written = line[start:end]
                targets = tuple(target or written for target in entry.targets)
                matches.terms.append(Match(Span(start, written, targets[0], Kind.TERM), targets))
                position = end
        terms = [match.span for match in matches.terms]
        covered = {span.start for term in terms for span in text.spans_in(term.start, term.end)}
        left = [span for span in protected if span.start not in covered]
        matches.spans = sorted(left + terms, key=lambda span: span.start)
        matches.near_misses += self._verb_forms(text)
        if matches.near_misses:
            matched = _Text(line, terms)
            matches.near_misses = [
                miss
                for miss in matches.near_misses
                if not matched.spans_in(miss.start, miss.start + 1)
            ]
        return matches

    def _candidates(self, text: "_Text") -> Iterator[tuple[int, int, Entry]]:
        """Every entry that stands as whole words in the prose, leftmost and longest first."""
        found = self._automaton.find_matches_as_indexes(text.folded, overlapping=True)
        for _, first, last in sorted(found, key=lambda match: (match[1], -match[2])):
            start, end = text.range_in_line(first, last)
            if text.is_whole_words(start, end) and not is_in_stock_phrase(text.folded, first, last):
                forms = self._forms[text.folded[first:last]]
                entry = _choose(forms, text.line[start:end])
                if entry and text.is_prose(start, end):
                    yield start, end, entry

    def _verb_forms(self, text: "_Text") -> Iterator[NearMiss]:
        for found in _VERB_FORM.finditer(text.folded):
            for stem in self._forms.keys() & verb_stems(found[0]):
                start, end = text.range_in_line(*found.span())
                form = self._forms[stem][0]
                if form.case >= Case.ANY_BUT_FUNCTION_WORD and not text.spans_in(start, end):
                    yield NearMiss(start, text.line[start:end], form.entry, "a verb form")


def _choose(forms: list[_Form], written: str) -> Entry | None:
    fitting = [form for form in forms if has_case(written, form.entry.source, form.case)]
    # Between "Pod Network" and "pod network", the entry that is spelt like the text wins.
    best = min(fitting, key=lambda form: (form[:2], form.entry.source != written), default=None)
    return best.entry if best else None


class _Text:
    """A line, and the folded text in which terms are sought: no tags, and no runs of spaces."""

    def __init__(self, line: str, protected: list[Span]) -> None:
        self.line, self._protected = line, protected
        self._starts = [span.start for span in protected]
        self._ends = [span.end for span in protected]
        self.folded = fold(line)
        self._places: list[int] | None = None
        tags = [span for span in protected if span.kind in _TAGS]
        if tags or "  " in self.folded:
            self._leave_out(tags)

    def _leave_out(self, tags: list[Span]) -> None:
        characters = list(self.folded)
        for tag in tags:  # each parts words, as a space does
            characters[tag.start : tag.end] = " " * len(tag.source)
        spaced = "".join(characters)
        self.folded = _SPACES.sub(" ", spaced)
        self._places = [
            place
            for place, character in enumerate(spaced)
            if character != " " or spaced[place - 1 : place] != " "
        ]

    def range_in_line(self, first: int, last: int) -> tuple[int, int]:
        places = self._places
        return (places[first], places[last - 1] + 1) if places else (first, last)

    def spans_in(self, start: int, end: int) -> list[Span]:
        return self._protected[bisect_right(self._ends, start) : bisect_left(self._starts, end)]

    def is_whole_words(self, start: int, end: int) -> bool:
        return not (
            self._splits_word(start) or self._splits_word(end) or _CONTRACTION.match(self.line, end)
        )

    def _splits_word(self, place: int) -> bool:
        line = self.line
        if not (
            place and _WORD_CHARACTER.match(line, place - 1) and _WORD_CHARACTER.match(line, place)
        ):
            return False
        # A placeholder or an escape may touch a word, as in "\nToken".
        return place not in self._ends and place not in self._starts

    def is_prose(self, start: int, end: int) -> bool:
        """Whether the range touches no protected span but tags, and names that it covers whole."""
        return all(
            span.kind in _TAGS or self._may_cover(span, start, end)
            for span in self.spans_in(start, end)
        )

    def _may_cover(self, span: Span, start: int, end: int) -> bool:
        is_address = span.kind is Kind.CODE and span.source[0].isalnum()
        return (
            (is_address or span.kind in _MAY_BE_COVERED) and start <= span.start and span.end <= end
        )

    def near_miss_reason(self, start: int, end: int, entry: Entry) -> str | None:
        if any(span.kind in _TAGS for span in self.spans_in(start, end)):
            return "cut by a tag"
        if _COMPOUND_BEFORE.match(self.line, start) or _COMPOUND_AFTER.match(self.line, end):
            return "part of a hyphenated word"
        # Folding must not join words across a dash: "the load - balancer".
        written = self.line[start:end]
        if written != entry.source and re.search(r"\s[-–]|[-–]\s|--", written):
            return "cut by a dash"
        return None
