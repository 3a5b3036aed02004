"""Glossary files of every format, as records."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from xinda.errors import XindaError
from xinda.formats.columns import Record, read_columns
from xinda.formats.documents import SourceText
from xinda.formats.files import read_text, write_bytes
from xinda.formats.headings import role_of
from xinda.formats.json_messages import Members, parse_json
from xinda.formats.languages import fit
from xinda.formats.tables import read_tables, write_table
from xinda.text.scripts import Script

WRITTEN_SUFFIXES = (".tsv", ".csv", ".xlsx", ".tbx", ".json", ".txt", ".dic")

_HEADINGS = ("source", "target", "status", "case_sensitive", "except")


def is_literal(path: Path) -> bool:
    """Programs write JSON, so its text holds no notes or alternatives."""
    return path.suffix.lower() == ".json"


def read_records(path: Path, encoding: str | None, script: Script) -> Iterator[Record]:
    match path.suffix.lower():
        case ".tbx" | ".xml":
            from xinda.formats.tbx import read_tbx

            return read_tbx(path, script)
        case ".json":
            return _read_json(SourceText(read_text(path, encoding), str(path)), script)
        case ".xls" | ".ods" | ".docx" | ".sdltb":
            raise XindaError(f"cannot read {path} as a glossary; save it as .xlsx, .csv or .tbx")
    return read_columns(read_tables(path, encoding, has_comments=True), script)


def _read_json(source: SourceText, script: Script) -> Iterator[Record]:
    """An object of targets by source, or a list of pairs or of objects with named fields."""
    entries = parse_json(source)
    if isinstance(entries, Members):  # which may wrap the list, as in {"name": ..., "terms": [...]}
        entries = next((value for _, value in entries if _is_list_of_entries(value)), entries)
    if not isinstance(entries, list):
        raise source.error(0, 'expected an object, as in {"token": "词元"}')
    position, is_ascii = 0, source.text.isascii()
    for entry in entries:
        fields = _name_fields(entry, script)
        term, targets = fields.get("source"), fields.get("target", 0)
        targets = targets if isinstance(targets, list) else ["" if targets is None else targets]
        if isinstance(term, str):
            position = max(
                position, source.text.find(json.dumps(term, ensure_ascii=is_ascii), position)
            )
        if not all(isinstance(text, str) for text in (term, *targets)):
            raise source.error(position, 'expected an entry with a "source" and a "target" as text')
        notes = {name: _as_cell(fields.get(name)) for name in Record._fields[3:]}
        for target in targets or [""]:
            yield Record(source.line_at(position), str(term), str(target), **notes)


def _is_list_of_entries(value: object) -> bool:
    return type(value) is list and bool(value) and isinstance(value[0], list)


def _name_fields(entry: object, script: Script) -> dict[str, object]:
    if isinstance(entry, Members):
        roles = {"english": "source", "chinese": "target"}
        members = sorted(entry, key=lambda member: fit(member[0], script))  # the last wins
        return {roles.get(role := role_of(key), role): value for key, value in members}
    if isinstance(entry, list | tuple) and len(entry) == 2:
        source, target = entry
        fields = _name_fields(target, script) if isinstance(target, Members) else {"target": target}
        return fields | {"source": source}
    return {}


def _as_cell(value: object) -> str:
    return (
        ""
        if value is None
        else "; ".join(map(str, value))
        if isinstance(value, list)
        else str(value)
    )


def as_rows(records: Sequence[Record]) -> list[Sequence[str]]:
    """A header and rows, without the columns at the end that no record uses."""
    width = max((n for record in records for n in (3, 4, 5) if record[n]), default=2)
    return [_HEADINGS[:width], *(record[1 : width + 1] for record in records)]  # type: ignore[list-item]


def write_records(path: Path, records: Sequence[Record]) -> None:
    match path.suffix.lower():
        case ".tbx":
            from xinda.formats.tbx import format_tbx

            write_bytes(path, format_tbx(records))
        case ".json":
            rows = [
                {
                    name: cell
                    for name, cell in zip(_HEADINGS, record[1:], strict=False)
                    if cell or name == "target"
                }
                for record in records
            ]
            write_bytes(path, f"{json.dumps(rows, ensure_ascii=False, indent=2)}\n".encode())
        case _:
            write_table(path, as_rows(records))


def check_writable(path: Path, suffixes: Iterable[str] = WRITTEN_SUFFIXES) -> None:
    if path.suffix.lower() not in suffixes:
        raise XindaError(f"cannot write {path}; end its name with one of {', '.join(suffixes)}")
