"""Batched beam search that places every slot. Greedy search is a beam of one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xinda.engine import markers
from xinda.engine.rules import Placement, RuleBook, Rules
from xinda.engine.runtime import Decoding, Runtime, Scores
from xinda.engine.shortlist import Ids, Shortlist
from xinda.engine.slots import MAX_POSITIONS
from xinda.errors import XindaError

DEFAULT_BEAM = 4
MAX_BEAM = 32

_NEVER = np.float32(-np.inf)
# Log probabilities favour short translations, which leave words out. So they are ranked by this
# power of their length, and a beam goes on while it could win with a few more certain tokens.
_LENGTH_POWER = 1.4
_TOKENS_OF_GRACE = 4
_HURRY_COST = np.float32(6)  # of placing a slot only because the model wanted to end


@dataclass(frozen=True)
class SearchOptions:
    beam: int = DEFAULT_BEAM
    enforce: bool = True  # False only measures how many slots the model places by itself

    def __post_init__(self) -> None:
        if not isinstance(self.beam, int) or not 1 <= self.beam <= MAX_BEAM:
            raise XindaError(f"the beam must be from 1 to {MAX_BEAM}, not {self.beam!r}")


class Request(NamedTuple):
    ids: list[int]
    rules: Rules
    banned: frozenset[int] = frozenset()


class Hypothesis(NamedTuple):
    score: float
    ids: list[int]

    @property
    def confidence(self) -> float:
        """The geometric mean of its tokens' probabilities, the end's included."""
        return math.exp(self.score * (len(self.ids) + 1) ** (_LENGTH_POWER - 1))


@dataclass(frozen=True)
class Searcher:
    runtime: Runtime
    shortlist: Shortlist
    is_content: NDArray[np.bool_]  # for each id, whether it spells a letter or a digit
    filler: int  # some content, for a hypothesis that must have some before its length runs out

    def search(
        self, requests: Sequence[Request], length: int, options: SearchOptions
    ) -> list[list[Hypothesis]]:
        """Each request's translations, best first. Sources are padded to `length`."""
        sources = np.full((len(requests), length), markers.PAD, np.int64)
        for row, request in zip(sources, requests, strict=True):
            row[: len(request.ids)] = request.ids
        book = RuleBook([request.rules for request in requests])
        words = self.shortlist.choose(sources)
        for row, request in zip(words, requests, strict=True):
            if request.banned:
                row[np.isin(row, list(request.banned))] = markers.PAD
        offered = np.hstack([book.markers, words])
        decoding = Decoding(self.runtime, sources, offered)
        caps = np.array([[_length_cap(request)] for request in requests])
        return _Beams(self, decoding, book, offered, caps, options).run()


def _length_cap(request: Request) -> int:
    return min(MAX_POSITIONS, 2 * len(request.ids) + 2 * len(request.rules.slots) + 6)


