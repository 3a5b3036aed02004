"""A glossary's entries as DeepL sends and lists them: one target each, and taken as written."""

import csv
import io
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from xinda.errors import XindaError
from xinda.glossary.entries import make_entry
from xinda.server.languages import check_source, read_target
from xinda.server.store import Entries

PAIR = {"source_lang": "en", "target_lang": "zh"}
"""A glossary is of Chinese as such, and so serves every script."""


class Pair(BaseModel):
    source_lang: str
    target_lang: str

    def check(self) -> None:
        check_source(self.source_lang)
        read_target(self.target_lang)


class Dictionary(Pair):
    entries: str
    entries_format: Literal["tsv", "csv"] = "tsv"

    def read(self) -> Entries:
        self.check()
        entries: Entries = {}
        sources: set[str] = set()
        for number, cells in enumerate(self._rows(), 1):
            try:
                if len(cells) != 2 or not all(map(str.strip, cells)):
                    raise XindaError("it must have one source and one target")
                if cells[0] in sources:
                    raise XindaError(f"the source {cells[0]!r} comes twice")
                sources.add(cells[0])
                entry = make_entry(*cells)
            except XindaError as error:
                raise XindaError(f"invalid glossary entry {number}: {error}") from error
            entries.setdefault(entry.source, entry)
        if not entries:
            raise XindaError("a glossary needs at least one entry")
        return entries

    def _rows(self) -> Iterator[list[str]]:
        lines = io.StringIO(self.entries.removeprefix("\ufeff"), newline=None)
        if self.entries_format == "tsv":
            yield from (line.rstrip("\n").split("\t") for line in lines if line.strip())
            return
        try:
            # Two more columns may name a row's languages, and rows of others are passed over.
            for cells in csv.reader(lines, strict=True):
                codes = [code.strip()[:2].lower() for code in cells[2:] if code.strip()]
                if any(cells) and (len(codes) != 2 or codes == list(PAIR.values())):
                    yield cells[:2] if len(codes) in (0, 2) else cells
        except csv.Error as error:
            raise XindaError(f"the entries are not valid CSV: {error}") from error


def as_tsv(entries: Entries) -> str:
    return "\n".join(
        f"{entry.source}\t{entry.targets[0] or entry.source}"
        for entry in entries.values()
        if entry.targets
    )
