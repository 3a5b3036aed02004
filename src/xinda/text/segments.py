"""A segment: one paragraph, cell or message of a document, with the markup that stands in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xinda.text.protect import find_spans
from xinda.text.spans import Kind, Piece, Span

_ORDERED = frozenset({Kind.MARKUP, Kind.BREAK, Kind.BLOCK})


class Markup(NamedTuple):
    """Structure that a file's format knows of. `source` is how it reads in the segment's text."""

    start: int
    source: str
    kind: Kind

    def as_span(self) -> Span:
        ordered = self.kind in _ORDERED
        return Span(self.start, self.source, self.source, self.kind, ordered, is_markup=True)


@dataclass(frozen=True, slots=True)
class Segment:
    text: str
    markup: tuple[Markup, ...] = ()  # sorted, disjoint and well nested
    line: int = field(default=0, compare=False)  # in its file, or its number there

    def find_spans(self) -> list[Span]:
        """The markup, and whatever else must survive in the text between."""
        spans: list[Span] = []
        position = 0
        for markup in self.markup:
            if position < markup.start:
                spans += self._find_between(position, markup.start, spans)
            spans.append(markup.as_span())
            position = spans[-1].end
        return spans + self._find_between(position, len(self.text), spans)

    def _find_between(self, start: int, end: int, before: list[Span]) -> list[Span]:
        return find_spans(self.text, start, end, not before or before[-1].kind is Kind.BLOCK)

    def pieces(self) -> list[Piece]:
        """The segment as it stands, in the form of a translation."""
        pieces: list[Piece] = []
        position = 0
        for span in map(Markup.as_span, self.markup):
            pieces += self.text[position : span.start], span
            position = span.end
        return [piece for piece in (*pieces, self.text[position:]) if piece]


Pieces = Sequence[Piece]
"""A translation: text, and the spans of its segment in their new places."""
