"""The one pipeline that every interface calls."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from functools import cache, partial
from itertools import tee
from os import PathLike
from pathlib import Path
from threading import Thread
from typing import Any, overload

from xinda.engine.folder import ModelFolder
from xinda.engine.model import Model
from xinda.engine.search import DEFAULT_BEAM, SearchOptions
from xinda.errors import XindaError
from xinda.glossary import Glossary, GlossarySource
from xinda.lines import Line, search_and_retry
from xinda.memory import Memory, MemorySource
from xinda.quality.results import Translation
from xinda.text.scripts import Script, check_script
from xinda.text.segments import Segment

MAX_LINE_CHARACTERS = 100_000
MAX_THREADS = 256

_CHARACTERS_AT_ONCE = 200_000
_LINE_END = re.compile(r"(\r?\n)")


class Translator:
    """Translates English into Chinese. Make one and keep it: threads may share it.

    Translator(glossary={"token": "词元"}).translate("Delete the token.").text
    """

    def __init__(
        self,
        model: str | PathLike[str] | Model | None = None,
        *,
        glossary: GlossarySource | None = None,
        memory: MemorySource | None = None,
        to: Script = "zh-Hans",
        beam: int = DEFAULT_BEAM,
        threads: int | None = None,
        encoding: str | None = None,
    ) -> None:
        """`encoding` is that of glossaries' and memories' files, if it must be named."""
        check_script(to)
        if threads is not None and not (isinstance(threads, int) and 1 <= threads <= MAX_THREADS):
            raise XindaError(f"threads must be from 1 to {MAX_THREADS}, not {threads!r}")
        self.to, self.options = to, SearchOptions(beam)
        self._glossary_for = _by_script(partial(Glossary.of, encoding=encoding), glossary)
        self._memory_for = _by_script(partial(Memory.of, encoding=encoding), memory)
        opening = _start_opening(model, threads or count_cores())
        try:
            self.glossary, self.memory = self._glossary_for(to), self._memory_for(to)
        finally:
            wait([opening])
        self.model, self._encoding = opening.result(), encoding

    @overload
    def translate(  # type: ignore[overload-overlap]
        self, texts: str, *, glossary: GlossarySource | None = None, to: Script | None = None
    ) -> Translation: ...

    @overload
    def translate(
        self,
        texts: Iterable[str],
        *,
        glossary: GlossarySource | None = None,
        to: Script | None = None,
    ) -> list[Translation]: ...

    def translate(
        self,
        texts: str | Iterable[str],
        *,
        glossary: GlossarySource | None = None,
        to: Script | None = None,
    ) -> Translation | list[Translation]:
        """Translate a text, or each of several. Line breaks are kept.

        `glossary` and `to` take the place of the translator's own for this call.
        """
        if isinstance(texts, str):
            return self.translate([texts], glossary=glossary, to=to)[0]
        texts_parts = _split_lines(texts)
        segments = [Segment(line) for parts in texts_parts for line in parts[::2]]
        lines = iter(self.translate_segments(segments, glossary=glossary, to=to))
        return [_join_lines(parts, lines) for parts in texts_parts]

    def translate_segments(
        self,
        segments: Sequence[Segment],
        *,
        glossary: GlossarySource | None = None,
        to: Script | None = None,
    ) -> list[Translation]:
        """Translate the segments of a document. A repeated one is translated once."""
        check_script(script := self.to if to is None else to)
        terms = (
            self._glossary_for(script)
            if glossary is None
            else Glossary.of(glossary, script, self._encoding)
        )
        memory, vocabulary = self._memory_for(script), self.model.vocabulary
        translations: dict[Segment, Translation] = {}
        for group in group_segments(dict.fromkeys(segments)):
            unread, lines = tee(Line(each, terms, vocabulary, memory, script) for each in group)
            drafts = (draft for line in unread for draft in line.drafts)
            search_and_retry(self.model, drafts, self.options)
            translations.update(zip(group, (line.finish() for line in lines), strict=True))
        return [translations[segment] for segment in segments]


def _start_opening(model: str | PathLike[str] | Model | None, threads: int) -> Future[Model]:
    """A model loads mostly outside Python, so other files can be read meanwhile."""
    opening = Future[Model]()

    def open_model(path: Path | None) -> None:
        try:
            opening.set_result(Model.open(ModelFolder(path), threads))
        except Exception as error:
            opening.set_exception(error)

    if isinstance(model, Model):
        opening.set_result(model)
    else:  # an executor would refuse, in a thread that outlives the main one
        Thread(target=open_model, args=[None if model is None else Path(model)]).start()
    return opening


def _by_script[Read](
    read: Callable[[Any, Script], Read], source: object
) -> Callable[[Script], Read]:
    """A file may have a column for each kind of Chinese, so each script reads it once."""
    return cache(partial(read, list(source) if isinstance(source, Iterator) else source))


def count_cores() -> int:
    """The cores that this process may use."""
    return os.process_cpu_count() or 1


def check_line(line: str, place: str) -> None:
    if len(line) > MAX_LINE_CHARACTERS:
        raise XindaError(
            f"{place}: {len(line):,} characters in one line, and the limit is "
            f"{MAX_LINE_CHARACTERS:,}; break it into paragraphs"
        )


def group_segments(segments: Iterable[Segment]) -> Iterator[list[Segment]]:
    """Enough segments at a time to fill batches, and few enough to keep memory small."""
    group: list[Segment] = []
    size = 0
    for segment in segments:
        group.append(segment)
        if (size := size + len(segment.text) + 20) >= _CHARACTERS_AT_ONCE:
            yield group
            group, size = [], 0
    if group:
        yield group


def _split_lines(texts: Iterable[str]) -> list[list[str]]:
    """Each text's lines and line ends, in turn."""
    if not isinstance(texts, Iterable):
        raise XindaError(f"give a text or a list of texts, not {type(texts).__name__}")
    pieces = []
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise XindaError(f"text {number} must be a string, not {type(text).__name__}")
        pieces.append(_LINE_END.split(text))
        check_line(max(pieces[-1], key=len), f"text {number}")
    return pieces


def _join_lines(parts: list[str], translations: Iterator[Translation]) -> Translation:
    lines = [next(translations) for _ in parts[::2]]
    if len(lines) == 1:
        return lines[0]
    translated = parts.copy()
    translated[::2] = (line.text for line in lines)
    return Translation(
        "".join(parts),
        "".join(translated),
        tuple(term for line in lines for term in line.terms),
        tuple(problem for line in lines for problem in line.problems),
        any(line.from_memory for line in lines),
        min((line.confidence for line in lines if line.confidence is not None), default=None),
    )
