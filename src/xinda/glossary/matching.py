"""Find a glossary's terms in a line: whole words, leftmost and longest."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from xinda.glossary.entries import Entry
from xinda.glossary.forms import fold
from xinda.glossary.index import Index
from xinda.glossary.stock_phrases import is_in_phrase, is_in_stock_phrase
from xinda.text.english import verb_stems
from xinda.text.spans import Kind, Span

_COMPOUND_BEFORE = re.compile(r"(?<=[^\W_][-‐‑])")
_COMPOUND_AFTER = re.compile(r"[-‐‑][^\W_]")
_CONTRACTION = re.compile(r"['’]t\b")
_VERB_FORM = re.compile(r"\b[a-z]{3,40}(?:ed|ing)\b")
_UNSEEN = re.compile("[\xad\u200b\u2060\u0300-\u036f]")  # soft hyphens, and loose accents
_TAGS = frozenset({Kind.OPENING, Kind.CLOSING, Kind.MARKUP, Kind.BREAK})
_MAY_BE_COVERED = frozenset({Kind.NAME, Kind.NUMBER, Kind.SYMBOL})


class Match(NamedTuple):
    span: Span
    targets: tuple[str, ...]  # any of which passes a check
    entry: Entry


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
    forbidden: dict[str, str] = field(default_factory=dict)  # each target's source


class Matcher:
    def __init__(self, layers: list[list[Entry]]) -> None:
        self._index = Index(layers)

    def find(self, line: str, protected: list[Span]) -> Matches:
        if not self._index:
            return Matches(spans=protected)
        text = _Text(line, protected)
        matches = Matches()
        position = 0
        for start, end, entry in self._candidates(text):
            if start < position:
                continue
            written = line[start:end]
            if reason := text.near_miss_reason(start, end, entry):
                matches.near_misses.append(NearMiss(start, written, entry, reason))
                continue
            matches.forbidden |= dict.fromkeys(entry.forbidden, written)
            if targets := tuple(target or written for target in entry.targets):
                matches.terms.append(
                    Match(Span(start, written, targets[0], Kind.TERM), targets, entry)
                )
                position = end
        terms = [match.span for match in matches.terms]
        covered = {span.start for term in terms for span in text.spans_in(term.start, term.end)}
        left = [span for span in protected if span.start not in covered]
        matches.spans = sorted(left + terms, key=lambda span: span.start)
        matches.near_misses += self._verb_forms(text)
        if matches.near_misses:
            matched = _Text(line, terms)
            misses = [
                miss
                for miss in matches.near_misses
                if not matched.spans_in(miss.start, miss.start + 1)
            ]
            matches.forbidden |= {
                word: miss.text for miss in misses for word in miss.entry.forbidden
            }
            matches.near_misses = [miss for miss in misses if miss.entry.targets]
        return matches

    def _candidates(self, text: _Text) -> Iterator[tuple[int, int, Entry]]:
        """Every entry that stands as whole words in the prose, leftmost and longest first."""
        for first, last, spellings in self._index.find(text.folded):
            start, end = text.range_in_line(first, last)
            entry = self._index.choose(spellings, text.line[start:end])
            if entry and not _is_excepted(text.folded, first, last, entry):
                start, end = text.with_hyphens(start, end, entry.source)
                if text.is_prose(start, end):
                    yield start, end, entry

    def _verb_forms(self, text: _Text) -> Iterator[NearMiss]:
        for found in _VERB_FORM.finditer(text.folded):
            if entry := next(
                filter(None, map(self._index.common_word, verb_stems(found[0]))), None
            ):
                start, end = text.range_in_line(*found.span())
                if not text.spans_in(start, end) and not _is_excepted(
                    text.folded, *found.span(), entry
                ):
                    yield NearMiss(start, text.line[start:end], entry, "a verb form")


def _is_excepted(folded: str, start: int, end: int, entry: Entry) -> bool:
    return is_in_stock_phrase(folded, start, end) or any(
        is_in_phrase(folded, start, end, fold(phrase)) for phrase in entry.exceptions
    )


class _Text:
    """A line, and the folded text in which terms are sought: no tags, and no runs of spaces."""

    def __init__(self, line: str, protected: list[Span]) -> None:
        self.line, self._protected = line, protected
        self._starts = [span.start for span in protected]
        self._ends = [span.end for span in protected]
        self.folded = fold(line)
        self._ranges: list[tuple[int, int]] = []  # of each folded character, if any are left out
        tags = [span for span in protected if span.kind in _TAGS]
        if tags or "  " in self.folded or _UNSEEN.search(self.folded):
            self._leave_out(tags)

    def _leave_out(self, tags: list[Span]) -> None:
        characters = list(self.folded)
        for tag in tags:  # each parts words, as a space does
            characters[tag.start : tag.end] = " " * len(tag.source)
        kept: list[str] = []
        for place, character in enumerate(characters):
            if kept and _UNSEEN.match(character):
                kept[-1] = unicodedata.normalize("NFC", kept[-1] + character)[0]
                self._ranges[-1] = self._ranges[-1][0], place + 1
            elif character != " " or kept[-1:] != [" "]:
                kept.append(character)
                self._ranges.append((place, place + 1))
        self.folded = "".join(kept)

    def range_in_line(self, first: int, last: int) -> tuple[int, int]:
        ranges = self._ranges
        return (ranges[first][0], ranges[last - 1][1]) if ranges else (first, last)

    def spans_in(self, start: int, end: int) -> list[Span]:
        return self._protected[bisect_right(self._ends, start) : bisect_left(self._starts, end)]

    def with_hyphens(self, start: int, end: int, source: str) -> tuple[int, int]:
        """Folding drops the hyphens of an entry such as `--force`. Without them it is no match."""
        hyphens = len(source) - len(source.lstrip("-"))
        return (start - hyphens, end) if self.line.endswith("-" * hyphens, 0, start) else (end, end)

    def is_prose(self, start: int, end: int) -> bool:
        """Whether the range touches no protected span but tags, and names that it covers whole."""
        return (
            start < end
            and not _CONTRACTION.match(self.line, end)
            and all(
                span.kind in _TAGS or self._may_cover(span, start, end)
                for span in self.spans_in(start, end)
            )
        )

    def _may_cover(self, span: Span, start: int, end: int) -> bool:
        is_address = span.kind is Kind.CODE and span.source[0].isalnum() and not span.is_markup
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
