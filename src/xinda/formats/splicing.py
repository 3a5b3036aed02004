"""Translate a text format in place: all but the changed passages stays byte for byte."""

import html
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xinda.formats.documents import Passage, PassageBuilder
from xinda.text.scripts import Script
from xinda.text.segments import Pieces, Segment
from xinda.text.spans import Piece, text_of

Stretch = range | str
"""Markup is written from a range of the file, with any passages inside it, or as given."""

Builder = PassageBuilder[Stretch]


def escape_xml(piece: Piece) -> str:
    return html.escape(text_of(piece), quote=False)


class Splice(NamedTuple):
    place: range
    passage: Passage[Stretch]
    escape: Callable[[Piece], str] = text_of
    finish: Callable[[str], str] = str  # applied to the whole translation, as written


class Rewrite(NamedTuple):
    """A change that is no translation, such as of a page's language."""

    place: range
    text: Callable[[Script], str]


@dataclass
class SplicedText:
    text: str
    splices: Sequence[Splice]
    rewrites: Sequence[Rewrite] = ()

    @property
    def segments(self) -> list[Segment]:
        return [splice.passage.segment for splice in self.splices]

    def render(self, translations: Sequence[Pieces], script: Script) -> bytes:
        return self.fill(translations, script).encode()

    def fill(self, translations: Sequence[Pieces], script: Script) -> str:
        changes: list[tuple[Splice | Rewrite, Pieces]] = [
            (splice, pieces)
            for splice, pieces in zip(self.splices, translations, strict=True)
            if splice.passage.is_changed_by(pieces)
        ]
        changes += ((rewrite, ()) for rewrite in self.rewrites)
        changes.sort(key=lambda change: (change[0].place.start, -len(change[0].place)))
        starts = [change.place.start for change, _ in changes]

        def write(place: range, first: int) -> str:
            """A range of the text with the changes inside it, which are none before `first`."""
            parts: list[str] = []
            position = place.start
            index = bisect_left(starts, position, first)
            while index < len(starts) and starts[index] < place.stop:
                change, pieces = changes[index]
                parts += self.text[position : change.place.start], translate(change, pieces, index)
                position = change.place.stop
                index = bisect_left(starts, position, index + 1)
            return "".join(parts) + self.text[position : place.stop]

        def translate(change: Splice | Rewrite, pieces: Pieces, index: int) -> str:
            if isinstance(change, Rewrite):
                return change.text(script)
            stretches = (
                part if isinstance(part, str) else part[1]
                for part in change.passage.walk(pieces, change.escape)
            )
            texts = (
                write(part, index + 1) if isinstance(part, range) else part for part in stretches
            )
            return change.finish("".join(texts))

        return write(range(len(self.text) + 1), 0)


def replace_ranges(text: str, replacements: Iterable[tuple[range, str]]) -> str:
    """Put new text in the place of sorted, disjoint ranges."""
    parts: list[str] = []
    position = 0
    for place, replacement in replacements:
        parts += text[position : place.start], replacement
        position = place.stop
    return "".join([*parts, text[position:]])
