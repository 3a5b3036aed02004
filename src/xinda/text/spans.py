"""Stretches of a line that must survive translation, and the line with them masked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeGuard


class Kind(Enum):
    TERM = auto()  # a glossary entry
    CODE = auto()  # inline code, maths, an address, a path or an entity
    NAME = auto()  # an identifier, or words in another script
    NUMBER = auto()
    PLACEHOLDER = auto()
    SYMBOL = auto()  # an emoji, an arrow, a trade mark sign
    MARKUP = auto()  # a tag without a partner
    BREAK = auto()  # a line break inside a sentence
    BLOCK = auto()  # structure that no sentence crosses: a bullet, a cell's edge, <p>
    OPENING = auto()
    CLOSING = auto()
    REUSED = auto()  # text from a translation memory

    # Kinds are looked up in sets for every span, and Enum's own hash is written in Python.
    __hash__ = object.__hash__


WORDS = frozenset({Kind.TERM, Kind.CODE, Kind.NAME, Kind.NUMBER, Kind.PLACEHOLDER, Kind.REUSED})
"""The kinds that play the part of a word in their sentence."""


@dataclass(slots=True)
class Span:
    """`source` stands at `start` in the line, and `target` takes its place in the translation."""

    start: int
    source: str
    target: str
    kind: Kind
    ordered: bool = False  # keeps its place among the other ordered spans, as %s must
    is_markup: bool = False  # belongs to a file's format, where all else is text to escape

    @property
    def end(self) -> int:
        return self.start + len(self.source)


Piece = str | Span


def text_of(piece: Piece) -> str:
    return piece if isinstance(piece, str) else piece.target


def is_markup(piece: Piece) -> TypeGuard[Span]:
    return isinstance(piece, Span) and piece.is_markup


# A masked line has one private-use character in the place of each span, so ordinary string code
# can split, convert and punctuate it without harming them. `find_spans` protects any such
# character in the input, so none can be forged.
_FIRST_MASK = 0xF0000
MASKS = "\U000f0000-\U0010ffff"
MASK = re.compile(f"([{MASKS}])")

CONTENT = re.compile(r"[^\W_]")
"""What makes text more than punctuation: a letter or a digit, in any script."""

Spans = dict[str, Span]
"""Spans by their mask characters, in the order of the line."""


def mask(line: str, spans: Sequence[Span]) -> tuple[str, Spans]:
    """Replace each of the sorted, disjoint `spans` by a character of its own."""
    masks = {chr(_FIRST_MASK + number): span for number, span in enumerate(spans)}
    parts: list[str] = []
    position = 0
    for character, span in masks.items():
        parts += line[position : span.start], character
        position = span.end
    return "".join(parts) + line[position:], masks


def next_mask(spans: Spans) -> str:
    """A mask character that none of `spans` has."""
    return chr(ord(max(spans)) + 1 if spans else _FIRST_MASK)


def unmask(masked: str, spans: Spans) -> str:
    """Give back the source text of a masked line."""
    return MASK.sub(lambda found: spans[found[0]].source, masked)


def pair_tags(masked: str, spans: Spans) -> dict[str, str]:
    """Map the mask of each opening tag in well-nested text to that of its closing tag."""
    closings, stack = {}, []
    for character in MASK.findall(masked):
        if spans[character].kind is Kind.OPENING:
            stack.append(character)
        elif spans[character].kind is Kind.CLOSING:
            closings[stack.pop()] = character
    return closings


def is_well_nested(masked: str, spans: Spans) -> bool:
    depth = 0
    for character in MASK.findall(masked):
        depth += {Kind.OPENING: 1, Kind.CLOSING: -1}.get(spans[character].kind, 0)
        if depth < 0:
            return False
    return depth == 0
