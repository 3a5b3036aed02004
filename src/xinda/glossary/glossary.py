"""The user's terminology, from files or from a mapping."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

from xinda.errors import XindaError
from xinda.formats.glossaries import check_writable, is_literal, write_records
from xinda.glossary.entries import Entry, make_entry
from xinda.glossary.files import as_records, merge_rows, read_rows
from xinda.glossary.matching import Matcher, Matches
from xinda.text.scripts import Script
from xinda.text.spans import Span

MAX_ENTRIES = 1_000_000

type GlossarySource = (
    "Glossary | Mapping[str, str | Iterable[str]] | str | PathLike[str] | Iterable[GlossarySource]"
)


class Glossary:
    """English terms and their required translations.

    Give it mappings, file names or other glossaries. Of several, the later wins.

        Glossary({"token": "词元", "policy": ["策略", "政策"], "Redwood Sync": ""})
        Glossary("company.xlsx", "project.tsv")

    `to` chooses the column in a file that has both Simplified and Traditional Chinese.
    """

    def __init__(
        self, *sources: GlossarySource, encoding: str | None = None, to: Script = "zh-Hans"
    ) -> None:
        self._layers: list[list[Entry]] = []
        self._add(sources, encoding, to)
        check_size(sum(map(len, self._layers)))

    def _add(self, source: GlossarySource, encoding: str | None, to: Script) -> None:
        if isinstance(source, Glossary):
            for layer in source._layers:
                self._add_layer(layer)
        elif isinstance(source, str | PathLike):
            self._add_layer(merge_rows(entry for _, entry in read_rows(Path(source), encoding, to)))
        elif isinstance(source, Mapping):
            self._add_layer(
                merge_rows(make_entry(term, targets) for term, targets in source.items())
            )
        elif isinstance(source, Iterable) and not isinstance(source, bytes):
            for part in source:
                self._add(part, encoding, to)
        else:
            raise XindaError(f"a glossary is a mapping or a file name, not {source!r}")

    def _add_layer(self, entries: list[Entry]) -> None:
        """An entry that only forbids targets keeps the others that an earlier glossary gave."""
        has_bans = not all(entry.targets for entry in entries)
        earlier = {entry.source: entry for entry in self} if has_bans else {}
        self._layers.append(
            [
                entry if entry.targets else entry.merged_with(earlier.get(entry.source, entry))
                for entry in entries
            ]
        )

    @classmethod
    def from_entries(cls, entries: Iterable[Entry]) -> Self:
        glossary = cls()
        glossary._add_layer(merge_rows(entries))
        return glossary

    @classmethod
    def of(cls, source: GlossarySource | None, to: Script, encoding: str | None = None) -> Self:
        """The glossary itself if it is one, so that its matcher is built only once."""
        if isinstance(source, cls):
            return source
        return cls(() if source is None else source, encoding=encoding, to=to)

    def __iter__(self) -> Iterator[Entry]:
        return iter({entry.source: entry for layer in self._layers for entry in layer}.values())

    def __len__(self) -> int:
        return len({entry.source for layer in self._layers for entry in layer})

    def save(self, path: str | PathLike[str]) -> None:
        """Write the entries as TSV, CSV, XLSX, TBX or JSON, by the file's suffix."""
        check_writable(path := Path(path))
        write_records(path, list(as_records(self, literal=is_literal(path))))

    def find_terms(self, line: str, protected: list[Span]) -> Matches:
        """Where the entries match in a line, given the line's `protected` spans."""
        return self._matcher.find(line, protected)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._layers)


def check_size(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise XindaError(f"a glossary may have {MAX_ENTRIES:,} entries; this one has more")
