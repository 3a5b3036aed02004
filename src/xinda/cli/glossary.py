"""`xinda glossary check`, `convert` and `extract`"""

import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import click

from xinda.cli import options
from xinda.cli.messages import print_finding, warn
from xinda.cli.planning import find_documents
from xinda.engine.folder import ModelFolder
from xinda.errors import XindaError
from xinda.formats.files import read_lines, refuse_overwriting
from xinda.formats.glossaries import check_writable
from xinda.formats.opening import is_plain_text, read_segments
from xinda.formats.pairs import BILINGUAL_SUFFIXES, read_pairs
from xinda.formats.tables import format_table, write_table
from xinda.glossary import Glossary
from xinda.glossary.files import read_rows
from xinda.glossary.lint import lint
from xinda.text.scripts import Script
from xinda.text.segments import Segment
from xinda.text.typography import HAN_CHARACTER
from xinda.translator import count_cores

_glossaries = options.paths("files", metavar="GLOSSARY...")


@click.group()
def glossary() -> None:
    """Check, convert and extract glossaries."""


@glossary.command()
@_glossaries
@options.to
@options.encoding
def check(files: Sequence[Path], to: Script, encoding: str | None) -> None:
    """List conflicts, duplicates and entries that will do harm. Exits with 1 if there are any."""
    rows = [
        (f"{path}, line {line}", entry)
        for path in files
        for line, entry in read_rows(path, encoding, to)
    ]
    findings = list(lint(rows))
    for finding in findings:
        print_finding(*finding)
    warn(f"{len(rows):,} rows checked, {len(findings):,} problems")
    if findings:
        sys.exit(options.CHECK_FAILED)


@glossary.command()
@_glossaries
@options.output(required=True, metavar="OUT", help="A .tsv, .csv, .xlsx, .tbx or .json file.")
@options.to
@options.encoding
def convert(files: Sequence[Path], output: Path, to: Script, encoding: str | None) -> None:
    """Write glossaries as one file, with the entries just as Xinda reads them."""
    refuse_overwriting(files, [output])
    entries = Glossary(files, encoding=encoding, to=to)
    entries.save(output)
    warn(f"wrote {len(entries):,} entries to {output}")


@glossary.command()
@options.paths("files", metavar="FILE...")
@options.output(metavar="OUT", help="A .xlsx, .csv or .tsv file.")
@click.option(
    "--top", type=click.IntRange(1), default=500, metavar="N", help="How many terms to propose."
)
@options.encoding
def extract(files: Sequence[Path], output: Path | None, top: int, encoding: str | None) -> None:
    """Propose terms, best first, with their translations where the files have them.

    Give pair files or TMX, or English documents and folders.
    """
    from xinda.corpus.preparation import Preparer, name_corpus
    from xinda.corpus.subwords import learn_subwords
    from xinda.corpus.terms import find_candidates, translate_candidates

    paths = [
        path for given in files for path in (find_documents(given) if given.is_dir() else [given])
    ]
    refuse_overwriting(paths, filter(None, [output]))
    if output:
        check_writable(output, (".xlsx", ".csv", ".tsv"))
    corpora = [path for path in paths if path in files and _is_bilingual(path, encoding)]
    segments = (
        segment for path in paths for segment in _english_in(path, path in corpora, encoding)
    )
    proposals = iter(find_candidates(segments, ModelFolder().vocabulary))
    if corpora:
        preparer = Preparer(Glossary(), count_cores(), lambda _: None)
        pairs = (read_pairs(path, encoding) for path in corpora)
        corpus = preparer.prepare(pairs, name_corpus(corpora), learn_subwords, dev_share=0)
        proposals = translate_candidates(proposals, corpus.examples, corpus.vocabulary)
    rows = [(source, target, str(count)) for source, target, count in islice(proposals, top)]
    if not rows:
        raise XindaError("found no term that comes often enough to propose; give more text")
    rows.insert(0, ("source", "target", "occurrences"))
    if output:
        write_table(output, rows)
        warn(f"wrote {len(rows) - 1:,} proposals to {output}")
    else:
        print(format_table(rows, "\t"), end="")


def _is_bilingual(path: Path, encoding: str | None) -> bool:
    if path.suffix.lower() in BILINGUAL_SUFFIXES:
        return any(read_pairs(path, encoding))
    lines = islice(read_lines(path, encoding), 20) if is_plain_text(path) else ()
    return any("\t" in line and HAN_CHARACTER.search(line) for line in lines)


def _english_in(path: Path, is_corpus: bool, encoding: str | None) -> Iterator[Segment]:
    if is_corpus:
        return (Segment(english) for english, _ in read_pairs(path, encoding))
    return read_segments(path, encoding)
