"""Bilingual files: pair files of `english<TAB>chinese`, spreadsheets, TMX, PO and XLIFF."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from xinda.errors import XindaError
from xinda.formats.columns import read_columns
from xinda.formats.documents import SourceText, Unit
from xinda.formats.files import read_lines, read_text
from xinda.formats.headings import LANGUAGES, role_of
from xinda.formats.tables import MAX_TABLE_BYTES
from xinda.text.scripts import Script
from xinda.text.typography import HAN_CHARACTER

MAX_CORPUS_FILE_BYTES = 16 * 2**30
BILINGUAL_SUFFIXES = frozenset(".tmx .po .pot .xlf .xliff .csv .xlsx".split())
_SAMPLE_LINES = 1000
_QUOTED = re.compile('"(?:[^"]|"")+"')


def read_pairs(path: Path, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    return ((unit.source, unit.target) for unit in read_units(path, encoding))


def read_units(
    path: Path, encoding: str | None = None, script: Script = "zh-Hans", *, drafts: bool = False
) -> Iterator[Unit]:
    """`script` chooses among kinds of Chinese. `drafts` are translations marked for review."""
    match path.suffix.lower():
        case ".tmx":
            from xinda.formats.tmx import read_tmx

            return read_tmx(path, script)
        case ".po" | ".pot":
            from xinda.formats.po import Catalogue

            return Catalogue(SourceText(read_text(path, encoding), str(path))).units(
                reviewed_only=not drafts
            )
        case ".xlf" | ".xliff":
            from xinda.formats.xliff import Xliff

            return Xliff(path).units(reviewed_only=not drafts)
    is_table = path.suffix.lower() in (".csv", ".xlsx")
    if is_table or (
        path.is_file() and path.stat().st_size < MAX_TABLE_BYTES and _has_header(path, encoding)
    ):
        return (
            Unit(row.line, row.source, row.target) for row in read_columns(path, encoding, script)
        )
    return _read_pair_file(path, encoding)


def _has_header(path: Path, encoding: str | None) -> bool:
    cells = next(read_lines(path, encoding, MAX_CORPUS_FILE_BYTES), "").split("\t")
    return sum(bool(role_of(cell)) for cell in cells if cell.isascii()) > 1 or set(
        map(role_of, cells)
    ) >= {*LANGUAGES}


def _read_pair_file(path: Path, encoding: str | None) -> Iterator[Unit]:
    """The sides may stand in either order. Further columns, such as credits, are ignored."""
    lines = enumerate(read_lines(path, encoding, MAX_CORPUS_FILE_BYTES), 1)
    rows = (
        Unit(number, *_unquote([*row.split("\t", 2), ""][:2]))
        for number, line in lines
        for row in line.split("\r")  # Excel for Mac ends rows with a bare return
        if row.strip()
    )
    sample = list(islice(rows, _SAMPLE_LINES))
    if sample and not any(row.target for row in sample):
        raise XindaError(f"{path}, line 1: no tab; each line must be english<TAB>chinese")
    in_first = sum(bool(HAN_CHARACTER.search(row.source)) for row in sample)
    in_second = sum(bool(HAN_CHARACTER.search(row.target)) for row in sample)
    for row in chain(sample, rows):
        yield Unit(row.line, row.target, row.source) if in_first > in_second else row


def _unquote(cells: list[str]) -> list[str]:
    """Undo a spreadsheet's quoting. Speech is no such thing: its Chinese has “ ” or 「 」."""
    if '"' not in cells[0] + cells[1]:
        return cells
    is_speech = re.search("[“「]", "".join(cells))
    return [
        cell[1:-1].replace('""', '"')
        if _QUOTED.fullmatch(cell) and ('""' in cell or not is_speech)
        else cell
        for cell in cells
    ]
