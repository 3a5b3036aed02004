"""What every document format offers, and the parts from which they are built."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from xinda.errors import XindaError
from xinda.text.scripts import Script
from xinda.text.segments import Markup, Pieces, Segment
from xinda.text.spans import Kind, Piece, is_markup, text_of

MAX_DEPTH = 256
"""How deeply any format may nest."""


class Document(Protocol):
    @property
    def segments(self) -> Sequence[Segment]: ...

    def render(self, translations: Sequence[Pieces], script: Script) -> bytes:
        """The file, with one translation in the place of each segment."""


class Unit(NamedTuple):
    """A source and its translation, as a bilingual file holds them."""

    line: int
    source: str
    target: str
    context: str = ""  # which may make one source two messages


@dataclass(frozen=True)
class SourceText:
    """A file's text, which can say where in it something is."""

    text: str
    name: str
    first_line: int = 1  # if it is only a part of its file

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\r\n?|\n", self.text))]

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def start_of(self, line: int) -> int:
        return self._line_starts[line - 1] if line <= len(self._line_starts) else len(self.text)

    @cached_property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def error(self, position: int, message: str) -> XindaError:
        return XindaError(
            f"{self.name}, line {self.line_at(position) + self.first_line - 1}: {message}"
        )

    def too_deep(self, position: int, limit: int = MAX_DEPTH) -> XindaError:
        return self.error(position, f"nested more than {limit} deep; flatten it")


@dataclass(frozen=True)
class Passage[Payload]:
    """A segment, and for each piece of its markup whatever the format needs to write it again."""

    segment: Segment
    payloads: dict[int, Payload]  # by the markup's start

    def is_changed_by(self, pieces: Pieces) -> bool:
        return "".join(map(text_of, pieces)) != self.segment.text

    def walk(
        self, pieces: Pieces, escape: Callable[[Piece], str] = text_of
    ) -> Iterator[str | tuple[Kind, Payload]]:
        """A translation as runs of text, between the kinds and payloads of its markup."""
        text = ""
        for piece in pieces:
            if is_markup(piece):
                yield from filter(None, [text])
                yield piece.kind, self.payloads[piece.start]
                text = ""
            else:
                text += escape(piece)
        yield from filter(None, [text])


class PassageBuilder[Payload]:
    """Collects text and markup in order. Tags that do not pair up become lone markup."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._length = 0
        self._markup: list[Markup] = []
        self._payloads: dict[int, Payload] = {}
        self._open: list[tuple[str, int]] = []
        self.has_text = False
        self._worded_depth = math.inf  # of the outermost open pair that holds words

    @property
    def is_in_running_text(self) -> bool:
        """Whether there have been words, other than in pairs that are closed."""
        return self._worded_depth <= len(self._open)

    def add_text(self, text: str) -> None:
        self._append(text)
        self.has_text = self.has_text or bool(text.strip())
        if not self.is_in_running_text and any(map(str.isalpha, text)):
            self._worded_depth = len(self._open)

    def add(self, kind: Kind, source: str, payload: Payload) -> None:
        self._markup.append(Markup(self._length, source, kind))
        self._payloads[self._length] = payload
        self._append(source)

    def open(self, name: str, source: str, payload: Payload) -> None:
        self._open.append((name, len(self._markup)))
        self.add(Kind.MARKUP, source, payload)

    def close(self, name: str, source: str, payload: Payload) -> None:
        kind = Kind.MARKUP
        for depth in reversed(range(len(self._open))[-MAX_DEPTH:]):
            if self._open[depth][0] == name:
                index, kind = self._open[depth][1], Kind.CLOSING
                self._markup[index] = self._markup[index]._replace(kind=Kind.OPENING)
                del self._open[depth:]
                self._worded_depth = self._worded_depth if self.is_in_running_text else math.inf
                break
        self.add(kind, source, payload)

    def build(self, line: int) -> Passage[Payload]:
        return Passage(Segment("".join(self._texts), tuple(self._markup), line), self._payloads)

    def _append(self, text: str) -> None:
        self._texts.append(text)
        self._length += len(text)
