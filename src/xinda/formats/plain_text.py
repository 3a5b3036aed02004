"""Plain text: a segment for each line, or for each run of hard-wrapped lines."""

import re
from collections.abc import Iterator
from itertools import groupby

from xinda.formats.documents import Passage
from xinda.formats.splicing import Splice, SplicedText
from xinda.text.segments import Segment
from xinda.text.wrapping import find_wrapped

_LINE = re.compile(r"(?:^\ufeff)?((?:[^\r\n]|\r(?!\n))*+)(?:\r?\n|(?<=[^\n])\Z)")


def read_plain_text(text: str, first_line: int = 1, *, unwrap: bool = False) -> SplicedText:
    return SplicedText(
        text,
        [
            Splice(place, Passage(Segment(joined, line=first_line + number), {}))
            for number, place, joined in split_lines(text, unwrap=unwrap)
        ],
    )


def split_lines(text: str, *, unwrap: bool) -> Iterator[tuple[int, range, str]]:
    """Each line's number from 0, its place and its text. Wrapped lines may count as one."""
    lines = enumerate(found for found in _LINE.finditer(text) if found[0])
    for has_text, group in groupby(lines, key=lambda line: bool(line[1][1].strip())):
        paragraph = list(group)
        texts = [found[1] for _, found in paragraph]
        wrapped = find_wrapped(texts) if unwrap and has_text else []
        first = 0
        for last, (_, found) in enumerate(paragraph):
            if last >= len(wrapped) or not wrapped[last]:
                number, opening = paragraph[first]
                joined = (
                    re.sub(r"\s*\n\s*", " ", "\n".join(texts[first : last + 1]))
                    if last > first
                    else texts[last]
                )
                yield number, range(opening.start(1), found.end(1)), joined
                first = last + 1