class _Beams:
    """The unfinished sentences of a batch. Arrays are [sentence, hypothesis, ...]."""

    def __init__(
        self,
        searcher: Searcher,
        decoding: Decoding,
        book: RuleBook,
        offered: Ids,
        caps: Ids,
        options: SearchOptions,
    ) -> None:
        self._searcher, self._decoding, self._book, self._options = (
            searcher,
            decoding,
            book,
            options,
        )
        self._offered, self._caps = offered, caps
        self._numbers = np.arange(len(offered))
        self._scores: Scores = np.zeros((len(offered), 1), np.float32)
        self._ids: Ids = np.full((len(offered), 1, 1), markers.START)
        self._placement = book.start()
        self._finished: list[list[Hypothesis]] = [[] for _ in offered]
        self._best = np.full(len(offered), _NEVER)
        self._first_hurry = int((caps - 2 * book.remaining(self._placement)).min()) - 2

    def run(self) -> list[list[Hypothesis]]:
        position = 0
        while len(self._numbers):
            scores = self._decoding.step(self._ids[:, :, -1], position)
            ids, scores = self._next_choices(scores, position)
            position += 1
            self._advance(ids, scores + self._scores[:, :, None], position)
        return [sorted(found, reverse=True) for found in self._finished]

    def _next_choices(self, scores: Scores, position: int) -> tuple[Ids, Scores]:
        """For each hypothesis: its end, its slots, then its best text. The barred score -inf."""
        width = self._book.width
        columns, text_scores = _take_best(scores[:, :, width:], self._options.beam)
        rows = np.arange(len(scores))[:, None, None]
        ids = np.empty((*scores.shape[:2], width + self._options.beam), np.int64)
        ids[:, :, :width] = self._offered[:, None, :width]
        ids[:, :, width:] = self._offered[rows, columns + width]
        slot_scores = scores[:, :, :width]
        allowed = self._book.allowed(self._placement)
        if self._options.enforce:
            # Where the model would end too early, let it place a missing slot and not ramble on.
            hurried = np.maximum(slot_scores, slot_scores[:, :, :1] - _HURRY_COST)
            slot_scores = np.where(allowed, hurried, _NEVER)
        if position >= self._first_hurry:
            # Each slot left may need some content before it, and so may the end.
            is_late = position + 2 * self._book.remaining(self._placement) + 2 >= self._caps
            is_stuck = is_late & ~allowed.any(2) & self._options.enforce
            text_scores[is_late] = _NEVER
            text_scores[is_stuck, 0], ids[is_stuck, width] = -_HURRY_COST, self._searcher.filler
            slot_scores[position + 1 >= self._caps[:, 0], :, 1:] = _NEVER
        return ids, np.concatenate([slot_scores, text_scores], 2)

    def _advance(self, ids: Ids, scores: Scores, length: int) -> None:
        sentences, hypotheses, choices = scores.shape
        ends = scores[:, :, 0].copy()
        scores[:, :, 0] = _NEVER
        picks, kept = _take_best(scores.reshape(sentences, -1), self._options.beam)
        parents, picks = np.divmod(picks, choices)

        # An end counts if it would have earned a place in the beam.
        for row, end in zip(*np.nonzero((ends >= kept[:, -1:]) & (ends > _NEVER)), strict=True):
            score = ends[row, end] / length**_LENGTH_POWER
            found = Hypothesis(float(score), self._ids[row, end, 1:].tolist())
            self._finished[self._numbers[row]].append(found)
            self._best[row] = max(self._best[row], score)

        hoped_length = length + (_TOKENS_OF_GRACE if self._options.beam > 1 else 0)
        going_on = np.flatnonzero(kept[:, 0] / hoped_length**_LENGTH_POWER > self._best)
        is_smaller = len(going_on) < sentences
        if is_smaller:
            self._keep(going_on)
            parents, picks, kept = parents[going_on], picks[going_on], kept[going_on]
        rows = going_on[:, None]
        chosen = ids[rows, parents, picks]
        self._scores = kept
        self._ids = np.concatenate([self._ids[rows, parents], chosen[:, :, None]], 2)
        inherited = Placement(*(bits[rows, parents] for bits in self._placement))
        self._placement = self._book.advance(inherited, picks, self._searcher.is_content[chosen])
        self._decoding.reorder(
            (rows * hypotheses + parents).ravel(), going_on if is_smaller else None
        )

    def _keep(self, rows: Ids) -> None:
        self._book.keep(rows)
        self._numbers, self._best = self._numbers[rows], self._best[rows]
        self._offered, self._caps = self._offered[rows], self._caps[rows]


def _take_best(scores: Scores, count: int) -> tuple[Ids, Scores]:
    """The places and values of the highest scores along the last axis, best first.

    For a few, repeated `argmax` is several times faster than a partition.
    """
    flat = np.array(scores).reshape(-1, scores.shape[-1])
    rows = np.arange(len(flat))
    places, values = np.empty((len(flat), count), np.intp), np.empty((len(flat), count), np.float32)
    for rank in range(count):
        places[:, rank] = best = flat.argmax(1)
        values[:, rank] = flat[rows, best]
        flat[rows, best] = _NEVER
    return places.reshape(*scores.shape[:-1], count), values.reshape(*scores.shape[:-1], count)
