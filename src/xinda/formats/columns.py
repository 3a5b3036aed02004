"""Which column of a table is the English, which the Chinese, and what the others say."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xinda.errors import XindaError
from xinda.formats.languages import suits
from xinda.formats.tables import Row, read_tables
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


_KIND = (
    "(?:terms?|text|words?|name|translation|language"
    "|术语|術語|原文|名称|名稱|单词|译文|譯文|翻译|翻譯|译名|释义)"
)
_CODE = r"(?:[-_][a-z]{2,4}){0,2}"
_VARIETY = "(?:simplified|traditional|简体|簡體|繁体|繁體)"
_HEADINGS = {
    "english": rf"english|en{_CODE}|eng|英文|英语|英語",
    "chinese": rf"(?:{_VARIETY} ?)?(?:chinese|中文)(?: {_VARIETY})?|{_VARIETY}"
    rf"|zh{_CODE}|cn|ch[st]|汉语|漢語",
    "source": r"source|src|terms?|original|原文|术语|術語|源语言|源語言|源术语|词条",
    "target": r"target|tgt|translations?|译文|譯文|翻译|翻譯|译名|譯名|译法|目标语言|目标术语",
    "status": r"status|usage status|状态|狀態",
    "case_sensitive": r"case sensitive|match case|区分大小写|區分大小寫",
    "exceptions": r"except|exceptions?|例外|排除",
    "forbidden": r"forbidden(?: targets?)?|deprecated|do not use|avoid|禁用(?:译法)?",
}
_HEADING = re.compile(
    "|".join(rf"(?P<{role}>(?:{pattern})(?: ?{_KIND})?)" for role, pattern in _HEADINGS.items())
)
_LATIN_WORD = re.compile("[A-Za-z]")
_TITLE_ROWS = 10
_SAMPLE_ROWS = 2000
_REMEDY = "add a first row that names the columns source and target"


def read_columns(path: Path, encoding: str | None, script: Script) -> Iterator[Record]:
    tables = read_tables(path, encoding)
    with_chinese = {
        name: rows
        for name, rows in tables.items()
        if any(HAN_CHARACTER.search("".join(cells)) for _, cells in rows)
    }
    for name, rows in (with_chinese or tables).items():
        # A sheet of one column, beside others, holds instructions.
        if len(tables) == 1 or any(len(list(filter(None, cells))) > 1 for _, cells in rows):
            yield from _read_rows(name, rows, script)


def _read_rows(name: str, rows: list[Row], script: Script) -> Iterator[Record]:
    if header := _find_header(name, rows, script):
        index, columns = header
        heading, rows = rows[index][1], rows[index + 1 :]
    else:
        heading, columns = [], _guess_columns(name, rows)
        if rows and _is_unknown_header(rows, columns):
            rows = rows[1:]
    places = [columns.get(field, -1) for field in Record._fields[1:]]
    while places[-1] < 0:
        places.pop()
    width = max(len(heading), *places, 1) + 1
    for line, cells in rows:
        if cells == heading:  # repeated, where files were joined
            continue
        cells += [""] * (width + 1 - len(cells))
        record = Record(line, *[cells[place] if place >= 0 else "" for place in places])
        after = cells[places[1] + 1]
        if (
            after
            and not heading[places[1] + 1 : places[1] + 2]
            and _is_shifted(record.target, after)
        ):
            raise XindaError(
                f"{name}, line {line}: the Chinese is in the wrong column; "
                "put a cell that holds the separator in double quotes"
            )
        yield record


def _is_shifted(target: str, following: str) -> bool:
    return not HAN_CHARACTER.search(target) and bool(HAN_CHARACTER.search(following))


def role_of(heading: str) -> str | None:
    """What a column holds, from a heading such as `Source term`, `Chinese (PRC)` or `zh_CN`."""
    words = heading.lower().replace("case_", "case ").replace("case-", "case ")
    words = re.sub(r"_(?=term|text)", " ", words).strip(" *:：")
    outside, _, inside = re.sub("[（(\\[]", "(", words).rstrip(")）]").partition("(")
    roles = [
        found.lastgroup for part in (outside, inside) if (found := _HEADING.fullmatch(part.strip()))
    ]
    if not _HEADING.fullmatch(outside.strip()):
        return None
    return next((role for role in roles if role in ("english", "chinese")), roles[0])


def _find_header(name: str, rows: list[Row], script: Script) -> tuple[int, dict[str, int]] | None:
    """The index of the header row, which may stand under a title, and each field's column."""
    for index, (line, cells) in enumerate(rows[:_TITLE_ROWS]):
        found: dict[str, list[int]] = {}
        for column, cell in enumerate(cells):
            found.setdefault(role_of(cell) or "", []).append(column)
        sources = found.get("english") or found.get("source")
        targets = (
            found.get("chinese")
            or found.get("target")
            or (found.get("english") and found.get("source"))
        )
        if not sources or not targets or _is_entry(cells, sources[0], targets[0], index):
            continue
        targets = [column for column in targets if suits(cells[column], script)] or targets
        if len(targets) > 1 and cells[targets[0]] == cells[targets[1]]:
            raise XindaError(
                f"{name}, line {line}: two columns are named {cells[targets[0]]}; rename one"
            )
        columns = {role: places[0] for role, places in found.items()}
        source, target = sources[0], targets[0]
        body = rows[index + 1 : _SAMPLE_ROWS]
        if _count(body, source, HAN_CHARACTER) > _count(body, target, HAN_CHARACTER):
            source, target = target, source  # a glossary made for translating from Chinese
        return index, columns | {"source": source, "target": target}
    return None


def _is_entry(cells: list[str], source: int, target: int, index: int) -> bool:
    """Further down, "source text, 译文" is likelier an entry than a header in two languages."""
    return index > 0 and cells[source].isascii() != cells[target].isascii()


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
    """A title or headings that we do not know: Chinese over the English column, say."""
    cells = [*rows[0][1], *[""] * (max(columns.values()) + 1)]
    source, target = cells[columns["source"]], cells[columns["target"]]
    has_chinese_title = HAN_CHARACTER.search(source) and any(len(row[1]) > 1 for row in rows[1:2])
    is_title = not target and re.search(
        r"(?i)\b(?:glossary|terminology|term ?base|terms)\b", source
    )
    return bool(
        has_chinese_title
        or is_title
        or (target.isascii() and role_of(target) in ("target", "chinese"))
    )
