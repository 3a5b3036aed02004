"""`xinda corpus clean`, `split` and `stats`"""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import click

from xinda.cli import options
from xinda.cli.extras import require_extra
from xinda.errors import XindaError
from xinda.formats.files import make_folder, refuse_overwriting, write_bytes
from xinda.formats.pairs import read_corpora, write_pairs
from xinda.translator import count_cores

_corpora = options.paths("corpora", metavar="CORPUS...")


@click.group()
def corpus() -> None:
    """Clean, split and measure pair files.

    They may be TSV, CSV, XLSX, JSON, JSONL, TMX, PO or XLIFF.
    """


@corpus.command()
@_corpora
@options.output(required=True, metavar="OUT.tsv", help="The file to write.")
@options.aligned
@options.threads
@options.encoding
def clean(
    corpora: Sequence[Path], output: Path, aligned: bool, threads: int | None, encoding: str | None
) -> None:
    """Write the pairs that training would keep, and say what each rule left out."""
    from xinda.corpus.cleaning import Cleaner

    refuse_overwriting(corpora, [output])
    cleaner = Cleaner(threads or count_cores())
    rows = [pair.unmasked() for pair in cleaner.clean(_read(corpora, aligned, encoding))]
    for reason, count in cleaner.left_out.most_common():
        print(f"{count:,} left out: {reason}")
        for example in cleaner.examples[reason]:
            print("   ", " | ".join(map(_shorten, example)))
    if not rows:
        raise XindaError(f"no pair is usable, so {output} was not written")
    write_pairs(output, rows)
    print(f"{len(rows):,} pairs written to {output}")


@corpus.command()
@_corpora
@options.output(required=True, metavar="DIR", help="For train.tsv, dev.tsv and test.tsv.")
@click.option("--ratios", metavar="A:B:C", show_default="98:1:1, or 6:2:2 under 10,000 pairs")
@options.seed(type=click.IntRange(0))
@options.aligned
@options.encoding
def split(
    corpora: Sequence[Path],
    output: Path,
    ratios: str | None,
    seed: int,
    aligned: bool,
    encoding: str | None,
) -> None:
    """Split pairs at random, so that no source sentence is in two parts."""
    from xinda.corpus.splitting import PARTS, parse_ratios, split_pairs

    paths, shares = (
        [output / f"{part}.tsv" for part in PARTS],
        parse_ratios(ratios) if ratios else None,
    )
    refuse_overwriting(corpora, paths)
    parts = split_pairs(list(_read(corpora, aligned, encoding)), shares, seed, lambda row: row[0])
    make_folder(output)
    for path, rows in zip(paths, parts, strict=True):
        write_pairs(path, rows)
        print(f"{len(rows):,} pairs written to {path}")


@corpus.command()
@_corpora
@options.output("plot", metavar="OUT.png", help="Draw lengths and coverage.")
@options.aligned
@options.encoding
@options.as_json
def stats(
    corpora: Sequence[Path], plot: Path | None, aligned: bool, encoding: str | None, as_json: bool
) -> None:
    """Count tokens, lengths and vocabulary."""
    from xinda.corpus.statistics import draw, measure

    if plot:
        require_extra("train", "a plot", ["matplotlib"])
    refuse_overwriting(corpora, filter(None, [plot]))
    sides = measure(_read(corpora, aligned, encoding))
    pairs, summaries = len(sides[0].lengths), {side.name: side.summary() for side in sides}
    if plot:
        write_bytes(plot, draw(sides))
    if as_json:
        print(json.dumps({"pairs": pairs, **summaries}, indent=2))
        return
    print(f"{f'{pairs:,} pairs':16}", *(f"{name:>20}" for name in summaries))
    for figure in summaries[sides[0].name]:
        print(
            f"{figure.replace('_', ' '):16}",
            *(f"{each[figure]:20,}" for each in summaries.values()),
        )


def _read(
    corpora: Sequence[Path], aligned: bool, encoding: str | None
) -> Iterator[tuple[str, str]]:
    pairs = chain.from_iterable(read_corpora(corpora, encoding, aligned))
    if (first := next(pairs, None)) is None:
        raise XindaError(f"{corpora[0]} has no pairs; each line must be english<TAB>chinese")
    return chain([first], pairs)


def _shorten(text: str) -> str:
    text = "".join(filter(str.isprintable, text[:200]))
    return text if len(text) <= 70 else f"{text[:69]}…"
