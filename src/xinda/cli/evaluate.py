"""`xinda evaluate`"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xinda.cli import options
from xinda.cli.progress import SegmentProgress
from xinda.errors import XindaError
from xinda.formats.files import read_lines
from xinda.formats.pairs import check_aligned
from xinda.glossary import Glossary
from xinda.text.segments import Segment
from xinda.translator import Translator, check_line, group_segments

if TYPE_CHECKING:
    from xinda.quality.scores import Scores


@click.command()
@click.argument("source", type=options.PATH)
@click.argument("reference", type=options.PATH)
@options.model
@click.option(
    "--hypothesis",
    type=options.PATH,
    metavar="FILE",
    help="A translation to score, in place of a model's.",
)
@click.option(
    "--against",
    type=options.PATH,
    metavar="FILE",
    help="Another translation, to test the difference from.",
)
@options.glossaries
@options.beam
@options.threads
@options.encoding
@options.as_json
def evaluate(
    source: Path,
    reference: Path,
    model: Path | None,
    hypothesis: Path | None,
    against: Path | None,
    glossaries: Sequence[Path],
    beam: int,
    threads: int | None,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Score a model, or a finished translation, against a reference.

    SOURCE has an English segment on each line, and REFERENCE its Chinese, line for line.
    """
    from xinda.quality.scores import compare, score

    if model and hypothesis:
        raise XindaError("give either -m or --hypothesis, not both")
    sources = list(read_lines(source, encoding))
    if not any(map(str.strip, sources)):
        raise XindaError(f"{source} is empty; give a file with a segment on each line")
    for number, line in enumerate(sources, 1):
        check_line(line, f"{source}, line {number}")
    references = _read_aligned(reference, source, len(sources), encoding)
    rival = _read_aligned(against, source, len(sources), encoding) if against else None
    glossary = Glossary(glossaries, encoding=encoding)
    if hypothesis:
        translations = _read_aligned(hypothesis, source, len(sources), encoding)
    else:
        translator = Translator(model, glossary=glossary, beam=beam, threads=threads)
        translations = []
        with SegmentProgress(prints=False) as progress:
            progress.begin(source.name, len(sources))
            for group in group_segments(map(Segment, sources)):
                translations += (result.text for result in translator.translate_segments(group))
                progress.advance(len(group))

    scores = score(sources, translations, references, glossary)
    facts = asdict(scores)
    if rival is not None:
        facts["against"] = asdict(rival_scores := score(sources, rival, references, glossary))
        facts["p_values"] = compare(translations, rival, references)
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    _print_scores(scores)
    if rival is not None:
        print(f"\nAgainst {against}:")
        _print_scores(rival_scores)
        print(
            "\nPaired bootstrap: p = {bleu:.3f} for BLEU, {chrf:.3f} for chrF".format(
                **facts["p_values"]
            )
        )


def _print_scores(scores: Scores) -> None:
    print(f"BLEU   {scores.bleu:5.1f} ± {scores.bleu_margin:.1f}   {scores.signature}")
    print(f"chrF   {scores.chrf:5.1f} ± {scores.chrf_margin:.1f}   {scores.chrf_signature}")
    if scores.term_rate is not None:
        counts = f"{scores.terms_placed:,} of {scores.terms_matched:,} placed"
        print(f"Terms  {100 * scores.term_rate:5.1f}%        {counts}")


def _read_aligned(path: Path, source: Path, count: int, encoding: str | None) -> list[str]:
    lines = list(read_lines(path, encoding))
    check_aligned(source, count, path, len(lines))
    return lines
