"""Mine the phrase lexicon: term-like English phrases, and where their translations stand."""

import numpy as np
import rjieba
from numpy.typing import NDArray

from xinda.corpus.ragged import Integers, Ragged
from xinda.engine.vocabularies import Vocabulary
from xinda.text.english import FUNCTION_WORDS
from xinda.text.typography import HAN

_MAX_WORDS = 3
_MAX_TOKENS = 8
_PAIRS_AT_ONCE = 100_000
_MIN_SHARE = 0.08  # of a phrase's translations; rarer ones are mostly misalignments
_COMMON_SHARE = 3e-4  # of pairs; phrases commoner than this are thinned out


def mine_phrases(
    sources: Ragged, targets: Ragged, links: Integers, vocabulary: Vocabulary
) -> Ragged:
    """For each pair, rows of (source start, source end, target start, target end), in tokens."""
    miner = _Miner(sources, targets, links, vocabulary)
    found = [
        miner.mine(first, min(first + _PAIRS_AT_ONCE, len(sources)))
        for first in range(0, len(sources), _PAIRS_AT_ONCE)
    ]
    pairs, ranges, english, chinese = (
        np.concatenate(column) for column in zip(*found, strict=True)
    )
    occurrences, together = _count(english), _count(english * np.uint64(31) + chinese)
    # A glossary holds rare words far more often than running text does.
    chance = np.sqrt(max(20.0, _COMMON_SHARE * len(sources)) / occurrences)
    keep = (together >= _MIN_SHARE * occurrences) & (
        np.random.default_rng(0).random(len(pairs)) < chance
    )
    order = np.argsort(pairs[keep], kind="stable")
    return Ragged.from_lengths(
        ranges[keep][order], np.bincount(pairs[keep], minlength=len(sources))
    )


class _Miner:
    def __init__(
        self, sources: Ragged, targets: Ragged, links: Integers, vocabulary: Vocabulary
    ) -> None:
        self._sources, self._targets, self._links = sources, targets, links
        self._is_letters = vocabulary.matching("^ ?[A-Za-z]+$")
        self._continues_word = vocabulary.matching("^[A-Za-z]|^'[a-z]|^-$")
        self._is_function_word = np.array(
            [text.strip().lower() in FUNCTION_WORDS for text in vocabulary.texts]
        )
        self._may_be_in_target = vocabulary.matching(f"^ ?[A-Za-z{HAN}]+$|^[-·]$")
        self._texts = np.array([text or "\n" for text in vocabulary.texts], object)
        self._text_lengths = np.array(list(map(len, self._texts)))
        self._is_particle = vocabulary.matching("^[的了地得着在是和与将被把对为个]$")

    def mine(self, first: int, last: int) -> tuple[Integers, Integers, Integers, Integers]:
        """The phrases of some pairs: each one's pair, ranges, and a hash of either side."""
        source_starts = self._sources.starts[first : last + 1]
        target_starts = self._targets.starts[first : last + 1]
        source = self._sources.values[source_starts[0] : source_starts[-1]]
        target = self._targets.values[target_starts[0] : target_starts[-1]]
        starts_chinese_word = self._find_word_starts(target)
        links = _share_in_words(
            self._links[target_starts[0] : target_starts[-1]], starts_chinese_word
        )
        linked = (links >= 0) & self._may_be_in_target[target]

        starts_word = ~self._continues_word[source]
        starts_word[source_starts[:-1] - source_starts[0]] = True
        bounds = np.append(np.flatnonzero(starts_word), len(source))
        linked_words = (np.cumsum(starts_word) - 1)[links[linked] - source_starts[0]]
        count = np.bincount(linked_words, minlength=len(bounds) - 1)
        low, high = np.full(len(count), len(target)), np.zeros(len(count), np.intp)
        np.minimum.at(low, linked_words, np.flatnonzero(linked))
        np.maximum.at(high, linked_words, np.flatnonzero(linked) + 1)
        is_word = self._is_letters[source[bounds[:-1]]] & self._is_letters[source[bounds[1:] - 1]]
        is_function = self._is_function_word[source[bounds[:-1]]] & (np.diff(bounds) == 1)
        is_edge = is_word & ~is_function & (count > 0)

        # A phrase's translation holds every token linked to it, no token linked elsewhere, and
        # at most one unlinked token, such as 的.
        words = np.flatnonzero(is_edge)
        start, end, held = low[words], high[words], count[words]
        links_before, strays_before = _running(linked), _running(~self._may_be_in_target[target])
        rows = []
        for extra in range(_MAX_WORDS):
            good = is_edge[words + extra] & (links_before[end] - links_before[start] == held)
            good &= (end - start <= np.minimum(held + 1, _MAX_TOKENS)) & (
                strays_before[end] == strays_before[start]
            )
            good &= ~self._is_particle[target[start]] & ~self._is_particle[target[end - 1]]
            good &= starts_chinese_word[start] & starts_chinese_word[end]
            good &= bounds[words + extra + 1] - bounds[words] <= _MAX_TOKENS
            rows.append(np.stack([bounds[words], bounds[words + extra + 1], start, end], 1)[good])
            # Every sentence ends in a marker, so no phrase runs into the next one.
            goes_on = is_word[words + extra + 1]
            words, following = words[goes_on], words[goes_on] + extra + 1
            start = np.minimum(start[goes_on], low[following])
            end = np.maximum(end[goes_on], high[following])
            held = held[goes_on] + count[following]

        ranges = np.concatenate(rows)
        pairs = np.searchsorted(source_starts, ranges[:, 0] + source_starts[0], "right") - 1
        hashes = (
            _hash(source, ranges[:, 0], ranges[:, 1]),
            _hash(target, ranges[:, 2], ranges[:, 3]),
        )
        ranges[:, :2] -= (source_starts - source_starts[0])[pairs, None]
        ranges[:, 2:] -= (target_starts - target_starts[0])[pairs, None]
        return (pairs + first).astype(np.int32), ranges.astype(np.uint8), *hashes

    def _find_word_starts(self, target: Integers) -> NDArray[np.bool_]:
        words = rjieba.cut("".join(self._texts[target]))
        boundaries = _running(np.fromiter(map(len, words), np.intp))
        offsets = _running(self._text_lengths[target])[:-1]
        return np.isin(offsets, boundaries, kind="table") & ~self._continues_word[target]


def _share_in_words(links: Integers, starts_word: NDArray[np.bool_]) -> Integers:
    """Link unlinked tokens like the rest of their word, so that "flash" gets all of 闪光灯."""
    starts_word[0] = True
    word_links = np.maximum.reduceat(links, np.flatnonzero(starts_word))
    return np.where(links >= 0, links, word_links[np.cumsum(starts_word) - 1])


def _running(flags: NDArray[np.bool_] | Integers) -> Integers:
    return np.concatenate([[0], np.cumsum(flags)])


def _hash(tokens: Integers, starts: Integers, ends: Integers) -> Integers:
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(_MAX_TOKENS):
        token = np.where(starts + offset < ends, tokens.take(starts + offset, mode="clip"), 0)
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + token.astype(np.uint64)
    return hashes


def _count(hashes: Integers) -> Integers:
    _, inverse, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    return counts[inverse].astype(np.int32)
