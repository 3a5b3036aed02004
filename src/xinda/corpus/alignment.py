"""Align the subwords of a corpus: IBM model 1 in both directions, trained to agree.

The directions share one table of joint counts, after Liang, Taskar and Klein (2006).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xinda.corpus.ragged import Integers, Ragged

Floats = NDArray[np.float32]
Halves = NDArray[np.uint16]
"""The upper bits of floats, as in bfloat16. A large vocabulary's table takes gigabytes."""

_ITERATIONS = 4
_CELLS_AT_ONCE = 200_000
_DIAGONAL_PULL = 1.5
_UNALIGNED_WEIGHT = 0.15
_RARE_WORD_DAMPING = 2.0  # or a word seen once would claim its whole sentence
_TRANSLATIONS_KEPT = 64


@dataclass(frozen=True)
class Alignment:
    links: Integers  # for each target token, the index of its source token in the corpus, or -1
    agreement: Floats  # for each pair, how much better than chance its sides explain each other
    translations: Integers  # for each source id, its likeliest target ids, best first; 0 pads


def align(sources: Ragged, targets: Ragged, vocabulary_size: int) -> Alignment:
    aligner = _Aligner(sources, targets)
    for _ in range(_ITERATIONS + 1):
        aligner.improve()
    links = np.full(len(targets.values), -1, np.int32)
    agreement = np.zeros(len(sources), np.float32)
    for block in aligner.blocks():
        forward, backward, agreement[block.pairs] = aligner.posteriors(block)
        best = forward.argmax(axis=2)[..., None]
        sure = (np.take_along_axis(forward, best, 2) > 0.4) & (
            np.take_along_axis(backward, best, 2) > 0.15
        )
        linked = np.take_along_axis(block.source_positions, best[..., 0], 1)
        links[block.target_positions[sure[..., 0]]] = linked[sure[..., 0]]
    return Alignment(links, agreement, aligner.translations(vocabulary_size))


@dataclass(frozen=True)
class _Block:
    """Pairs of exactly one source length and one target length."""

    pairs: Integers
    source_positions: Integers  # [pair, source token]
    target_positions: Integers  # [pair, target token]
    cells: Integers  # [pair, target token, source token], into the table
    prior: Floats  # [target token, source token]


class _Side:
    """One language's tokens, numbered by frequency so that the table is small and stays cached."""

    def __init__(self, sentences: Ragged) -> None:
        counts = np.bincount(sentences.values)
        self.ids = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        ranks = np.zeros(len(counts), np.uint16)
        ranks[self.ids] = np.arange(len(self.ids))
        self.ranks = ranks[sentences.values]
        self.counts = (counts[self.ids] + _RARE_WORD_DAMPING).astype(np.float32)
        self.shares = self.counts / self.counts.sum()
        self.starts, self.lengths = sentences.starts, sentences.lengths


class _Aligner:
    def __init__(self, sources: Ragged, targets: Ragged) -> None:
        self._source, self._target = _Side(sources), _Side(targets)
        self._counts: Halves | None = None

    def blocks(self) -> Iterator[_Block]:
        source, target = self._source, self._target
        shapes = source.lengths * 1024 + target.lengths
        order = np.argsort(shapes, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(shapes[order])) + 1):
            columns, rows = np.arange(source.lengths[group[0]]), np.arange(target.lengths[group[0]])
            distance = np.abs((columns + 0.5) / len(columns) - (rows[:, None] + 0.5) / len(rows))
            prior = np.exp(-_DIAGONAL_PULL * distance, dtype=np.float32)
            prior /= prior.mean()
            for pairs in np.array_split(group, len(group) * prior.size // _CELLS_AT_ONCE + 1):
                in_source = source.starts[pairs, None] + columns
                in_target = target.starts[pairs, None] + rows
                offsets = source.ranks[in_source].astype(np.intp) * len(target.ids)
                cells = offsets[:, None, :] + target.ranks[in_target][:, :, None]
                yield _Block(pairs, in_source, in_target, cells, prior)

    def improve(self) -> None:
        """One round of expectation maximisation. The first counts what occurs together."""
        counts = np.zeros(len(self._source.ids) * len(self._target.ids), np.float32)
        for block in self.blocks():
            if self._counts is None:
                weights = np.broadcast_to(block.prior / max(block.prior.shape), block.cells.shape)
            else:
                forward, backward, _ = self.posteriors(block)
                weights = np.sqrt(forward * backward)
            np.add.at(counts, block.cells.ravel(), weights.ravel())
        self._counts = None  # freed first
        self._counts = _halve(counts)

    def posteriors(self, block: _Block) -> tuple[Floats, Floats, Floats]:
        """Where each target token comes from, the same for source tokens, and pairs' agreement."""
        assert self._counts is not None
        joint = (_widen(self._counts.take(block.cells)) + np.float32(1e-9)) * block.prior
        source = self._source.ranks[block.source_positions][:, None, :]
        target = self._target.ranks[block.target_positions][:, :, None]
        forward, forward_gain = _explain(
            joint, self._source.counts[source], self._target.shares[target], axis=2
        )
        backward, backward_gain = _explain(
            joint, self._target.counts[target], self._source.shares[source], axis=1
        )
        return forward, backward, np.minimum(forward_gain, backward_gain)

    def translations(self, vocabulary_size: int) -> Integers:
        assert self._counts is not None
        table = np.zeros((vocabulary_size, _TRANSLATIONS_KEPT), np.int32)
        rows = map(_widen, self._counts.reshape(len(self._source.ids), -1))
        for source, row in zip(self._source.ids, rows, strict=True):
            likely = np.flatnonzero(row > row.max() * 2e-4)
            best = likely[np.argsort(-row[likely], kind="stable")[:_TRANSLATIONS_KEPT]]
            table[source, : len(best)] = self._target.ids[best]
        return table


def _halve(values: Floats) -> Halves:
    halves = np.empty(values.shape, np.uint16)
    return np.right_shift(values.view(np.uint32), 16, out=halves, casting="unsafe")


def _widen(halves: Halves) -> Floats:
    return np.left_shift(halves, 16, dtype=np.uint32).view(np.float32)


def _explain(joint: Floats, given: Floats, chance: Floats, axis: int) -> tuple[Floats, Floats]:
    """How the tokens along `axis` share the credit for each other token, and the mean gain."""
    likelihood = joint / (given * np.float32(joint.shape[axis]))
    total = likelihood.sum(axis=axis, keepdims=True) + np.float32(_UNALIGNED_WEIGHT) * chance
    return likelihood / total, np.log(np.minimum(total / chance, 8)).mean(axis=(1, 2))
