"""Glossary files: a source and a target on each row of a TSV or CSV file."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from xinda.errors import XindaError
from xinda.formats.files import read_lines
from xinda.text.typography import HAN_CHARACTER

MAX_GLOSSARY_BYTES = 64 * 2**20

_SOURCE_HEADER = re.compile(
    r"(?i)(?:source|src|english|en(?:[-_]\w+)?|term|original)(?:[ _](?:term|text))?"
    r"|(?:英文|英语|英語)(?:术语|術語|原文)?|原文|术语|術語|源语言|源語言"
)
_TARGET_HEADER = re.compile(
    r"(?i)(?:target|tgt|(?:simplified |traditional )?chinese|zh(?:[-_]\w+)*|cn|translation)"
    r"(?:[ _](?:term|text))?"
    r"|(?:简体|繁體)?中文(?:术语|術語|译文|譯文|翻译|翻譯)?|汉语|漢語|译文|譯文|翻译|翻譯|目标语言"
)
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)  # Excel reads this first line

Row = tuple[int, list[str]]


def read_glossary_rows(path: Path, encoding: str | None = None) -> Iterator[tuple[int, str, str]]:
    """The line number, source and target of each entry. A missing target is empty."""
    rows = _read_rows(path, encoding)
    if header := _find_header(rows):
        index, source_column = header
        rows = rows[index + 1 :]
    else:
        in_first, in_second = (
            sum(bool(HAN_CHARACTER.search(cells[column])) for _, cells in rows) for column in (0, 1)
        )
        source_column = int(in_first > in_second and any(cells[1] for _, cells in rows))
    for number, cells in rows:
        if any(cells[2:]):
            raise XindaError(
                f"{path}, line {number}: more than two columns; keep the source and the target, "
                "and put a cell that holds the separator in double quotes"
            )
        yield number, cells[source_column], cells[1 - source_column]


def _read_rows(path: Path, encoding: str | None) -> list[Row]:
    """The rows that are neither blank nor comments, with at least two cells each."""
    lines = [
        # Excel for Mac ends its rows with a bare carriage return.
        "" if row.startswith("# ") else f"{row}\n"
        for line in read_lines(path, encoding, MAX_GLOSSARY_BYTES)
        for row in line.rstrip("\r").split("\r")
    ]
    separator = _find_separator(lines, path)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, [*map(str.strip, cells), "", ""]) for cells in reader]
    except csv.Error as error:
        if separator != "\t":
            raise XindaError(
                f"{path}, line {reader.line_num}: {error}; check its double quotes"
            ) from error
        # Quotes in a typed TSV file are just text.
        rows = [(n, [*map(str.strip, line.split("\t")), "", ""]) for n, line in enumerate(lines, 1)]
    return [(number, cells) for number, cells in rows if any(cells)]


def _find_separator(lines: list[str], path: Path) -> str:
    if lines and (hint := _SEPARATOR_HINT.fullmatch(lines[0].strip())):
        lines[0] = ""
        return hint[1]
    counts = {mark: sum(mark in line for line in lines) for mark in "\t,;"}
    if counts["\t"] or path.suffix.lower() == ".tsv":
        return "\t"
    return max(",;", key=counts.__getitem__)


def _find_header(rows: list[Row]) -> tuple[int, int] | None:
    """The index of the header row, which may stand under a title, and its source column."""
    for index, (_, cells) in enumerate(rows[:5]):
        for source_column in (0, 1):
            source, target = cells[source_column], cells[1 - source_column]
            if _SOURCE_HEADER.fullmatch(source) and _TARGET_HEADER.fullmatch(target):
                return index, source_column
        if cells[0] and cells[1]:
            break
    return None
