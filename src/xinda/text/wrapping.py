"""Tell a hard-wrapped line from one that was meant to end."""

import re
from collections.abc import Sequence
from itertools import pairwise

from xinda.text.english import FUNCTION_WORDS
from xinda.text.markup import LINE_PREFIX

_NARROWEST, _WIDEST = 30, 100
_SENTENCE_END = re.compile(r"[.!?:;][\"'”’)\]]*\s*$")
_COLUMNS = re.compile(r"\S(?:\t|   )\s*\S")


def find_wrapped(paragraph: Sequence[str]) -> list[bool]:
    """For each line of a paragraph but the last, whether its sentence goes on in the next.

    A list of sentences or labels is not wrapped: its lines are too long, or too short, or its
    last has no final stop.
    """
    width = max(map(len, paragraph))
    if not _NARROWEST <= width <= _WIDEST or not _SENTENCE_END.search(paragraph[-1]):
        return [False] * (len(paragraph) - 1)
    full = [_is_full(line, following, width) for line, following in pairwise(paragraph)]
    is_prose = any(
        is_full and _runs_on(*lines)
        for is_full, lines in zip(full, pairwise(paragraph), strict=True)
    )
    return [is_full and is_prose for is_full in full]


def _is_full(line: str, following: str, width: int) -> bool:
    if _SENTENCE_END.search(line) or LINE_PREFIX.match(following):
        return False
    if _COLUMNS.search(line) or _COLUMNS.search(following):
        return False
    return len(line) + len(following.split()[0]) >= 0.7 * width


def _runs_on(line: str, following: str) -> bool:
    last = line.split()[-1]
    return following.lstrip()[0].islower() or last in FUNCTION_WORDS or last.endswith(",")
