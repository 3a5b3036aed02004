"""Propose glossary entries: terms from English text, and their translations from a corpus."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xinda.corpus.examples import Examples
from xinda.engine.vocabularies import Vocabulary
from xinda.glossary.forms import fold
from xinda.text.english import COMMON_WORDS, FUNCTION_WORDS, singulars
from xinda.text.segments import Segment
from xinda.text.spans import mask
from xinda.text.typography import space_scripts

_TOKEN = re.compile(r"[A-Za-z]+(?:['’-][A-Za-z]+)*|\S")
_DETERMINERS = frozenset("a an the each every any another your its their our no".split())
_MAX_WORDS = 3
_LEAST_AGREEMENT = 0.5  # the share of a term's translations that its commonest must have


class Proposal(NamedTuple):
    source: str
    target: str
    occurrences: int


def find_candidates(segments: Iterable[Segment], general: Vocabulary) -> list[Proposal]:
    """Noun phrases, best first: frequent here, and rare in the `general` vocabulary's text.

    With no tagger, a noun phrase is what stands between a determiner and the next small word.
    """
    runs: Counter[tuple[bool, tuple[str, ...]]] = Counter()
    for segment in segments:
        runs.update(_runs_of(mask(segment.text, segment.find_spans())[0]))
    words = {word.lower() for _, run in runs for word in run}
    as_phrase: Counter[str] = Counter()
    anywhere: Counter[str] = Counter()
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for (follows_determiner, run), count in runs.items():
        for phrase in _phrases_in(run):
            anywhere[fold(_singular(phrase, words))] += count
        if follows_determiner and len(run) <= _MAX_WORDS and _may_be_term(run):
            phrase = _singular(" ".join(run), words)
            as_phrase[fold(phrase)] += count
            spellings[fold(phrase)][phrase] += count

    as_head: Counter[str] = Counter()
    for phrase, count in as_phrase.items():
        as_head[phrase.rpartition(" ")[2]] += count

    def score(phrase: str) -> float:
        first, *others = spellings[phrase].most_common(1)[0][0].split()
        head = phrase.rpartition(" ")[2]
        # A subword's id grows as it gets rarer.
        rarity = min(4, math.log1p(sum(general.encode_english(phrase)) / 1000))
        # "Returns" ends few noun phrases, and "Linux cluster" needs no entry beside "cluster".
        is_noun = min(1, 4 * as_head[head] / max(1, anywhere[head]))
        is_name_and_word = first[0].isupper() and others and others[-1].islower()
        return as_phrase[phrase] ** 0.6 * rarity**2.5 * is_noun * (0.3 if is_name_and_word else 1)

    repeated = [phrase for phrase in as_phrase if anywhere[phrase] > 1]
    return [
        Proposal(spellings[phrase].most_common(1)[0][0], "", anywhere[phrase])
        for phrase in sorted(repeated, key=score, reverse=True)
    ]


def _runs_of(masked: str) -> Iterator[tuple[bool, tuple[str, ...]]]:
    """Each run of content words, and whether a determiner stands before it."""
    run: list[str] = []
    before = ""
    for token in (*_TOKEN.findall(masked), "."):
        if token[0].isascii() and token[0].isalpha() and token.lower() not in FUNCTION_WORDS:
            run.append(token)
            continue
        if run:
            yield before in _DETERMINERS and not token.isdigit() and token.isascii(), tuple(run)
        run, before = [], token.lower()


def _phrases_in(run: tuple[str, ...]) -> Iterator[str]:
    for start in range(len(run)):
        for end in range(start + 1, min(start + _MAX_WORDS, len(run)) + 1):
            yield " ".join(run[start:end])


def _may_be_term(run: tuple[str, ...]) -> bool:
    first, last = run[0].lower(), run[-1].lower()
    is_vague = first in COMMON_WORDS or first.endswith("ly") or last in COMMON_WORDS
    return (
        not is_vague
        and len(last) > 1
        and not last.endswith(("ed", "ly"))
        and not re.search("['’]", "".join(run))
    )


def _singular(phrase: str, words: set[str]) -> str:
    head, space, last = phrase.rpartition(" ")
    singular = next((word for word in singulars(last.lower()) if word in words), None)
    if not singular or last.isupper() or len(singular) < 3:
        return phrase
    return (
        head
        + space
        + "".join(
            old if old.lower() == new else new for old, new in zip(last, singular, strict=False)
        )
    )


def translate_candidates(
    candidates: Iterable[Proposal], examples: Examples, vocabulary: Vocabulary
) -> Iterator[Proposal]:
    """Give each candidate the translation that the corpus agrees on, if it has one."""
    renderings: dict[str, Counter[str]] = defaultdict(Counter)
    texts = vocabulary.texts
    for number in range(len(examples)):
        source, target = (
            [texts[n] for n in side[number].tolist()]
            for side in (examples.sources, examples.targets)
        )
        for start, end, target_start, target_end in examples.phrases[number].tolist():
            english = "".join(source[start:end]).strip().lower()
            renderings[english]["".join(target[target_start:target_end]).strip()] += 1
    for candidate in candidates:
        key = candidate.source.lower()
        found = renderings[key] + renderings[f"{key}s"]
        if found and (best := found.most_common(1)[0])[1] >= max(
            2, _LEAST_AGREEMENT * found.total()
        ):
            yield candidate._replace(target=space_scripts(best[0]))
