"""Clean pairs as the arrays that training reads."""

import random
import re
import string
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from xinda.corpus.alignment import align
from xinda.corpus.marking import Pair
from xinda.corpus.phrases import mine_phrases
from xinda.corpus.ragged import Integers, Ragged, load_array, save_array
from xinda.engine.slots import encode_source, encode_target
from xinda.engine.vocabularies import Vocabulary
from xinda.text.spans import Kind

_RAGGED = ("sources", "targets", "phrases")
_FLAT = ("files", "ranks", "translations")


@dataclass(frozen=True)
class Examples:
    sources: Ragged
    targets: Ragged
    phrases: Ragged  # see `mine_phrases`
    files: Integers  # the number of the file that each pair is from
    ranks: Integers  # the percentage of its file's pairs whose sides agree less well
    translations: Integers  # see `Alignment`

    def __len__(self) -> int:
        return len(self.sources)

    @cached_property
    def target_counts(self) -> Integers:
        """How often each id occurs in the targets."""
        return np.bincount(self.targets.values, minlength=len(self.translations))

    def save(self, folder: Path) -> None:
        for name in _RAGGED:
            getattr(self, name).save(folder, name)
        for name in _FLAT:
            save_array(folder, name, getattr(self, name))

    @classmethod
    def load(cls, folder: Path) -> Self:
        sources, targets, phrases = (Ragged.load(folder, name) for name in _RAGGED)
        return cls(sources, targets, phrases, *(load_array(folder, name) for name in _FLAT))


def encode_pair(pair: Pair, vocabulary: Vocabulary) -> tuple[list[int], list[int]] | None:
    """Both sides' ids. None means that the pair is too long, or its slots do not correspond."""
    source = encode_source(pair.english, pair.spans, vocabulary)
    target = source and encode_target(pair.chinese, source, vocabulary)
    return (source.ids, target) if source and target else None


def build_examples(pairs: Iterable[tuple[int, Pair]], vocabulary: Vocabulary) -> Examples | None:
    """Encode, align and mine pairs, each given with its file's number. None if none is usable."""
    ids = array("i"), array("i")
    lengths = array("i"), array("i")
    numbers = array("i")
    for number, pair in pairs:
        if encoded := encode_pair(pair, vocabulary):
            numbers.append(number)
            for side, tokens in enumerate(encoded):
                ids[side].extend(tokens)
                lengths[side].append(len(tokens))
    if not numbers:
        return None
    sources, targets = map(Ragged.from_lengths, ids, lengths, strict=True)
    alignment = align(sources, targets, len(vocabulary))
    phrases = mine_phrases(sources, targets, alignment.links, vocabulary)
    files = np.asarray(numbers)
    ranks = np.zeros(len(files), np.uint8)
    for number in np.unique(files):
        members = np.flatnonzero(files == number)
        worst_first = members[np.argsort(alignment.agreement[members], kind="stable")]
        ranks[worst_first] = np.arange(1, len(members) + 1) * 99 // len(members)
    return Examples(sources, targets, phrases, files, ranks, alignment.translations)


def as_people_type(pair: Pair, rng: random.Random) -> Pair:
    """Now and then, drop a pair's final mark or its capitals, or make a heading of it."""
    english, chinese, roll = pair.english, pair.chinese, rng.random()
    has_terms = any(span.kind is Kind.TERM for span in pair.spans.values())
    if roll > 0.06 or has_terms or len(english) > 120:
        return pair
    if roll > 0.01 and english.endswith((".", "?")) and chinese.endswith(("。", "？")):
        english, chinese = english.rstrip(".?"), chinese.rstrip("。？")
    if not re.search("[A-Za-z]", chinese):  # which would have to change its case too
        if roll < 0.03:
            english = english.lower()
        elif roll < 0.04:
            english = string.capwords(english)
    return Pair(english, chinese, pair.spans)
