"""What the search may place when: the rules that make slots a guarantee.

Each slot of a sentence is one bit, and so is its end, which is the first. A hypothesis keeps three
sets of bits: the slots that it has `placed`, the pairs that stand `open`, and the slots that are
`waiting` for some content to be written.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xinda.engine import markers
from xinda.engine.shortlist import Ids
from xinda.engine.slots import Source
from xinda.text.spans import MASK, WORDS, Kind, Spans

Bits = NDArray[np.int64]

_END = 1
_CONTENT = re.compile(r"[^\W_]")


@dataclass(slots=True)
class _Slot:
    marker: int
    after: int = 0  # the slots that must be placed before it
    inside: int = 0  # the pairs that must be open, no more and no fewer
    toggles: int = 0  # the pair that it opens or closes
    delays: int = 0  # the slots that then wait for content
    is_content: bool = False


@dataclass(slots=True)
class Rules:
    """One sentence's end and slots, and which of them wait for content from the start."""

    slots: list[_Slot] = field(default_factory=lambda: [_Slot(markers.END)])
    waiting: int = _END

    @classmethod
    def of(cls, source: Source, spans: Spans, borrowed: str = "") -> Self:
        """`borrowed` holds the tags that reopen or suspend a pair, which stay at the edges."""
        rules = cls()
        if source.slots:
            _RuleMaker(rules, spans, borrowed).read(source)
        return rules


class _RuleMaker:
    def __init__(self, rules: Rules, spans: Spans, borrowed: str) -> None:
        self._rules, self._spans, self._borrowed = rules, spans, borrowed
        self._stack: list[int] = []  # the numbers of the open pairs' opening slots
        self._first = self._ordered = 0  # the bits of reopened tags, and of ordered slots
        self._last_break = 0
        self._content_since: set[int] = set()  # the slots that some content has followed

    def read(self, source: Source) -> None:
        slots = self._rules.slots
        self._rules.waiting = 0
        for part in source.parts:
            if isinstance(part, int):
                self._add(part, source.slots[part])
            if slots[-1].is_content if isinstance(part, int) else _CONTENT.search(part):
                self._content_since.update(range(len(slots)))
        slots[0].after = (1 << len(slots)) - 1 - _END
        self._keep_content(self._last_break, _END)

    def _add(self, marker: int, masks: str) -> None:
        slots, spans = self._rules.slots, [self._spans[mask] for mask in MASK.findall(masks)]
        number, bit = len(slots), 1 << len(slots)
        slot = _Slot(marker, after=self._first, inside=sum(1 << held for held in self._stack))
        slots.append(slot)
        slot.is_content = any(span.kind in WORDS for span in spans)
        if any(span.ordered for span in spans):
            # A pair that opened too early could never close, since it must hold this slot.
            for held in self._stack:
                slots[held].after |= self._ordered & ((1 << held) - 1)
            slot.after |= self._ordered
            self._ordered |= bit
        if any(span.kind is Kind.BREAK for span in spans):
            self._keep_content(self._last_break, bit)
            self._last_break = number
        if marker in markers.OPENINGS:
            slot.toggles = bit
            self._stack.append(number)
            self._first |= bit * (masks in self._borrowed)
        elif marker in markers.CLOSINGS:
            opening = self._stack.pop()
            slot.toggles = 1 << opening
            slot.after |= bit - slot.toggles
            self._keep_content(opening, bit)
            if masks in self._borrowed:
                slots[opening].after |= slot.toggles - 1 - _END

    def _keep_content(self, since: int, bit: int) -> None:
        """If content follows a slot, or the start (0), make the slot at `bit` wait for some."""
        if since not in self._content_since:
            return
        if since:
            self._rules.slots[since].delays |= bit
        else:
            self._rules.waiting |= bit


class Placement(NamedTuple):
    """The three sets of bits, each as [sentence, hypothesis]."""

    placed: Bits
    open: Bits
    waiting: Bits


class RuleBook:
    """The rules of a batch, as arrays [sentence, slot] that judge all hypotheses at once."""

    def __init__(self, rules: Sequence[Rules]) -> None:
        self.width = max(len(each.slots) for each in rules)
        # One more column stands for any text. Padding comes after itself, and so never.
        table = np.zeros((len(rules), self.width + 1, 7), np.int64)
        table[:, : self.width, 1] = _END
        for rows, each in zip(table, rules, strict=True):
            rows[: len(each.slots)] = [
                (
                    slot.marker,
                    slot.after,
                    slot.inside,
                    slot.toggles,
                    slot.delays,
                    slot.is_content,
                    1 << n,
                )
                for n, slot in enumerate(each.slots)
            ]
        self._table = table
        self._waiting = np.array([[each.waiting] for each in rules])

    @property
    def markers(self) -> Ids:
        return self._table[:, : self.width, 0]

    def start(self) -> Placement:
        return Placement(np.zeros_like(self._waiting), np.zeros_like(self._waiting), self._waiting)

    def keep(self, sentences: Ids) -> None:
        self._table = self._table[sentences]

    def allowed(self, now: Placement) -> NDArray[np.bool_]:
        """Whether each hypothesis may place each slot next, as [sentence, hypothesis, slot]."""
        _, after, inside, _, _, _, bits = self._table[:, None, : self.width].transpose(3, 0, 1, 2)
        placed, open_pairs, waiting = (part[..., None] for part in now)
        is_held_back = (after & ~placed) | (bits & (placed | waiting)) | (inside ^ open_pairs)
        return is_held_back == 0

    def remaining(self, now: Placement) -> Bits:
        """How many slots each hypothesis has yet to place."""
        return np.bitwise_count(self._table[:, :1, 1] & ~now.placed).astype(np.int64)

    def advance(self, now: Placement, choices: Ids, is_content: NDArray[np.bool_]) -> Placement:
        """Follow each hypothesis's choice: a slot's number, or any higher one for text."""
        rows = np.arange(len(choices))[:, None]
        chosen = self._table[rows, np.minimum(choices, self.width)]
        _, _, _, toggles, delays, is_content_slot, bits = chosen.transpose(2, 0, 1)
        waiting = np.where(is_content | is_content_slot, 0, now.waiting)
        return Placement(now.placed | bits, now.open ^ toggles, waiting | delays)
