"""`xinda translate`"""

import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from xinda.cli import options
from xinda.cli.messages import warn
from xinda.cli.planning import STANDARD_STREAM, Task, plan
from xinda.cli.progress import SegmentProgress
from xinda.documents import check_segments, save, translate_parts
from xinda.engine.folder import FILES, MANIFEST
from xinda.errors import XindaError
from xinda.formats.documents import Document
from xinda.formats.files import (
    decode_blocks,
    describe,
    make_folder,
    refuse_overwriting,
    write_whole,
)
from xinda.formats.opening import is_plain_text, open_document, open_text
from xinda.quality.results import Translation
from xinda.review import Review, reviewing
from xinda.text.scripts import Script
from xinda.text.segments import Segment
from xinda.translator import Translator

_WARNINGS_SHOWN = 10


@click.command()
@options.paths("files", required=False, metavar="[FILE]...")
@options.output(metavar="OUT", help="A file to write, or a folder for several.")
@options.glossaries
@click.option(
    "--memory",
    "memories",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="A TMX or pair file whose translations to reuse.",
)
@options.model
@options.to
@options.beam
@options.threads
@options.report
@click.option("--strict", is_flag=True, help="Exit with 1 if a check fails.")
@options.encoding
def translate(
    files: Sequence[Path],
    output: Path | None,
    glossaries: Sequence[Path],
    memories: Sequence[Path],
    model: Path | None,
    to: Script,
    beam: int,
    threads: int | None,
    report: Path | None,
    strict: bool,
    encoding: str | None,
) -> None:
    """Translate text, Markdown, HTML, Word, subtitle and localisation files.

    Give documents or folders, or else it reads standard input.
    """
    tasks = plan(files or [STANDARD_STREAM], output)
    # Standard input may be redirected from a file, which must not be overwritten either.
    sources = [Path("/dev/stdin") if path == STANDARD_STREAM else path for path, *_ in tasks]
    printed = None if tasks[0].output else Path("/dev/stdout")
    model_files = [model / name for name in (MANIFEST, *FILES)] if model else []
    refuse_overwriting(
        [*sources, *glossaries, *memories, *model_files],
        filter(None, [*(task.output for task in tasks), report, printed]),
    )
    translator = Translator(
        model,
        glossary=glossaries,
        memory=memories,
        to=to,
        beam=beam,
        threads=threads,
        encoding=encoding,
    )
    is_folder = tasks[0].output not in (None, output)
    if is_folder and output:
        make_folder(output)  # first, since the report may go into it
    with (
        reviewing(report, translator.model.vocabulary, translator.memory) as review,
        SegmentProgress(prints=tasks[0].output is None) as progress,
    ):
        run = _Run(translator, review, progress, encoding, makes_folders=is_folder)
        bad_files = sum(not run.attempt(task, is_alone=len(tasks) == 1) for task in tasks)
    if review.failures > _WARNINGS_SHOWN:
        where = f"{report} lists them" if report else "--report FILE.html would list them"
        warn(f"{review.failures:,} checks failed in all; {where}")
    if bad_files or (strict and review.failures):
        sys.exit(options.BAD_INPUT if bad_files else options.CHECK_FAILED)


@dataclass
class _Run:
    translator: Translator
    review: Review
    progress: SegmentProgress
    encoding: str | None
    makes_folders: bool

    def attempt(self, task: Task, *, is_alone: bool) -> bool:
        """One bad file is reported, and does not stop the others."""
        try:
            self._carry_out(task)
        except XindaError as error:
            if is_alone:
                raise
            warn(str(error))
            return False
        return True

    def _carry_out(self, task: Task) -> None:
        name = "standard input" if task.source == STANDARD_STREAM else str(task.source)

        def watch(segment: Segment, result: Translation) -> None:
            room = max(0, _WARNINGS_SHOWN - self.review.failures)
            for message in self.review.note(name, segment.line, result)[:room]:
                warn(message)
            self.progress.advance(1)

        parts = () if task.is_copied else self._open(task, name)
        blocks = translate_parts(self.translator, parts, name, watch)
        if task.output is None:
            for block in blocks:
                _print(block)
            return
        if self.makes_folders:
            make_folder(task.output.parent)
        if task.is_copied:
            with write_whole(task.output) as scratch:
                shutil.copyfile(task.source, scratch)
        else:
            save(task.output, blocks)

    def _open(self, task: Task, name: str) -> Iterable[Document]:
        """Read a file through first, so that a fault at its end does not wait for the model."""
        path, as_lines = task.source, task.output is None
        if path == STANDARD_STREAM:
            # `read1` returns what has arrived, so a typed line is answered at once.
            blocks = decode_blocks(sys.stdin.buffer.read1, name, self.encoding)  # type: ignore[union-attr]
            return open_text(blocks, unwrap=False, as_lines=True)
        parts: Iterable[Document] = open_document(path, self.encoding, as_lines=as_lines)
        if path.is_fifo() or path.is_char_device():  # which can be read only once
            return parts
        parts = parts if is_plain_text(path) else list(parts)
        total = 0
        for part in parts:
            check_segments(part, name)
            total += len(part.segments)
        self.progress.begin(name, total)
        return (
            parts
            if isinstance(parts, list)
            else open_document(path, self.encoding, as_lines=as_lines)
        )


def _print(block: bytes) -> None:
    """Unbuffered, so that a failure shows here and leaves nothing to fail again at exit."""
    try:
        while block:
            block = block[os.write(sys.stdout.fileno(), block) :]
    except BrokenPipeError:
        sys.exit()  # and not as the failure of a report that is being written
    except OSError as error:
        raise XindaError(f"cannot write the output: {describe(error)}") from error
