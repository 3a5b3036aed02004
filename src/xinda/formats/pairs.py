"""Pair files: `english<TAB>chinese` on each line."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from xinda.errors import XindaError
from xinda.formats.files import read_lines
from xinda.text.typography import HAN_CHARACTER

MAX_CORPUS_FILE_BYTES = 16 * 2**30
_SAMPLE_LINES = 1000


def read_pairs(path: Path, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """The English and Chinese of each line that is not blank, in whichever order they stand.

    Further columns, such as credits, are ignored. A line with one column has empty Chinese.
    """
    lines = read_lines(path, encoding, MAX_CORPUS_FILE_BYTES)
    rows = ([*line.split("\t", 2), ""][:2] for line in lines if line.strip())
    sample = list(islice(rows, _SAMPLE_LINES))
    if sample and not any(second for _, second in sample):
        raise XindaError(f"{path}, line 1: no tab; each line must be english<TAB>chinese")
    in_first, in_second = (
        sum(bool(HAN_CHARACTER.search(row[column])) for row in sample) for column in (0, 1)
    )
    for first, second in chain(sample, rows):
        yield (second, first) if in_first > in_second else (first, second)
