"""The same search for a model that knows no markers: it writes each slot token by token.

The beam is shared among hypotheses by how many slots they have placed (Post and Vilar 2018), or
those that put a slot off would crowd out those that have paid for one.
"""

import re
from collections.abc import Sequence

import numpy as np

from xinda.engine import markers
from xinda.engine.runtime import Scores
from xinda.engine.search import NEVER, Beams, Hypothesis, Request, pad
from xinda.engine.shortlist import Ids

_SLOT_COST = np.float32(5)  # what a hypothesis is expected to pay for each slot that it still owes


class SpeltBeams(Beams):
    """A sentence's `script` holds its slots' spellings as columns, each spelling ended by a 0.

    A hypothesis's `cursor` points at what it must write next, and so at a 0 between slots.
    """

    def _offer(self, requests: Sequence[Request], words: Ids) -> Ids:
        width, vocabulary = self._book.width, self._searcher.vocabulary
        self._starts: Ids = np.zeros((len(requests), width, 2), np.intp)
        self._lengths: Ids = np.zeros((len(requests), width), np.intp)
        offers, scripts, reserves = [], [], []
        for row, (request, text) in enumerate(zip(requests, words, strict=True)):
            assert request.spelt
            script, spellings = [markers.PAD], request.spelt.spellings
            for number, slot in enumerate(request.rules.slots[1:], 1):
                encodings = spellings[slot.marker].encodings(vocabulary)
                self._lengths[row, number] = max(map(len, encodings))
                for way, ids in enumerate(encodings):
                    self._starts[row, number, way] = len(script)
                    script += *ids, markers.PAD
            offer = np.union1d(text, script)
            offers.append(offer)
            scripts.append(np.where(script, np.searchsorted(offer, script) + width, 0))
            is_reserved = ~np.isin(offer, text)
            for stand_in in {each.text for each in spellings.values() if each.is_stand_in}:
                is_reserved |= self._searcher.matching(re.escape(stand_in))[offer]
            reserves.append(np.flatnonzero(is_reserved) + width)
        self._scripts: Ids = pad(scripts)
        self._reserved: Ids = pad(reserves)  # for slots alone
        self._cursors: Ids = np.zeros((len(requests), 1), np.intp)
        self._previous: Ids = np.full((len(requests), 1), markers.START)
        return np.hstack([pad([[markers.END]] * len(requests), width), pad(offers)])

    def _steps_owed(self) -> Ids:
        slots = np.arange(self._book.width)
        is_missing = self._book.missing(self._placement)[..., None] >> slots & 1
        return (is_missing * (self._lengths[:, None] + 1)).sum(2)

    def run(self) -> list[list[Hypothesis]]:
        return [
            [each._replace(ids=[n for n in each.ids if n != markers.PAD]) for each in found]
            for found in super().run()
        ]

    def _step(self, position: int) -> Scores:
        """Score each slot as the likelier first token of its two spellings."""
        scores = self._decoding.step(self._previous, position)
        rows, hypotheses = self._book.rows, np.arange(scores.shape[1])[None]
        self._due = self._scripts[rows, self._cursors]
        self._due_scores = scores[rows, hypotheses, self._due]
        firsts = self._scripts[rows[..., None], self._starts]
        ways = scores[rows[..., None, None], hypotheses[..., None, None], firsts[:, None]]
        self._entries = np.where(
            ways[..., 0] >= ways[..., 1], self._starts[:, None, :, 0], self._starts[:, None, :, 1]
        )
        slot_scores = ways.max(3)
        scores[rows[..., None], hypotheses[..., None], self._reserved[:, None]] = NEVER
        scores[:, :, : self._book.width] = slot_scores
        return scores

    def _next_choices(self, position: int) -> tuple[Ids, Scores]:
        """Inside a slot there is one choice, which leaves no id in the translation."""
        ids, scores = super()._next_choices(position)
        is_inside, width = self._due > 0, self._book.width
        scores[is_inside] = NEVER
        scores[is_inside, width], ids[is_inside, width] = self._due_scores[is_inside], markers.PAD
        return ids, scores

    def _select(self, scores: Scores) -> tuple[Ids, Scores]:
        """The best for each number of slots placed, then the second best for each, and so on."""
        is_slot = np.arange(scores.shape[2]) < self._book.width
        placed = np.bitwise_count(self._placement.placed)[..., None] + is_slot
        placed, flat = placed.reshape(len(scores), -1), scores.reshape(len(scores), -1)
        order = np.lexsort((-flat, placed))
        placed, flat = np.take_along_axis(placed, order, 1), np.take_along_axis(flat, order, 1)
        places = np.arange(flat.shape[1])
        is_first = np.diff(placed.astype(np.intp), prepend=-1) > 0
        ranks = places - np.maximum.accumulate(places * is_first, 1)
        chosen = np.lexsort((-flat - _SLOT_COST * placed, ranks, flat == NEVER))
        chosen = chosen[:, : self._options.beam]
        rows = self._book.rows
        chosen = chosen[rows, np.argsort(-flat[rows, chosen], kind="stable")]
        return order[rows, chosen], flat[rows, chosen]

    def _extend(self, parents: Ids, picks: Ids, chosen: Ids) -> None:
        super()._extend(parents, picks, chosen)
        rows, width = self._book.rows, self._book.width
        entered = self._entries.take(parents * width + np.minimum(picks, width - 1))
        cursors = np.where(picks < width, entered, self._cursors.take(parents))
        columns = self._scripts[rows, cursors]
        self._previous = np.where(columns, self._offered[rows, columns], chosen)
        self._cursors = cursors + (columns > 0)

    def _keep(self, rows: Ids) -> None:
        super()._keep(rows)
        self._scripts, self._reserved = self._scripts[rows], self._reserved[rows]
        self._starts, self._lengths = self._starts[rows], self._lengths[rows]
