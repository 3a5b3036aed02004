"""What every protocol asks of the server: translate texts and files, with stored glossaries."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from http import HTTPStatus
from itertools import chain, islice
from pathlib import Path
from typing import Literal, get_args

from starlette.datastructures import UploadFile

from xinda.formats.documents import SourceText
from xinda.formats.files import make_folder
from xinda.formats.html import read_html
from xinda.formats.splicing import SplicedText
from xinda.formats.tagged_text import TagRules, join_lines, read_tagged_text
from xinda.glossary import Glossary
from xinda.quality.results import Translation
from xinda.server import metrics
from xinda.server.refusals import RefusalError, too_busy
from xinda.server.shared_model import SharedModel
from xinda.server.store import Store, Stored
from xinda.server.uploads import Upload, Uploads
from xinda.text.scripts import Script
from xinda.translator import MAX_LINE_CHARACTERS, Translator

MAX_CHARACTERS = MAX_LINE_CHARACTERS  # in one request

_MAX_PENDING_REQUESTS = 256
_MAX_PENDING_CHARACTERS = 10 * MAX_CHARACTERS
_GLOSSARIES_KEPT = 16


@dataclass(frozen=True)
class Order:
    texts: tuple[str, ...]
    script: Script
    glossary_ids: tuple[str, ...] = ()
    markup: Literal["html", "xml"] | None = None
    tags: TagRules = TagRules()  # noqa: RUF009

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts))


def read_by_script(paths: Sequence[Path], encoding: str | None) -> dict[Script, Glossary]:
    """A file may have a column for each kind of Chinese."""
    return {script: Glossary(paths, encoding=encoding, to=script) for script in get_args(Script)}


class Service:
    def __init__(
        self, model: SharedModel, glossaries: Mapping[Script, Glossary], beam: int, data_dir: Path
    ) -> None:
        """`glossaries` apply to every request, beneath any that it names."""
        for folder in (data_dir, data_dir / "uploads"):
            make_folder(folder, 0o700)
        self.store = Store(data_dir / "glossaries.sqlite")
        self.uploads = Uploads(data_dir / "uploads")
        self.glossaries, self._model, self._beam = glossaries, model, beam
        self._translators = lru_cache(_GLOSSARIES_KEPT)(self._make_translator)
        self._pool = ThreadPoolExecutor(_MAX_PENDING_REQUESTS)
        self._in_flight: dict[
            tuple[Order, tuple[Stored, ...]], asyncio.Future[list[Translation]]
        ] = {}
        metrics.PENDING.labels("texts").set_function(self._in_flight.__len__)

    async def translate(self, order: Order) -> list[Translation]:
        if order.characters > MAX_CHARACTERS:
            raise RefusalError(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"a request may hold {MAX_CHARACTERS:,} characters; send it in parts, or as a file",
            )
        key = order, await self._find_glossaries(order.glossary_ids)
        if work := self._in_flight.get(key):
            metrics.MERGED.inc()
        else:
            pending = sum(each.characters for each, _ in self._in_flight)
            if len(self._in_flight) >= _MAX_PENDING_REQUESTS or pending >= _MAX_PENDING_CHARACTERS:
                raise too_busy()
            work = self._in_flight[key] = asyncio.wrap_future(
                self._pool.submit(self._translate, *key)
            )
            work.add_done_callback(lambda _: self._in_flight.pop(key))
        results = await asyncio.shield(work)  # a client that gives up will ask again
        metrics.CHARACTERS.inc(order.characters)
        return results

    async def upload(
        self, file: UploadFile, script: Script, glossary_ids: Sequence[str] = ()
    ) -> tuple[Upload, Future[Upload]]:
        translator = await asyncio.to_thread(
            self._translators, await self._find_glossaries(glossary_ids), script
        )
        return await asyncio.to_thread(
            self.uploads.submit, file.filename or "", file.file, translator
        )

    async def _find_glossaries(self, ids: Sequence[str]) -> tuple[Stored, ...]:
        """With their revisions, so that nothing is reused from before a change."""
        return await asyncio.to_thread(tuple, map(self.store.find, ids)) if ids else ()

    def _make_translator(self, stored: tuple[Stored, ...], script: Script) -> Translator:
        own = [Glossary.from_entries(self.store.entries(each.id).values()) for each in stored]
        glossary = Glossary(self.glossaries[script], own) if own else self.glossaries[script]
        return Translator(self._model, glossary=glossary, to=script, beam=self._beam)

    def _translate(self, order: Order, stored: tuple[Stored, ...]) -> list[Translation]:
        translator = self._translators(stored, order.script)
        texts = order.texts
        if not order.markup:
            return translator.translate(map(join_lines, texts) if order.tags.joins_lines else texts)
        documents = [
            _read_markup(SourceText(text, f"text {n}"), order) for n, text in enumerate(texts, 1)
        ]
        segments = list(chain.from_iterable(document.segments for document in documents))
        pieces = (result.pieces for result in translator.translate_segments(segments))
        return [
            Translation(each.text, each.fill(list(islice(pieces, len(each.splices))), order.script))
            for each in documents
        ]

    def close(self) -> None:
        """Finish all that was accepted."""
        self._pool.shutdown()
        self.uploads.close()


def _read_markup(source: SourceText, order: Order) -> SplicedText:
    if order.markup == "html":
        return read_html(source, {name.lower() for name in order.tags.kept})
    return read_tagged_text(source, order.tags)
