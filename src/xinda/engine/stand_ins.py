"""How slots are spelt for a model that knows no markers, and found again in what it writes.

A term reads as its words, and is written as its target. Any other slot has a stand-in that such
a model copies: a capital letter, or for a pair of tags, a pair of brackets.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import cycle, pairwise
from typing import Self

from xinda.engine import markers
from xinda.engine.vocabularies import Vocabulary
from xinda.text.scripts import to_simplified
from xinda.text.spans import WORDS, Span

_LETTERS = "XYZQKJWVNMHGFRLP"
_BRACKETS = (("[", "]"), ("{", "}"), ("<", ">"))
_TOKENS_AT_AN_END = 6  # of a long target, the model sees only the two ends

Part = tuple[str, Span | None, int]
"""Prose, or the masked text of a slot with its span and marker."""


@dataclass(frozen=True, slots=True)
class Spelling:
    """A slot as the model writes it."""

    text: str
    is_stand_in: bool

    def encodings(self, vocabulary: Vocabulary) -> list[list[int]]:
        """Its ids, without and with a space before them."""
        ways = [vocabulary.encode_chinese(space + self.text) for space in ("", " ")]
        for ids in ways:
            del ids[_TOKENS_AT_AN_END:-_TOKENS_AT_AN_END]
        return [ids or [markers.UNKNOWN] for ids in ways]

    @property
    def pattern(self) -> str:
        """Spaces may come and go, but a Latin word must stand whole."""
        before, after = (
            guard if re.fullmatch("[A-Za-z0-9]", edge) else ""
            for edge, guard in (
                (self.text[:1], "(?<![A-Za-z0-9])"),
                (self.text[-1:], "(?![A-Za-z0-9])"),
            )
        )
        return f"{before}{' ?'.join(map(re.escape, self.text.replace(' ', ''))) or '(?!)'}{after}"


@dataclass(frozen=True, slots=True)
class SpeltSentence:
    parts: Sequence[Part] = field(compare=False)  # the search reads only the others
    english: str
    spellings: dict[int, Spelling]  # by marker

    @classmethod
    def of(cls, parts: Sequence[Part], hidden: Collection[int] = ()) -> Self:
        """The terms whose markers are `hidden` get stand-ins too."""
        terms = {n: span for _, span, n in parts if span and n in markers.TERMS and n not in hidden}
        used = {character for text, _, _ in parts for character in text}
        used.update(*(span.source + span.target for span in terms.values()))
        letters = cycle([letter for letter in _LETTERS if letter not in used] or _LETTERS)
        brackets = cycle([pair for pair in _BRACKETS if used.isdisjoint(pair)] or _BRACKETS)
        english, spellings = [], {}
        for (text, span, marker), (following, *_) in pairwise([*parts, ("", None, 0)]):
            if marker in terms:
                text = terms[marker].source
                spellings[marker] = Spelling(to_simplified(terms[marker].target).strip(), False)
            elif marker in markers.OPENINGS:
                text, closing = next(brackets)
                spellings[marker] = Spelling(text, True)
                spellings[markers.closing_of(marker)] = Spelling(closing, True)
            elif marker in markers.CLOSINGS:
                text = spellings[marker].text
            elif span:
                spellings[marker] = Spelling(next(letters), True)
                needs_space = span.kind not in WORDS or following[:1].isalnum()
                text = f" {spellings[marker].text}{' ' * needs_space}"
            english.append(text)
        return cls(parts, "".join(english), spellings)

    def hiding_terms_absent_from(self, chinese: str) -> Self:
        """A model that has its own word for a term would write that as well as the target."""
        written = self._find(chinese)
        return self.of(self.parts, [marker for marker in self.spellings if marker not in written])

    def find_slots(self, chinese: str) -> list[str | int] | None:
        """A translation as text and markers, if it has every slot, and no stand-in twice."""
        parts = self._find(chinese)
        found = {part for part in parts if isinstance(part, int)}
        return parts if found == self.spellings.keys() else None

    def _find(self, chinese: str) -> list[str | int]:
        waiting = defaultdict(list)
        for marker, spelling in self.spellings.items():
            waiting[spelling].append(marker)
        longest_first = sorted(waiting, key=lambda spelling: -len(spelling.text))
        parts: list[str | int] = []
        position = 0
        for found in re.finditer("|".join(f"({each.pattern})" for each in longest_first), chinese):
            spelling = longest_first[(found.lastindex or 1) - 1]
            if waiting[spelling] or spelling.is_stand_in:
                marker = waiting[spelling].pop(0) if waiting[spelling] else markers.UNKNOWN
                parts += chinese[position : found.start()], marker
                position = found.end()
        return [*parts, chinese[position:]]
