"""Which column of a table is the English, which the Chinese, and what the others say."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xinda.errors import XindaError
from xinda.formats.headings import FORBIDDING, LANGUAGES, role_of
from xinda.formats.languages import most_fitting
from xinda.formats.tables import Row
from xinda.text.scripts import Script
from xinda.text.typography import HAN_CHARACTER


class Record(NamedTuple):
    """One row of a glossary, as its file has it."""

    line: int
    source: str
    target: str
    status: str = ""
    case_sensitive: str = ""
    exceptions: str = ""
    forbidden: str = ""


_LATIN_WORD = re.compile("[A-Za-z]")
_TITLE_ROWS = 10
_SAMPLE_ROWS = 2000
_REMEDY = "add a first row that names the columns source and target"


def read_columns(sheets: dict[str, list[Row]], script: Script) -> Iterator[Record]:
    """Of several sheets, those of instructions or of a history of changes are passed over."""
    headers = {name: _find_header(name, rows, script) for name, rows in sheets.items()}
    for name, rows in sheets.items():
        if header := headers[name]:
            index, columns = header
            yield from _read_rows(name, rows[index + 1 :], columns, rows[index][1])
        elif len(sheets) == 1 or _holds_pairs(rows, only=any(headers.values())):
            columns = _guess_columns(name, rows)
            yield from _read_rows(name, rows[_is_unknown_header(rows, columns) :], columns, [])


def _holds_pairs(rows: list[Row], *, only: bool) -> bool:
    width = max((len(list(filter(None, cells))) for _, cells in rows), default=0)
    has_chinese = any(HAN_CHARACTER.search("".join(cells)) for _, cells in rows)
    return has_chinese and (width == 2 if only else width >= 2)


def _read_rows(
    name: str, rows: list[Row], columns: dict[str, int], heading: list[str]
) -> Iterator[Record]:
    places = [columns.get(field, -1) for field in Record._fields[1:]]
    width = max(places) + 1
    spare = columns["target"] + 1  # where an unquoted separator pushes the Chinese
    for line, cells in rows:
        if cells == heading or _is_section_title(cells, columns["source"]):
            continue
        padded = [*cells, *[""] * width, ""]  # so that -1 is an empty cell
        record = Record(line, *map(padded.__getitem__, places))
        if len(cells) > 2:
            if spare >= len(heading) and _has_chinese(padded[spare]) > _has_chinese(record.target):
                raise XindaError(
                    f"{name}, line {line}: the Chinese is in the wrong column; "
                    "put a cell that holds the separator in double quotes"
                )
            _refuse_unnamed_status(f"{name}, line {line}", cells, columns)
        yield record


def _has_chinese(text: str) -> bool:
    return bool(HAN_CHARACTER.search(text))


def _is_section_title(cells: list[str], source: int) -> bool:
    title = cells[source] if source < len(cells) else ""
    return not title.isascii() and title == "".join(cells) and not _LATIN_WORD.search(title)


def _refuse_unnamed_status(place: str, cells: list[str], columns: dict[str, int]) -> None:
    """Ignoring the column would enforce the very target that it forbids."""
    for column, cell in enumerate(cells if "status" not in columns else ()):
        if column not in columns.values() and FORBIDDING.fullmatch(cell):
            raise XindaError(
                f"{place}: column {column + 1} says {cell!r}; if that forbids the target, "
                "head the columns source, target and status, or else remove the column"
            )


def _find_header(name: str, rows: list[Row], script: Script) -> tuple[int, dict[str, int]] | None:
    """The index of the header row, which may stand under a title, and each field's column."""
    for index, (line, cells) in enumerate(rows[:_TITLE_ROWS]):
        found: dict[str, list[int]] = {}
        for column, cell in enumerate(cells):
            if role := role_of(cell):
                found.setdefault(role, []).append(column)
        sources = found.get("english") or found.get("source", [])
        targets = found.get("chinese") or found.get("target") or found.get("source", [])
        targets = [column for column in targets if column not in sources]
        # Further down, "source, 译文" is likelier an entry than a header in two languages.
        is_entry = (
            index and len(found) == 2 and len({cell.isascii() for cell in cells if cell}) == 2
        )
        if not sources or not targets or (is_entry and found.keys() != set(LANGUAGES)):
            continue
        body = rows[index + 1 : _SAMPLE_ROWS]
        # "Source" may head the name of a client, and "Target language" a code.
        source = max(reversed(sources), key=lambda column: _count_distinct(body, column))
        targets = [column for column in targets if _count(body, column, HAN_CHARACTER)] or targets
        targets = most_fitting(targets, cells.__getitem__, script)
        if len(targets) > 1 and cells[targets[0]] == cells[targets[1]]:
            raise XindaError(
                f"{name}, line {line}: two columns are named {cells[targets[0]]}; rename one"
            )
        target = targets[0]
        if _count(body, source, HAN_CHARACTER) > _count(body, target, HAN_CHARACTER):
            source, target = target, source  # a glossary made for translating from Chinese
        columns = {role: places[0] for role, places in found.items() if role in Record._fields}
        return index, columns | {"source": source, "target": target}
    return None


def _count_distinct(rows: list[Row], column: int) -> int:
    return len({cells[column] for _, cells in rows if column < len(cells) and cells[column]})


def _count(rows: list[Row], column: int, pattern: re.Pattern[str]) -> int:
    return sum(bool(pattern.search(cells[column])) for _, cells in rows if column < len(cells))


def _guess_columns(name: str, rows: list[Row]) -> dict[str, int]:
    sample = rows[:_SAMPLE_ROWS]
    columns = range(max((len(cells) for _, cells in sample), default=0))
    han, latin = (
        [_count(sample, n, pattern) for n in columns] for pattern in (HAN_CHARACTER, _LATIN_WORD)
    )
    filled = [n for n in columns if han[n] or latin[n]]
    if len(filled) < 2 or not any(han):
        source = filled[0] if filled else 0
        return {"source": source, "target": source + 1}
    target = max(filled, key=han.__getitem__)
    others = [n for n in filled if n != target]
    english = [n for n in others if latin[n] > han[n] and 2 * latin[n] >= len(sample)] or others[:1]
    translated = [row for row in sample if _count([row], target, HAN_CHARACTER)]
    rivals = [n for n in others if 2 * _count(translated, n, HAN_CHARACTER) > han[target]]
    # Notes follow the pair, so English on both sides of the Chinese is no puzzle.
    english = [n for n in english if n < target] or english
    if rivals or len(english) > 1:
        language, places = ("Chinese", [target, *rivals]) if rivals else ("English", english)
        numbers = " and ".join(str(n + 1) for n in sorted(places))
        raise XindaError(f"{name}: columns {numbers} both hold {language}; {_REMEDY}")
    return {"source": english[0], "target": target}


def _is_unknown_header(rows: list[Row], columns: dict[str, int]) -> bool:
    """Whether the first row is a title or headings that we do not know."""
    if len(rows) < 2:
        return False
    cells = dict(enumerate(rows[0][1]))
    source, target = cells.get(columns["source"], ""), cells.get(columns["target"], "")
    if _has_chinese(source):
        return len(rows[1][1]) > 1
    if not target:
        return bool(re.search(r"(?i)\b(?:glossary|terminology|term ?base|terms)\b", source))
    return target.isascii() and target != source and bool(role_of(source) or role_of(target))
