"""Batched beam search that places every slot. Greedy search is a beam of one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xinda.engine import markers
from xinda.engine.rules import Placement, RuleBook, Rules
from xinda.engine.runtime import Decoding, Graphs, Scores
from xinda.engine.shortlist import Ids, Shortlist
from xinda.engine.slots import MAX_POSITIONS
from xinda.engine.stand_ins import SpeltSentence
from xinda.engine.vocabularies import Vocabulary
from xinda.engine.vocabularies.marian import MarianVocabulary
from xinda.errors import XindaError
from xinda.text.spans import CONTENT

DEFAULT_BEAM = 4
MAX_BEAM = 32
NEVER = np.float32(-np.inf)

# Log probabilities favour short translations, which leave words out. So they are ranked by this
# power of their length, and a beam goes on while it could win with a few more certain tokens.
_LENGTH_POWER = 1.4
_MARIAN_LENGTH_POWER = 1.0  # as its own runtimes have it
_TOKENS_OF_GRACE = 4
_HURRY_COST = np.float32(6)  # of placing a slot only because the model wanted to end
_REPEAT_COSTS = (1.0, 3.0)  # of writing two tokens in a row again, and then of three


@dataclass(frozen=True)
class SearchOptions:
    beam: int = DEFAULT_BEAM
    enforce: bool = True  # False only measures how many slots the model places by itself
    shun_repeats: bool = False  # only for a retry, since most repeats are right

    def __post_init__(self) -> None:
        if not isinstance(self.beam, int) or not 1 <= self.beam <= MAX_BEAM:
            raise XindaError(f"the beam must be from 1 to {MAX_BEAM}, not {self.beam!r}")


class Request(NamedTuple):
    ids: list[int]
    rules: Rules
    spelt: SpeltSentence | None = None
    banned: frozenset[int] = frozenset()

    def __hash__(self) -> int:
        return hash(tuple(self.ids))


class Hypothesis(NamedTuple):
    score: float
    ids: list[int]
    confidence: float  # the geometric mean of its tokens' probabilities, the end's included
    written: Sequence[int] = ()  # the model's own ids, if `ids` were put together from its text


class Searcher:
    """What every search with one model shares."""

    def __init__(self, graphs: Graphs, vocabulary: Vocabulary, shortlist: Shortlist) -> None:
        self.graphs, self.vocabulary, self._shortlist = graphs, vocabulary, shortlist
        is_marian = isinstance(vocabulary, MarianVocabulary)
        self.length_power = _MARIAN_LENGTH_POWER if is_marian else _LENGTH_POWER
        self.matching = cache(vocabulary.matching)
        self.is_content = self.matching(CONTENT.pattern)
        # For a hypothesis that must have some content before its length runs out.
        self.filler = next(
            (int(n) for n in shortlist.common if self.is_content[n]), int(self.is_content.argmax())
        )

    def offer(self, requests: Sequence[Request], sources: Ids) -> Ids:
        """The text that each sentence may use, padded with 0."""
        can_copy = (sources >= markers.FIRST_TEXT_ID) & (sources < self.vocabulary.target_size)
        words = self._shortlist.choose(sources, sources * can_copy)
        for row, request in zip(words, requests, strict=True):
            if request.banned:
                row[np.isin(row, list(request.banned))] = markers.PAD
        return words


class Beams:
    """The unfinished sentences of a batch. Arrays are [sentence, hypothesis, ...]."""

    def __init__(
        self, searcher: Searcher, requests: Sequence[Request], length: int, options: SearchOptions
    ) -> None:
        """Sources are padded to `length`."""
        sources = pad([request.ids for request in requests], length)
        self._searcher, self._options = searcher, options
        self._book = RuleBook([request.rules for request in requests])
        self._offered = self._offer(requests, searcher.offer(requests, sources))
        self._decoding = Decoding(searcher.graphs, sources, self._offered)
        self._numbers = np.arange(len(requests))
        self._scores: Scores = np.zeros((len(requests), 1), np.float32)
        self._ids: Ids = np.full((len(requests), 1, 1), markers.START)
        self._placement = self._book.start()
        self._finished: list[list[Hypothesis]] = [[] for _ in requests]
        self._best = np.full(len(requests), -np.inf)
        lengths = np.array([[len(request.ids)] for request in requests])
        self._caps = np.minimum(MAX_POSITIONS, 2 * lengths + self._steps_owed() + 8)
        self._first_hurry = int((self._caps - self._steps_owed()).min()) - 2

    def _offer(self, requests: Sequence[Request], words: Ids) -> Ids:
        """The ids to score: the end, a column for each slot, then the text."""
        return np.hstack([self._book.markers, words])

    def _steps_owed(self) -> Ids:
        """Each slot left takes a step, and may need some content before it."""
        return 2 * np.bitwise_count(self._book.missing(self._placement)).astype(np.int64)

    def run(self) -> list[list[Hypothesis]]:
        """Each request's translations, best first."""
        position = 0
        while len(self._numbers):
            ids, scores = self._next_choices(position)
            position += 1
            self._advance(ids, scores + self._scores[:, :, None], position)
        return [sorted(found, reverse=True) for found in self._finished]

    def _step(self, position: int) -> Scores:
        return self._decoding.step(self._ids[:, :, -1], position)

    def _next_choices(self, position: int) -> tuple[Ids, Scores]:
        """For each hypothesis: its end, its slots, then its best text. The barred score -inf."""
        scores, width = self._step(position), self._book.width
        columns, text_scores = take_best(scores[:, :, width:], self._options.beam)
        ids = np.empty((*scores.shape[:2], width + self._options.beam), np.int64)
        ids[:, :, :width] = self._book.markers[:, None]
        ids[:, :, width:] = self._offered[:, width:][self._book.rows[..., None], columns]
        if self._options.shun_repeats:
            text_scores -= price_repeats(self._ids, ids[:, :, width:])
        slot_scores = scores[:, :, :width]
        allowed = self._book.allowed(self._placement)
        if self._options.enforce:
            # Where the model would end too early, let it place a missing slot and not ramble on.
            hurried = np.maximum(slot_scores, slot_scores[:, :, :1] - _HURRY_COST)
            slot_scores = np.where(allowed, hurried, NEVER)
        if position >= self._first_hurry:
            is_late = position + self._steps_owed() + 2 >= self._caps
            is_stuck = is_late & ~allowed.any(2) & self._options.enforce
            text_scores[is_late] = NEVER
            text_scores[is_stuck, 0], ids[is_stuck, width] = -_HURRY_COST, self._searcher.filler
            slot_scores[position + 1 >= self._caps[:, 0], :, 1:] = NEVER
        return ids, np.concatenate([slot_scores, text_scores], 2)

    def _select(self, scores: Scores) -> tuple[Ids, Scores]:
        """Each sentence's next beam, best first, as places among all its hypotheses' choices."""
        flat = scores.reshape(len(scores), -1)
        places = (-flat).argsort(kind="stable")[:, : self._options.beam]
        return places, flat[self._book.rows, places]

    def _advance(self, ids: Ids, scores: Scores, length: int) -> None:
        sentences, hypotheses, choices = scores.shape
        ends = scores[:, :, 0].copy()
        scores[:, :, 0] = NEVER
        picks, kept = self._select(scores)
        parents, picks = np.divmod(picks, choices)

        power = self._searcher.length_power
        # An end counts if it would have earned a place in the beam.
        for row, end in zip(*((ends >= kept[:, -1:]) & (ends > NEVER)).nonzero(), strict=True):
            total = float(ends[row, end])
            score, ids_written = total / length**power, self._ids[row, end, 1:].tolist()
            found = Hypothesis(score, ids_written, math.exp(total / length))
            self._finished[self._numbers[row]].append(found)
            self._best[row] = max(self._best[row], score)

        hoped_length = length + (_TOKENS_OF_GRACE if self._options.beam > 1 else 0)
        going_on = _close_ranks(kept[:, 0].astype(float) / hoped_length**power > self._best)
        is_smaller = len(going_on) < sentences
        if is_smaller:
            self._keep(going_on)
            parents, picks, kept = parents[going_on], picks[going_on], kept[going_on]
        parents += hypotheses * going_on[:, None]
        self._scores = kept
        self._extend(parents, picks, ids.take(parents * choices + picks))
        self._decoding.reorder(parents.ravel(), going_on if is_smaller else None)

    def _extend(self, parents: Ids, picks: Ids, chosen: Ids) -> None:
        """`parents` are numbered through the whole batch."""
        earlier = self._ids.reshape(-1, self._ids.shape[2]).take(parents, 0)
        self._ids = np.concatenate([earlier, chosen[:, :, None]], 2)
        inherited = Placement(*[bits.take(parents) for bits in self._placement])
        self._placement = self._book.advance(inherited, picks, self._searcher.is_content[chosen])

    def _keep(self, rows: Ids) -> None:
        self._book.keep(rows)
        self._numbers, self._best = self._numbers[rows], self._best[rows]
        self._offered, self._caps = self._offered[rows], self._caps[rows]


