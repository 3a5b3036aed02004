"""An endless, repeatable stream of padded batches."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xinda.corpus.examples import Examples
from xinda.corpus.ragged import Integers
from xinda.engine import markers
from xinda.engine.search import pad
from xinda.training.in_turn import InTurn
from xinda.training.slot_drills import add_slots, shuffle_markers

_POOL_PAIRS = 50_000
_POOL_PAIRS_PER_TOKEN = 16  # of a batch: large ones need a large pool, or they are mostly padding
_SAMPLE_PAIRS = 500

Ids = list[int]


@dataclass(frozen=True)
class Batch:
    source: NDArray[np.int64]  # [pair, token]
    target: NDArray[np.int64]

    @classmethod
    def pad(cls, pairs: Sequence[tuple[Ids, Ids]]) -> Self:
        return cls(*map(pad, zip(*pairs, strict=True)))

    def part(self, number: int, parts: int) -> Self:
        """Some of the rows. If there are too few, a row with nothing to predict."""
        if number >= len(self.source):
            return type(self)(self.source[:1], np.full_like(self.target[:1], markers.PAD))
        return type(self)(self.source[number::parts], self.target[number::parts])

    @property
    def tokens(self) -> int:
        return int(np.count_nonzero(self.target))


class Place(NamedTuple):
    """Where in the stream a batch stands. Pools are numbered on through the epochs."""

    pool: int = 0
    batch: int = 0


def group_by_length(
    pairs: Sequence[tuple[Ids, Ids]], tokens: int, sentences: int | None = None
) -> list[Batch]:
    """Batches of pairs of like length, each of so many `sentences` or about `tokens` a side."""
    batches, start, size = [], 0, 0
    # Targets run up and down in turn, so that lengths stay alike where the source's changes.
    pairs = sorted(pairs, key=lambda pair: _zigzag(*map(len, pair)))
    for end, (source, target) in enumerate(pairs, 1):
        size += len(source) + len(target)
        is_full = end - start == sentences if sentences else size >= 2 * tokens
        if is_full or end == len(pairs):
            batches.append(Batch.pad(pairs[start:end]))
            start, size = end, 0
    return batches


def _zigzag(source: int, target: int) -> tuple[int, int]:
    band = source if source < 12 else 12 + int(np.log(source / 12) * 12)
    return band, target if band % 2 else -target


class BatchStream:
    """Each pool is a random part of an epoch, with fresh slots, cut into batches and shuffled."""

    def __init__(
        self,
        examples: Examples,
        weights: NDArray[np.floating],
        marked_share: float,
        tokens: int,
        sentences: int | None,
        seed: int,
        makers: int = 0,
    ) -> None:
        """`weights` says how many times an epoch shows each example, on average.

        `makers` are processes that make the next pools ahead of their turn.
        """
        self._examples, self._marked_share = examples, marked_share
        self._weights = weights * max(1, 1 / weights.max())  # so that no epoch is empty
        self._tokens, self._sentences, self._seed = tokens, sentences, seed
        self.epoch_pairs = float(self._weights.sum())
        pool_pairs = max(_POOL_PAIRS, _POOL_PAIRS_PER_TOKEN * tokens)
        self._pools_in_epoch = int(self.epoch_pairs // pool_pairs) + 1
        self._pool = InTurn(self._make_pool, makers)

    def batches(self, start: Place) -> Iterator[tuple[Batch, Place]]:
        """Each batch from `start` on, with the place that follows it."""
        for pool in count(start.pool):
            batches = self._pool(pool)
            for number in range(start.batch if pool == start.pool else 0, len(batches)):
                yield batches[number], Place(pool, number + 1)

    def sample(self) -> list[Batch]:
        """A few small batches of all lengths, as int8 calibration needs."""
        rng = random.Random(0)
        pairs = [self._pair(index, rng) for index in self._epoch(0)[:_SAMPLE_PAIRS].tolist()]
        return group_by_length(pairs, 500)

    def _make_pool(self, pool: int) -> list[Batch]:
        epoch, part = divmod(pool, self._pools_in_epoch)
        rng = random.Random(f"{self._seed} {pool}")
        members = np.array_split(self._epoch(epoch), self._pools_in_epoch)[part]
        pairs = [self._pair(index, rng) for index in members.tolist()]
        batches = group_by_length(pairs, self._tokens, self._sentences)
        rng.shuffle(batches)
        return [Batch(*shuffle_markers(batch.source, batch.target, rng)) for batch in batches]

    def _epoch(self, epoch: int) -> Integers:
        rng = np.random.default_rng([self._seed, epoch])
        repeats = (self._weights + rng.random(len(self._weights))).astype(np.intp)
        return rng.permutation(np.repeat(np.arange(len(repeats)), repeats))

    def _pair(self, index: int, rng: random.Random) -> tuple[Ids, Ids]:
        examples = self._examples
        source, target = examples.sources[index].tolist(), examples.targets[index].tolist()
        if rng.random() >= self._marked_share:
            return source, target
        return add_slots(source, target, examples.phrases[index].tolist(), rng)
