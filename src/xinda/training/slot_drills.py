"""Turn a pair's mined phrases into slots, so that any corpus teaches a model to place them."""

import random
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xinda.engine import markers
from xinda.engine.slots import MAX_POSITIONS, annotate_term

Ids = list[int]

# How often a phrase becomes each kind of slot. Corpora have no terms, and many have no markup.
_DRILLS = {
    "term": 74,
    "kept term": 4,  # an entry whose target is its source
    "odd term": 6,  # a target that the model would never choose
    "pair": 6,
    "term in a pair": 3,
    "name": 3,
    "placeholder": 2,
    "markup": 2,
}
_PHRASES_MARKED = (1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8)
_SHUFFLED_SHARE = 0.4
_NUMBERED_KINDS = (markers.TERMS, markers.LONES, markers.OPENINGS)


def add_slots(
    source: Ids, target: Ids, phrases: list[list[int]], rng: random.Random
) -> tuple[Ids, Ids]:
    """Mark a few of a pair's phrases. They are ranges, as `mine_phrases` gives them."""
    chosen = sorted(_choose_disjoint(phrases, rng))
    terms, lones, openings = ([n for n in kind if n not in source] for kind in _NUMBERED_KINDS)
    driller = _Driller(terms, lones, openings, rng)
    if min(map(len, (terms, lones, openings))) < len(chosen):
        return source, target
    in_source, in_target = [], []
    for start, end, target_start, target_end in chosen:
        english, chinese = driller.drill(source[start:end], target[target_start:target_end], target)
        in_source.append((start, end, english))
        in_target.append((target_start, target_end, chinese))
    marked = _splice(source, in_source), _splice(target, in_target)
    return marked if max(map(len, marked)) <= MAX_POSITIONS else (source, target)


def _choose_disjoint(phrases: list[list[int]], rng: random.Random) -> list[list[int]]:
    wanted = rng.choice(_PHRASES_MARKED)
    chosen: list[list[int]] = []
    for phrase in rng.sample(phrases, len(phrases)):
        if len(chosen) < wanted and all(_are_apart(phrase, other) for other in chosen):
            chosen.append(phrase)
    return chosen


def _are_apart(one: list[int], other: list[int]) -> bool:
    return all(one[side + 1] <= other[side] or other[side + 1] <= one[side] for side in (0, 2))


@dataclass
class _Driller:
    """Hands out the markers that a sentence has not used."""

    terms: Ids
    lones: Ids
    openings: Ids
    rng: random.Random

    def drill(self, english: Ids, chinese: Ids, sentence: Ids) -> tuple[Ids, Ids]:
        (kind,) = self.rng.choices(list(_DRILLS), list(_DRILLS.values()))
        if "term" in kind:
            if kind == "kept term":
                chinese = english
            elif kind == "odd term":
                highest = max(markers.FIRST_TEXT_ID, *sentence)
                chinese = [self.rng.randint(markers.FIRST_TEXT_ID, highest) for _ in chinese]
            marker = self.terms.pop(0)
            english, chinese = annotate_term(marker, english, chinese), [marker]
        if "pair" in kind:
            opening = self.openings.pop(0)
            closing = markers.closing_of(opening)
            return [opening, *english, closing], [opening, *chinese, closing]
        if "term" in kind:
            return english, chinese
        marker = self.lones.pop(0)
        if kind == "markup":
            return [marker, markers.IS_MARKUP, *english], [marker, *chinese]
        return [marker, markers.IS_NAME if kind == "name" else markers.IS_PLACEHOLDER], [marker]


def _splice(ids: Ids, replacements: list[tuple[int, int, Ids]]) -> Ids:
    ids = ids.copy()
    for start, end, replacement in sorted(replacements, reverse=True):
        ids[start:end] = replacement
    return ids


def shuffle_markers(
    source: NDArray[np.int64], target: NDArray[np.int64], rng: random.Random
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Renumber the markers of some batches, so that the high numbers are learnt too."""
    if rng.random() >= _SHUFFLED_SHARE:
        return source, target
    renumbered = np.arange(max(int(source.max()), int(target.max()), markers.FIRST_TEXT_ID) + 1)
    for kind in _NUMBERED_KINDS:
        renumbered[kind] = rng.sample(kind, len(kind))
    renumbered[markers.CLOSINGS] = [markers.closing_of(n) for n in renumbered[markers.OPENINGS]]
    return renumbered[source], renumbered[target]
