"""The user's terminology, from files or from a mapping."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self, TypeAlias

from xinda.errors import XindaError
from xinda.formats.glossaries import read_glossary_rows
from xinda.glossary.entries import Entry, make_entry
from xinda.glossary.matching import Matcher, Matches
from xinda.text.spans import Span

MAX_ENTRIES = 1_000_000

GlossarySource: TypeAlias = (
    "Glossary | Mapping[str, str | Iterable[str]] | str | PathLike[str] | Iterable[GlossarySource]"
)


class Glossary:
    """English terms and their required translations.

    Give it mappings, file names or other glossaries. Of several, the later wins.

        Glossary({"token": "词元", "policy": ["策略", "政策"], "Redwood Sync": ""})
        Glossary("company.csv", "project.tsv")
    """

    def __init__(self, *sources: GlossarySource, encoding: str | None = None) -> None:
        self._layers = [layer for source in sources for layer in _read_layers(source, encoding)]
        if sum(map(len, self._layers)) > MAX_ENTRIES:
            raise XindaError(f"a glossary may have {MAX_ENTRIES:,} entries; this one has more")

    @classmethod
    def of(cls, source: "GlossarySource | None") -> Self:
        """The glossary itself if it is one, so that its matcher is built only once."""
        return source if isinstance(source, cls) else cls(() if source is None else source)

    def __iter__(self) -> Iterator[Entry]:
        return iter({entry.source: entry for layer in self._layers for entry in layer}.values())

    def __len__(self) -> int:
        return len({entry.source for layer in self._layers for entry in layer})

    def find_terms(self, line: str, protected: list[Span]) -> Matches:
        """Where the entries match in a line, given the line's `protected` spans."""
        return self._matcher.find(line, protected)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._layers)


def _read_layers(source: GlossarySource, encoding: str | None) -> list[list[Entry]]:
    if isinstance(source, Glossary):
        return source._layers
    if isinstance(source, str | PathLike):
        return [_read_file(Path(source), encoding)]
    if isinstance(source, Mapping):
        return [[make_entry(term, targets) for term, targets in source.items()]]
    if isinstance(source, Iterable) and not isinstance(source, bytes):
        return [layer for part in source for layer in _read_layers(part, encoding)]
    raise XindaError(f"a glossary is a mapping or a file name, not {source!r}")


def _read_file(path: Path, encoding: str | None) -> list[Entry]:
    targets: dict[str, tuple[str, ...]] = {}
    for number, source, target in read_glossary_rows(path, encoding):
        try:
            entry = make_entry(source, target)
        except XindaError as error:
            raise XindaError(f"{path}, line {number}: {error}") from error
        targets[entry.source] = tuple(dict.fromkeys(targets.get(entry.source, ()) + entry.targets))
    if not targets:
        raise XindaError(f"{path} has no entries; write one on each line, as source<TAB>target")
    return [Entry(source, found) for source, found in targets.items()]
