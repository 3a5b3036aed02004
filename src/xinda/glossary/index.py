"""Look up the entries that a folded text spells, in the singular or the plural."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xinda.glossary.entries import Entry
from xinda.glossary.forms import Case, capitals_say_nothing, case_of, fold, has_case
from xinda.text.english import singulars
from xinda.text.typography import HAN

_TOKEN = re.compile(rf"[^\W_{HAN}]+(?:[\u0300-\u036f]+[^\W_{HAN}]*)*|\S")
_PREPOSITIONS = (" of ", " in ", " for ", " to ")


class Found(NamedTuple):
    start: int
    end: int
    spellings: list[str]  # as written first, then its singulars


class _Listed(NamedTuple):
    entry: Entry
    layers_above: int
    capitals_are_habit: bool


class Index:
    """Plurals are undone in the text, so that a large glossary costs only a dictionary to load."""

    def __init__(self, layers: list[list[Entry]]) -> None:
        self._entries: dict[str, list[_Listed]] = {}
        self._prefixes: set[str] = set()
        for above, entries in enumerate(reversed(layers)):
            habit = capitals_say_nothing([entry.source for entry in entries])
            for entry in entries:
                spelling = " ".join(fold(entry.source).split())
                self._entries.setdefault(spelling, []).append(_Listed(entry, above, habit))
        for spelling in self._entries:
            if not spelling.isalnum():
                self._prefixes.update(
                    [spelling[: token.end()] for token in _TOKEN.finditer(spelling)][:-1]
                )

    def __bool__(self) -> bool:
        return bool(self._entries)

    def find(self, folded: str) -> Iterator[Found]:
        """Every run of whole words that spells an entry, leftmost and then longest first."""
        tokens = list(_TOKEN.finditer(folded))
        for first, token in enumerate(tokens):
            word, start = token[0], token.start()
            if word not in self._entries and word not in self._prefixes and not singulars(word):
                continue
            found, heads = [], [""]
            for token in map(tokens.__getitem__, range(first, len(tokens))):
                gap = " " if token.start() > start and folded[token.start() - 1] == " " else ""
                words = (token[0], *singulars(token[0]))
                spellings = [head + gap + word for head in heads for word in words]
                if listed := [spelling for spelling in spellings if spelling in self._entries]:
                    found.append(Found(start, token.end(), listed))
                # A plural may stand inside a term only before a preposition: "points of sale".
                if not folded.startswith(_PREPOSITIONS, token.end()):
                    spellings = spellings[:: len(words)]
                if not (heads := [head for head in spellings if head in self._prefixes]):
                    break
            yield from reversed(found)

    def choose(self, spellings: list[str], written: str) -> Entry | None:
        """The entry that wins among those whose case the text has."""
        for spelling in spellings:
            fitting = [
                (above, entry.source != written, case, number, entry)
                for number, (entry, above, habit) in enumerate(self._entries[spelling])
                if has_case(written, entry.source, case := case_of(entry, habit))
            ]
            if fitting:
                return min(fitting)[-1]
        return None

    def common_word(self, spelling: str) -> Entry | None:
        """The entry for a word, unless it is a name or an acronym."""
        for entry, _, habit in self._entries.get(spelling, ()):
            if case_of(entry, habit) >= Case.ANY_BUT_FUNCTION_WORD:
                return entry
        return None
