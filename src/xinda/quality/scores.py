"""Scores over a test set, from sacreBLEU."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from sacrebleu.metrics import BLEU, CHRF  # type: ignore[attr-defined]
from sacrebleu.significance import PairedTest, Result

from xinda.glossary import Glossary
from xinda.quality.slot_checks import find_placed_terms
from xinda.text.protect import find_spans

_RESAMPLES, _FEWEST_RESAMPLES = 1000, 40
_RESAMPLED_SEGMENTS = 5_000_000  # sacreBLEU holds them all in memory at once


@dataclass(frozen=True)
class Scores:
    bleu: float
    chrf: float
    term_rate: float | None  # the share of matched terms that are placed, if any matched
    terms_matched: int
    terms_placed: int
    segments: int
    signature: str
    chrf_signature: str
    bleu_margin: float  # half of the 95% confidence interval
    chrf_margin: float


def score(
    sources: Sequence[str],
    translations: Sequence[str],
    references: Sequence[str],
    glossary: Glossary,
) -> Scores:
    (bleu, signature), (chrf, chrf_signature) = _bootstrap([translations], references)
    placed = [
        term.placed
        for source, translation in zip(sources, translations, strict=True)
        for term in find_placed_terms(glossary.find_terms(source, find_spans(source)), translation)
    ]
    return Scores(
        bleu=bleu.score,
        chrf=chrf.score,
        term_rate=sum(placed) / len(placed) if placed else None,
        terms_matched=len(placed),
        terms_placed=sum(placed),
        segments=len(sources),
        signature=signature,
        chrf_signature=chrf_signature,
        bleu_margin=float(bleu.ci or 0),
        chrf_margin=float(chrf.ci or 0),
    )


def plain_bleu(translations: Sequence[str], references: Sequence[str]) -> float:
    return BLEU(tokenize="zh", force=True).corpus_score(translations, [references]).score


def compare(
    one: Sequence[str], other: Sequence[str], references: Sequence[str]
) -> dict[str, float]:
    """For each metric, the p-value of the two systems' difference, by paired bootstrap."""
    if list(one) == list(other):  # to which the bootstrap gives its least p-value
        return {"bleu": 1.0, "chrf": 1.0}
    (bleu, _), (chrf, _) = _bootstrap([one, other], references)
    return {"bleu": bleu.p_value or 1.0, "chrf": chrf.p_value or 1.0}


def _bootstrap(systems: list[Sequence[str]], references: Sequence[str]) -> list[tuple[Result, str]]:
    """The last system's BLEU and chrF, each with its signature."""
    metrics = {"bleu": BLEU(tokenize="zh"), "chrf": CHRF()}
    resamples = max(_FEWEST_RESAMPLES, min(_RESAMPLES, _RESAMPLED_SEGMENTS // len(references)))
    named = [(str(number), system) for number, system in enumerate(systems)]
    signatures, results = PairedTest(named, metrics, [references], "bs", resamples)()
    return [(cast(Result, results[name][-1]), str(signatures[name])) for name in signatures]
