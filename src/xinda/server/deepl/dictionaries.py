"""A glossary's entries as DeepL sends and lists them: one target each, and taken as written."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from xinda.errors import XindaError
from xinda.glossary.entries import Entry, make_entry, tidy
from xinda.server.languages import check_source, read_target
from xinda.server.store import Entries, Stored
from xinda.text.scripts import Script
from xinda.text.typography import HAN_CHARACTER

PAIR = {"source_lang": "en", "target_lang": "zh"}
"""A glossary is of Chinese as such, and so serves every script."""

_LANGUAGE = re.compile(r"\s*([a-z]{2})(?:-\w+)?\s*")


class Pair(BaseModel):
    source_lang: str
    target_lang: str

    def script(self) -> Script:
        check_source(self.source_lang)
        return read_target(self.target_lang)

    def check(self, stored: Stored) -> None:
        """A dictionary for another script would take the place of the only one."""
        if self.script() != stored.script and self.target_lang.lower() != PAIR["target_lang"]:
            raise XindaError(
                f"this glossary's one dictionary is for {stored.script}; "
                f"make another glossary for {self.target_lang}"
            )


class Dictionary(Pair):
    entries: str
    entries_format: Literal["tsv", "csv"] = "tsv"

    def read(self) -> Entries:
        entries: Entries = {}
        sources: set[str] = set()
        for number, cells in enumerate(self._rows(), 1):
            try:
                if len(cells) != 2 or not all(map(str.strip, cells)):
                    raise XindaError("it must have one source and one target")
                if cells[0] in sources:
                    raise XindaError(f"the source {cells[0]!r} comes twice")
                sources.add(cells[0])
                # One source with Chinese in it must not stop a tool from syncing all the rest.
                source, target = map(tidy, cells)
                is_odd = HAN_CHARACTER.search(source)
                entry = Entry(source, (target,)) if is_odd else make_entry(source, target)
            except XindaError as error:
                raise XindaError(f"invalid glossary entry {number}: {error}") from error
            entries.setdefault(entry.source, entry)
        if all(map(HAN_CHARACTER.search, entries)):
            raise XindaError("a glossary needs at least one entry whose source is English")
        return entries

    def _rows(self) -> Iterator[list[str]]:
        lines = io.StringIO(self.entries.removeprefix("\ufeff"), newline=None)
        if self.entries_format == "tsv":
            yield from (line.rstrip("\n").split("\t") for line in lines if line.strip())
            return
        try:
            # Two more columns may name a row's languages, and rows of others are passed over.
            for cells in csv.reader(lines, strict=True):
                codes = [
                    found[1] for cell in cells[2:] if (found := _LANGUAGE.fullmatch(cell.lower()))
                ]
                if len(codes) != 2 and any(cells):
                    yield cells if any(cells[2:]) else cells[:2]
                elif codes == list(PAIR.values()):
                    yield cells[:2]
        except csv.Error as error:
            raise XindaError(f"the entries are not valid CSV: {error}") from error


def as_tsv(entries: Entries) -> str:
    return "\n".join(
        f"{entry.source}\t{entry.targets[0] or entry.source}"
        for entry in entries.values()
        if entry.targets
    )
