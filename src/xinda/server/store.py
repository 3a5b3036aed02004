"""Glossaries in SQLite. Several servers on one machine may share the file."""

import json
import sqlite3
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from xinda.errors import XindaError
from xinda.glossary import Entry
from xinda.glossary.glossary import check_size
from xinda.server.refusals import not_found

SCHEMA_VERSION = 1
MAX_GLOSSARIES = 1000

_BUSY_SECONDS = 60
_SCHEMA = """
CREATE TABLE glossaries (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    created TEXT NOT NULL,
    script TEXT NOT NULL,  -- that its maker named; it serves any
    revision INTEGER NOT NULL,
    entry_count INTEGER NOT NULL,  -- of those that have a target
    entries TEXT NOT NULL  -- JSON: a list of [source, targets, forbidden, case_sensitive, except]
)
"""
_COLUMNS = "id, name, created, script, revision, entry_count"

Entries = dict[str, Entry]
"""By their sources."""


class Stored(NamedTuple):
    id: str
    name: str
    created: str
    script: str
    revision: int
    entry_count: int


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with self._transaction() as database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > SCHEMA_VERSION:
                    raise XindaError(f"{path} was written by a newer Xinda; upgrade Xinda")
                if not version:
                    database.execute(_SCHEMA)
                    database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
        except sqlite3.Error as error:
            raise XindaError(f"cannot open {path}: {error}; choose another --data-dir") from error

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """When the block ends, its changes are on the disk."""
        with self._connect() as database, database:
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE")
            yield database

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None))

    def all(self) -> list[Stored]:
        with self._connect() as database:
            rows = database.execute(f"SELECT {_COLUMNS} FROM glossaries ORDER BY rowid")
            return list(map(Stored._make, rows))

    def find(self, id: str) -> Stored:
        with self._connect() as database:
            return Stored(*_select(database, _COLUMNS, id))

    def entries(self, id: str) -> Entries:
        with self._connect() as database:
            return _read_entries(database, id)

    def create(self, name: str, script: str, entries: Entries) -> Stored:
        id = str(uuid.uuid4())
        created = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        with self._transaction() as database:
            if database.execute("SELECT count(*) FROM glossaries").fetchone()[0] >= MAX_GLOSSARIES:
                raise XindaError(f"there are {MAX_GLOSSARIES:,} glossaries; delete one first")
            database.execute(
                "INSERT INTO glossaries VALUES (?, ?, ?, ?, 0, 0, '[]')",
                (id, name, created, script),
            )
            return _write(database, id, name, entries.values())

    def change(
        self, id: str, name: str | None = None, edit: Callable[[Entries], Entries] = dict
    ) -> Stored:
        """`edit` is given the latest entries, so that no other writer's change is lost."""
        with self._transaction() as database:
            return _write(database, id, name, edit(_read_entries(database, id)).values())

    def delete(self, id: str) -> None:
        with self._transaction() as database:
            _select(database, "id", id)
            database.execute("DELETE FROM glossaries WHERE id = ?", [id])


def _select(database: sqlite3.Connection, columns: str, id: str) -> list[Any]:
    if row := database.execute(f"SELECT {columns} FROM glossaries WHERE id = ?", [id]).fetchone():
        return list(row)
    raise not_found("glossary")


def _read_entries(database: sqlite3.Connection, id: str) -> Entries:
    return {
        source: Entry(source, tuple(targets), tuple(forbidden), case, tuple(exceptions))
        for source, targets, forbidden, case, exceptions in json.loads(
            *_select(database, "entries", id)
        )
    }


def _write(
    database: sqlite3.Connection, id: str, name: str | None, entries: Iterable[Entry]
) -> Stored:
    check_size(len(entries := list(entries)))
    database.execute(
        "UPDATE glossaries SET name = coalesce(?, name), revision = revision + 1, "
        "entry_count = ?, entries = ? WHERE id = ?",
        (
            name,
            sum(bool(entry.targets) for entry in entries),
            json.dumps(entries, ensure_ascii=False),
            id,
        ),
    )
    return Stored(*_select(database, _COLUMNS, id))
