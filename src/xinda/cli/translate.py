"""`xinda translate`"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TextIO

from typer import Argument, Exit, Option

from xinda.cli import options
from xinda.cli.progress import LineProgress, translate_lines
from xinda.engine.folder import FILES, MANIFEST
from xinda.engine.search import DEFAULT_BEAM
from xinda.errors import XindaError
from xinda.formats.files import decode_chunks, read_chunks, refuse_overwriting, write_text
from xinda.glossary import Glossary
from xinda.quality.report import report_row
from xinda.quality.results import Translation
from xinda.text.scripts import Script
from xinda.translator import Translator, check_line

CHECK_FAILED = 1

_STANDARD_STREAM = Path("-")
_WARNINGS_SHOWN = 10


def translate(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Text files.  [default: standard input]"),
    ] = None,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="OUT", help="A file to write, or a folder for several."),
    ] = None,
    glossaries: options.Glossaries = None,
    model: options.Model = None,
    to: Annotated[Script, Option(help="The script and region.")] = "zh-Hans",
    beam: options.Beam = DEFAULT_BEAM,
    threads: options.Threads = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Write each line's terms and problems.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if a check fails.")] = False,
    encoding: options.Encoding = None,
) -> None:
    """Translate text, line by line."""
    if report and report.suffix.lower() in (".html", ".htm"):
        raise XindaError(f"cannot write {report}: reports are JSONL; name it FILE.jsonl")
    inputs = files or [_STANDARD_STREAM]
    outputs = _plan_outputs(inputs, output)
    model_files = [model / name for name in (MANIFEST, *FILES)] if model else []
    refuse_overwriting(
        [*map(_as_file, inputs), *(glossaries or ()), *model_files],
        filter(None, [*outputs, report]),
    )
    glossary = Glossary(glossaries or (), encoding=encoding)
    # A fault in the last file should not wait for the first to be translated.
    counts = [_count_lines(path, encoding) for path in inputs]
    translator = Translator(model, glossary=glossary, to=to, beam=beam, threads=threads)

    with ExitStack() as stack:
        rows = stack.enter_context(write_text(report)) if report else None
        total = None if None in counts else sum(filter(None, counts))
        progress = stack.enter_context(LineProgress(total, prints=None in outputs))
        writer = _Writer(translator, progress, rows)
        for path, destination in zip(inputs, outputs, strict=True):
            with ExitStack() as one_file:
                out = one_file.enter_context(write_text(destination)) if destination else sys.stdout
                writer.write(_name(path), _read(path, encoding), out)
    if writer.failures > _WARNINGS_SHOWN:
        where = f"{report} lists them" if report else "--report FILE.jsonl would list them"
        print(f"xinda: {writer.failures:,} checks failed in all; {where}", file=sys.stderr)
    if strict and writer.failures:
        raise Exit(CHECK_FAILED)


@dataclass
class _Writer:
    translator: Translator
    progress: LineProgress
    report: TextIO | None
    failures: int = 0

    def write(self, name: str, chunks: Iterable[list[str]], out: TextIO) -> None:
        number = 0
        for translations in translate_lines(self.translator, chunks, self.progress):
            out.writelines(f"{translation.text}\n" for translation in translations)
            out.flush()
            for translation in translations:
                number += 1
                self._note(translation, f"{name}, line {number}")

    def _note(self, translation: Translation, place: str) -> None:
        if self.report:
            vocabulary = self.translator.model.vocabulary
            source = vocabulary.encode_english(translation.source)
            target = vocabulary.encode_chinese(translation.text)
            self.report.write(report_row(translation, len(source), len(target)))
        for problem in translation.problems:
            self.failures += problem.is_failure
            if problem.is_failure and self.failures <= _WARNINGS_SHOWN:
                print(f"xinda: {place}: {problem.kind}: {problem.detail}", file=sys.stderr)


def _plan_outputs(inputs: list[Path], output: Path | None) -> list[Path | None]:
    if output is None or output == _STANDARD_STREAM:
        return [None] * len(inputs)
    if len(inputs) == 1 and (inputs[0] == _STANDARD_STREAM or not output.is_dir()):
        return [output]
    if not output.is_dir():
        raise XindaError(f"with several files, -o must be a folder that exists; {output} is not")
    return [output / path.name for path in inputs]


def _as_file(path: Path) -> Path:
    """Standard input may be redirected from a file, which must not be overwritten either."""
    return Path("/dev/stdin") if path == _STANDARD_STREAM else path


def _name(path: Path) -> str:
    return "standard input" if path == _STANDARD_STREAM else str(path)


def _read(path: Path, encoding: str | None) -> Iterator[list[str]]:
    if path == _STANDARD_STREAM:
        # `read1` returns what has arrived, so a typed line is answered at once.
        chunks = decode_chunks(sys.stdin.buffer.read1, _name(path), encoding)  # type: ignore[union-attr]
    else:
        chunks = read_chunks(path, encoding)
    first = 1
    for lines in chunks:
        longest = max(lines, key=len)
        check_line(longest, f"{_name(path)}, line {first + lines.index(longest)}")
        first += len(lines)
        yield lines


def _count_lines(path: Path, encoding: str | None) -> int | None:
    """None for a pipe, which can be read only once."""
    is_pipe = path == _STANDARD_STREAM or path.is_fifo() or path.is_char_device()
    return None if is_pipe else sum(map(len, _read(path, encoding)))
