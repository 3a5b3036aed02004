"""What the search may place when: the rules that make slots a guarantee.

Each slot of a sentence is one bit, and so is its end, which is the first. A hypothesis keeps three
sets of bits: the slots that it has `placed`, the pairs that stand `open`, and the slots that are
`waiting` for some content to be written.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xinda.engine import markers
from xinda.engine.shortlist import Ids
from xinda.engine.slots import Source
from xinda.text.spans import CONTENT, MASK, WORDS, Kind, Spans

Bits = NDArray[np.int64]

_END = 1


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
            if slots[-1].is_content if isinstance(part, int) else CONTENT.search(part):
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


class _Table(NamedTuple):
    """The fields of `_Slot`, and each slot's own bit, as arrays."""

    marker: Bits
    after: Bits
    inside: Bits
    toggles: Bits
    delays: Bits
    is_content: Bits
    bit: Bits


class RuleBook:
    """The rules of a batch, which judge all its hypotheses at once."""

    def __init__(self, rules: Sequence[Rules]) -> None:
        self.width = max(len(each.slots) for each in rules)
        # Padding must come after the end, and so never. One more column stands for any text.
        padding = _Slot(markers.PAD, after=_END)
        rows = [
            [
                (
                    slot.marker,
                    slot.after,
                    slot.inside,
                    slot.toggles,
                    slot.delays,
                    slot.is_content,
                    1 << n,
                )
                for n, slot in enumerate(each.slots + [padding] * (self.width - len(each.slots)))
            ]
            + [(0,) * len(_Table._fields)]
            for each in rules
        ]
        self._hold(np.array(rows, np.int64).transpose(2, 0, 1))
        self._waiting = np.array([[each.waiting] for each in rules])

    def _hold(self, arrays: Bits) -> None:
        self._arrays, self._slots = arrays, _Table(*arrays[:, :, None, :-1])
        self.rows = np.arange(arrays.shape[1])[:, None]

    @property
    def markers(self) -> Ids:
        return self._slots.marker[:, 0]

    def start(self) -> Placement:
        return Placement(np.zeros_like(self._waiting), np.zeros_like(self._waiting), self._waiting)

    def keep(self, sentences: Ids) -> None:
        self._hold(self._arrays[:, sentences])

    def allowed(self, now: Placement) -> NDArray[np.bool_]:
        """Whether each hypothesis may place each slot next, as [sentence, hypothesis, slot]."""
        slots, unplaced, barred = self._slots, ~now.placed, now.placed | now.waiting
        obstacles = (slots.after & unplaced[..., None]) | (slots.bit & barred[..., None])
        return (obstacles | (slots.inside ^ now.open[..., None])) == 0

    def missing(self, now: Placement) -> Bits:
        """The slots that each hypothesis has yet to place: those that the end comes after."""
        return self._slots.after[:, :, 0] & ~now.placed

    def advance(self, now: Placement, choices: Ids, is_content: NDArray[np.bool_]) -> Placement:
        """Follow each hypothesis's choice: a slot's number, or any higher one for text."""
        chosen = _Table(*self._arrays[:, self.rows, np.minimum(choices, self.width)])
        waiting = np.where(is_content | chosen.is_content, 0, now.waiting)
        return Placement(
            now.placed | chosen.bit, now.open ^ chosen.toggles, waiting | chosen.delays
        )


def obeys(rules: Rules, parts: Sequence[str | int]) -> bool:
    """Whether the search could have written a translation, given as text and markers."""
    book = RuleBook([rules])
    numbers = {slot.marker: number for number, slot in enumerate(rules.slots)}
    now = book.start()
    for part in (*parts, markers.END):
        choice = numbers[part] if isinstance(part, int) else book.width
        if choice < book.width and not book.allowed(now)[0, 0, choice]:
            return False
        is_content = isinstance(part, str) and bool(CONTENT.search(part))
        now = book.advance(now, np.array([[choice]]), np.array([[is_content]]))
    return True
