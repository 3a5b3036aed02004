"""Scores over a test set, from sacreBLEU."""

from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu.metrics import BLEU, CHRF  # type: ignore[attr-defined]

from xinda.glossary import Glossary
from xinda.quality.slot_checks import find_placed_terms
from xinda.text.protect import find_spans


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


def score(
    sources: Sequence[str],
    translations: Sequence[str],
    references: Sequence[str],
    glossary: Glossary,
) -> Scores:
    bleu, chrf = BLEU(tokenize="zh"), CHRF()
    placed = [
        term.placed
        for source, translation in zip(sources, translations, strict=True)
        for term in find_placed_terms(glossary.find_terms(source, find_spans(source)), translation)
    ]
    return Scores(
        bleu=bleu.corpus_score(translations, [references]).score,
        chrf=chrf.corpus_score(translations, [references]).score,
        term_rate=sum(placed) / len(placed) if placed else None,
        terms_matched=len(placed),
        terms_placed=sum(placed),
        segments=len(sources),
        signature=str(bleu.get_signature()),
        chrf_signature=str(chrf.get_signature()),
    )
