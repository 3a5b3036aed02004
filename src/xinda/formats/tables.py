"""Rows of cells, from and to TSV, CSV and XLSX files."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from xinda.errors import XindaError
from xinda.formats.files import read_lines, write_bytes
from xinda.text.typography import HAN_CHARACTER

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_TABLE_BYTES = 64 * 2**20

Row = tuple[int, list[str]]
"""A line's number and its cells."""

_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)  # Excel reads this first line
_COMMENT = re.compile("# |```")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_SAMPLE_LINES = 1000


def read_tables(path: Path, encoding: str | None, *, has_comments: bool) -> dict[str, list[Row]]:
    """The rows that are not blank, for each sheet, by the name that an error would give it.

    Unless a file `has_comments`, a row with a translation is none: "# of items" may be a source.
    """
    sheets = (
        _read_workbook(path)
        if path.suffix.lower() == ".xlsx"
        else {str(path): _read_text(path, encoding, has_comments)}
    )
    return {name: [row for row in rows if any(row[1])] for name, rows in sheets.items()}


def _read_workbook(path: Path) -> dict[str, list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    from xinda.formats.xml import open_archive

    try:
        with open_archive(path), CalamineWorkbook.from_path(path) as workbook:
            return {
                f"{path}, sheet {sheet.name}": _read_sheet(
                    workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
                )
                for sheet in workbook.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except CalamineError as error:
        raise XindaError(
            f"{path} is damaged or is not a workbook; save it again as .xlsx"
        ) from error


def _read_sheet(sheet: CalamineSheet) -> list[Row]:
    rows = [list(map(_as_text, cells)) for cells in sheet.to_python(skip_empty_area=False)]
    # A source that is merged down over its targets belongs to each of their rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    return list(enumerate(rows, 1))


def _as_text(cell: object) -> str:
    if isinstance(cell, bool):  # Excel turns the terms "true" and "false" into these
        return str(cell).lower()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _read_text(path: Path, encoding: str | None, has_comments: bool) -> list[Row]:
    lines = [
        f"{row}\n"
        for line in read_lines(path, encoding, MAX_TABLE_BYTES)
        for row in line.rstrip("\r").split("\r")  # Excel for Mac ends rows with a bare return
    ]
    separator = _find_separator(lines, path)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        if separator != "\t":
            raise XindaError(
                f"{path}, line {reader.line_num}: {error}; check its double quotes"
            ) from error
        rows = []
    # Quotes in a typed TSV file are just text, and must not swallow the rows between them.
    if separator == "\t" and (not rows or any("\t" in cell for _, cells in rows for cell in cells)):
        rows = [(number, line.split("\t")) for number, line in enumerate(lines, 1)]
    return [
        (number, [_unguard(cell.strip()) for cell in cells])
        for number, cells in rows
        if cells and not (_COMMENT.match(cells[0]) and (has_comments or not _is_translated(cells)))
    ]


def _is_translated(cells: list[str]) -> bool:
    return any(map(HAN_CHARACTER.search, cells[1:]))


def _find_separator(lines: list[str], path: Path) -> str:
    if lines and (hint := _SEPARATOR_HINT.fullmatch(lines[0].strip())):
        lines[0] = ""
        return hint[1]
    sample = [
        re.sub(r'"[^"]*"', "", line) for line in lines[:_SAMPLE_LINES] if not _COMMENT.match(line)
    ]
    counts = {mark: sum(mark in line for line in sample) for mark in "\t;,|"}
    if counts["\t"] and (path.suffix.lower() != ".csv" or 2 * counts["\t"] >= max(counts.values())):
        return "\t"
    return max(counts, key=counts.__getitem__)


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_table(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """Write a table that Excel opens rightly, and in which no cell can be taken for a formula."""
    if path.suffix.lower() == ".xlsx":
        write_bytes(path, _as_workbook(rows))
    else:
        is_csv = path.suffix.lower() == ".csv"
        write_bytes(
            path,
            format_table(rows, "," if is_csv else "\t").encode("utf-8-sig" if is_csv else "utf-8"),
        )


def format_table(rows: Iterable[Sequence[str]], separator: str) -> str:
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=separator, lineterminator="\r\n" if separator == "," else "\n"
    )
    writer.writerows([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows)
    return text.getvalue()


def _as_workbook(rows: Iterable[Sequence[str]]) -> bytes:
    from xlsxwriter import Workbook

    packed = io.BytesIO()
    with Workbook(packed, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Glossary")
        sheet.set_column(0, 1, 36)
        sheet.freeze_panes(1, 0)
        as_text, heading = (
            workbook.add_format({"num_format": "@"}),
            workbook.add_format({"bold": True}),
        )
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                sheet.write_string(number, column, cell, as_text if number else heading)
    return packed.getvalue()
