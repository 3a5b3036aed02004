"""Entries from a glossary file, and back."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from xinda.errors import XindaError
from xinda.formats.columns import Record
from xinda.formats.glossaries import is_literal, read_records
from xinda.formats.headings import FORBIDDING, PREFERRING
from xinda.glossary.cells import read_sources, read_targets, write_source, write_target
from xinda.glossary.entries import Entry, make_entry, tidy
from xinda.text.scripts import Script

_YES_OR_NO = {
    **dict.fromkeys(["yes", "y", "true", "1", "x", "✓", "是", "wahr"], True),
    **dict.fromkeys(["no", "n", "false", "0", "否"], False),
    "": None,
}


def read_rows(path: Path, encoding: str | None, script: Script) -> list[tuple[int, Entry]]:
    """Each row's line and entry, those of preferred targets first."""
    preferred: list[tuple[int, Entry]] = []
    others: list[tuple[int, Entry]] = []
    literal = is_literal(path)
    for record in read_records(path, encoding, script):
        rows = preferred if record.status and PREFERRING.match(record.status) else others
        try:
            for source in (
                [record.source] if literal else read_sources(record.source, record.target)
            ):
                targets = [record.target] if literal else read_targets(record.target, source)
                if not targets:
                    continue
                entry = make_entry(source, targets)
                rows.append((record.line, _with_rules(entry, record) if any(record[3:]) else entry))
        except XindaError as error:
            raise XindaError(f"{path}, line {record.line}: {error}") from error
    if not preferred and not others:
        raise XindaError(f"{path} has no entries; write one on each line, as source<TAB>target")
    return preferred + others


def _with_rules(entry: Entry, record: Record) -> Entry:
    if (answer := record.case_sensitive.lower()) not in _YES_OR_NO:
        raise XindaError(f"case_sensitive is {record.case_sensitive!r}; write yes or no")
    targets, forbidden = entry.targets, tuple(read_targets(record.forbidden, entry.source))
    if (flag := record.forbidden.lower()) in _YES_OR_NO:  # the column may hold a flag, or words
        forbidden = ()
    if _YES_OR_NO.get(flag) or FORBIDDING.search(record.status):
        targets, forbidden = (), forbidden + targets
    elif forbidden and not record.target:
        targets = ()
    exceptions = re.split(r"[;；,，|\n]", record.exceptions)
    return Entry(
        entry.source, targets, _tidy_all(forbidden), _YES_OR_NO[answer], _tidy_all(exceptions)
    )


def _tidy_all(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(tidy, texts)))


def merge_rows(entries: Iterable[Entry]) -> list[Entry]:
    merged: dict[str, Entry] = {}
    for entry in entries:
        earlier = merged.get(entry.source)
        merged[entry.source] = earlier.merged_with(entry) if earlier else entry
    return list(merged.values())


def as_records(entries: Iterable[Entry], *, literal: bool) -> Iterator[Record]:
    """A row for each target, such that reading them gives the same entries."""
    for entry in entries:
        source = entry.source if literal else write_source(entry.source)
        case = {None: "", True: "yes", False: "no"}[entry.case_sensitive]
        for status, targets in (("", entry.targets), ("forbidden", entry.forbidden)):
            for target in targets:
                cell = target if literal else write_target(target, entry.source)
                yield Record(0, source, cell, status, case, "; ".join(entry.exceptions))
