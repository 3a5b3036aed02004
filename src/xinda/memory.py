"""A translation memory: past translations, reused where their source comes again."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xinda.errors import XindaError
from xinda.formats.documents import Unit
from xinda.formats.pairs import read_units
from xinda.text.scripts import Script
from xinda.text.spans import MASK, Kind, Spans, is_well_nested, pair_tags

_LEAST_SIMILARITY = 75
_LETTERS = 32  # into which all characters are folded

type MemorySource = Memory | Mapping[str, str] | str | PathLike[str] | Iterable[MemorySource]


class CloseMatch(NamedTuple):
    source: str
    translation: str
    similarity: int  # in per cent


class Memory:
    """Give it TMX, PO, XLIFF or pair files, or mappings. A source's last translation wins."""

    def __init__(
        self, *sources: MemorySource, encoding: str | None = None, to: Script = "zh-Hans"
    ) -> None:
        self._translations: dict[str, str] = {}
        self._add(sources, encoding, to)

    @classmethod
    def of(cls, source: MemorySource | None, to: Script, encoding: str | None = None) -> Self:
        if isinstance(source, cls):
            return source
        return cls(() if source is None else source, encoding=encoding, to=to)

    def _add(self, source: MemorySource, encoding: str | None, to: Script) -> None:
        if isinstance(source, Memory):
            self._translations |= source._translations
        elif isinstance(source, str | PathLike):
            if not self._learn(_without_homonyms(read_units(Path(source), encoding, to))):
                raise XindaError(
                    f"{source} holds no finished translations; give a TMX or pair file"
                )
        elif isinstance(source, Mapping):
            self._learn(source.items())
        elif isinstance(source, Iterable) and not isinstance(source, bytes):
            for part in source:
                self._add(part, encoding, to)
        else:
            raise XindaError(f"a memory is a mapping or a file name, not {source!r}")

    def _learn(self, pairs: Iterable[tuple[str, str]]) -> bool:
        learnt = {
            _key(english): _one_line(chinese)
            for english, chinese in pairs
            if english.strip() and chinese.strip()
        }
        self._translations |= learnt
        return bool(learnt)

    def __len__(self) -> int:
        return len(self._translations)

    def recall(self, english: str) -> str | None:
        """The translation of exactly this text, but for its spacing."""
        return self._translations.get(_key(english))

    def find_close(self, english: str) -> CloseMatch | None:
        from rapidfuzz import process
        from rapidfuzz.distance import Levenshtein

        found = process.extractOne(
            key := _key(english),
            self._sieve.sift(key),
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=_LEAST_SIMILARITY / 100,
        )
        return (
            CloseMatch(found[0], self._translations[found[0]], int(100 * found[1]))
            if found
            else None
        )

    @cached_property
    def _sieve(self) -> _Sieve:
        return _Sieve(list(self._translations))


class _Sieve:
    """Texts are no more alike than their counts of letters, which are far quicker to compare."""

    def __init__(self, texts: list[str]) -> None:
        self._texts = np.array(texts, object)
        counts = np.fromiter(map(_count_letters, texts), (np.int32, _LETTERS), len(texts))
        self._counts, self._lengths = counts.T.copy(), counts.sum(1)

    def sift(self, text: str) -> list[str]:
        """All that may be close to a text."""
        shared = np.minimum(self._counts, _count_letters(text)[:, None]).sum(0, np.int32)
        may_be_close = 100 * shared >= _LEAST_SIMILARITY * np.maximum(self._lengths, len(text))
        return self._texts[may_be_close].tolist()


def _count_letters(text: str) -> NDArray[np.int32]:
    codes = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
    return np.bincount(codes % _LETTERS, minlength=_LETTERS).astype(np.int32)


def _without_homonyms(units: Iterable[Unit]) -> Iterable[tuple[str, str]]:
    """A source that has other translations in other contexts says nothing about a new one."""
    latest = {(unit.source, unit.context): unit.target for unit in units}
    targets = {source: target for (source, _), target in latest.items()}
    homonyms = {source for (source, _), target in latest.items() if target != targets[source]}
    return [pair for pair in targets.items() if pair[0] not in homonyms]


def _key(english: str) -> str:
    return " ".join(english.split())


def _one_line(chinese: str) -> str:
    return " ".join(line.strip() for line in chinese.strip().splitlines())


def mask_markup(chinese: str, masked: str, spans: Spans) -> str | None:
    """Give the translation of some `masked` text the masks of its markup and terms.

    None means that it lacks markup that the document needs, or has it out of order.
    """
    if MASK.search(chinese):
        return None
    ordered = ""
    for character in MASK.findall(masked):
        span = spans[character]
        if span.kind is Kind.TERM:
            chinese = chinese.replace(span.target, character, 1)
        elif span.is_markup and span.source in chinese:
            chinese = chinese.replace(span.source, character, 1)
            ordered += character * span.ordered
        elif span.is_markup and span.kind is not Kind.SYMBOL:
            return None
    closings = pair_tags(masked, spans).items()
    if is_well_nested(chinese, spans) and pair_tags(chinese, spans).items() <= closings:
        return chinese if list(ordered) == sorted(ordered, key=chinese.index) else None
    return None