def price_repeats(written: Ids, choices: Ids) -> Scores:
    """What each of a hypothesis's choices costs for ending a phrase that it has written before."""
    costs = np.zeros(choices.shape, np.float32)
    is_echo = choices[..., None] == written[..., None, :]  # of the token at each place
    for back, cost in enumerate(_REPEAT_COSTS[: written.shape[-1] - 1], 1):
        latest = written[..., -back, None]  # padding stands for the inside of any spelt slot
        follows_alike = (written[..., :-back] == latest) & (latest != markers.PAD)
        is_echo = is_echo[..., 1:] & follows_alike[..., None, :]
        costs += cost * is_echo.any(-1)
    return costs


def _close_ranks(stays: NDArray[np.bool_]) -> Ids:
    """The rows that stay, with the last ones in the gaps, so that few need to be copied."""
    (rows,) = stays.nonzero()
    if len(rows) == len(stays):
        return rows
    order = np.arange(len(rows))
    order[~stays[: len(rows)]] = rows[rows >= len(rows)]
    return order


def pad(rows: Sequence[Sequence[int] | Ids], length: int = 0) -> NDArray[np.int64]:
    padded = np.full((len(rows), length or max(map(len, rows))), markers.PAD, np.int64)
    for row, ids in zip(padded, rows, strict=True):
        row[: len(ids)] = ids
    return padded


def take_best(scores: Scores, count: int) -> tuple[Ids, Scores]:
    """The places and values of the highest scores along the last axis, best first.

    For a few, repeated `argmax` is several times faster than a partition.
    """
    left, (*outer, width) = scores.copy(), scores.shape
    starts = np.arange(0, left.size, width).reshape(outer)
    places, values = np.empty((*outer, count), np.intp), np.empty((*outer, count), np.float32)
    for rank in range(count):
        places[..., rank] = best = left.argmax(-1)
        best += starts
        values[..., rank] = left.take(best)
        left.put(best, NEVER)
    return places, values
