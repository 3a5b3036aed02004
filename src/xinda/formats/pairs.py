"""Bilingual files: pair files of `english<TAB>chinese`, spreadsheets, JSON, TMX, PO and XLIFF."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path
from unicodedata import normalize

from xinda.errors import XindaError
from xinda.formats.columns import read_columns
from xinda.formats.documents import SourceText, Unit
from xinda.formats.files import read_lines, read_text, write_text
from xinda.formats.headings import FORBIDDING, LANGUAGES, role_of
from xinda.formats.json_pairs import read_json_lines, read_json_pairs
from xinda.formats.tables import MAX_TABLE_BYTES, read_tables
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
        case ".json" | ".jsonl":
            read = read_json_lines if path.suffix.lower() == ".jsonl" else read_json_pairs
            return _english_first(read(path, encoding))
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
        rows = read_columns(read_tables(path, encoding, has_comments=False), script)
        return (
            Unit(row.line, row.source, row.target)
            for row in rows
            if not FORBIDDING.search(normalize("NFKC", row.status))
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
    return _english_first(chain(sample, rows))


def _english_first(units: Iterator[Unit]) -> Iterator[Unit]:
    sample = list(islice(units, _SAMPLE_LINES))
    in_first = sum(bool(HAN_CHARACTER.search(unit.source)) for unit in sample)
    in_second = sum(bool(HAN_CHARACTER.search(unit.target)) for unit in sample)
    for unit in chain(sample, units):
        yield Unit(unit.line, unit.target, unit.source) if in_first > in_second else unit


def read_corpora(
    paths: Sequence[Path], encoding: str | None, aligned: bool = False, most: int | None = None
) -> Iterator[Iterator[tuple[str, str]]]:
    """The pairs of each file, and at `most` so many in all. Two files without tabs are one."""
    if aligned and len(paths) != 2:
        raise XindaError(f"--aligned takes two files, not {len(paths)}")
    if aligned or (len(paths) == 2 and all(_is_one_side(path, encoding) for path in paths)):
        files: Iterable[Iterator[tuple[str, str]]] = [read_aligned(paths[0], paths[1], encoding)]
    else:
        files = (read_pairs(path, encoding) for path in paths)
    room = iter(range(most)) if most else count()
    return ((pair for pair, _ in zip(pairs, room, strict=False)) for pairs in files)


def _is_one_side(path: Path, encoding: str | None) -> bool:
    if path.suffix.lower() in (*BILINGUAL_SUFFIXES, ".json", ".jsonl") or not path.is_file():
        return False
    sample = list(islice(read_lines(path, encoding, MAX_CORPUS_FILE_BYTES), _SAMPLE_LINES))
    return 10 * sum("\t" in line.strip() for line in sample) < len(sample)


def read_aligned(one: Path, other: Path, encoding: str | None) -> Iterator[tuple[str, str]]:
    """Two files that match line for line, in either order."""
    firsts, seconds = (list(read_lines(path, encoding)) for path in (one, other))
    for lines in (firsts, seconds):
        while len(lines) > min(len(firsts), len(seconds)) and not lines[-1].strip():
            lines.pop()  # blank lines that an editor left at the end
    check_aligned(one, len(firsts), other, len(seconds))
    units = _english_first(map(Unit, count(1), firsts, seconds))
    return ((unit.source, unit.target) for unit in units if (unit.source + unit.target).strip())


def check_aligned(one: Path, lines: int, other: Path, other_lines: int) -> None:
    if lines != other_lines:
        raise XindaError(
            f"{other} has {other_lines:,} lines and {one} has {lines:,}; "
            "they must match line for line"
        )


def write_pairs(path: Path, pairs: Iterable[tuple[str, str]]) -> None:
    if path.suffix.lower() not in (".tsv", ".txt", ""):
        raise XindaError(f"cannot write {path}: pairs are written as TSV; end its name with .tsv")
    with write_text(path) as file:
        file.writelines("\t".join(" ".join(side.split()) for side in pair) + "\n" for pair in pairs)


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
