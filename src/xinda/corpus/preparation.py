"""From pairs to a vocabulary, examples and held-out parts."""

import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from xinda.corpus.cleaning import TOO_LONG, Cleaner, Row
from xinda.corpus.examples import Examples, as_people_type, build_examples, encode_pair
from xinda.corpus.marking import Pair, mark_terms
from xinda.corpus.splitting import split_pairs
from xinda.engine.folder import VOCABULARY
from xinda.engine.vocabularies import Vocabulary, read_vocabulary
from xinda.errors import XindaError
from xinda.formats.files import make_folder, write_bytes
from xinda.glossary import Glossary

_HELD_OUT = "held-out.json"
_GLOSSARY_SHARE = 0.7  # the other sentences teach the terms without their slots
_FEWEST_PAIRS_TO_VARY = 1000
DEV_SHARE, _DEV_PAIRS = 0.1, 500  # whichever is less is held out, where no ratios are given
_MAX_DEV_PAIRS = 1000

Numbered = list[tuple[int, Pair]]
"""Pairs, each with the number of its file."""


@dataclass(frozen=True)
class Corpus:
    vocabulary: Vocabulary
    examples: Examples
    dev: Sequence[Row] = ()
    test: Sequence[Row] = ()

    def save(self, folder: Path) -> None:
        make_folder(folder)
        self.examples.save(folder)
        held_out = json.dumps({"dev": self.dev, "test": self.test}, ensure_ascii=False, indent=1)
        write_bytes(folder / _HELD_OUT, held_out.encode())
        write_bytes(folder / VOCABULARY, self.vocabulary.serialized)

    @staticmethod
    def is_saved_in(folder: Path) -> bool:
        return (folder / VOCABULARY).exists()

    @classmethod
    def load(cls, folder: Path) -> Self:
        """A run of format 1 held nothing out."""
        held_out = json.loads(path.read_bytes()) if (path := folder / _HELD_OUT).exists() else {}
        vocabulary = read_vocabulary((folder / VOCABULARY).read_bytes())
        return cls(vocabulary, Examples.load(folder), **held_out)


@dataclass(frozen=True)
class Preparer:
    glossary: Glossary
    processes: int
    say: Callable[[str], None]

    def prepare(
        self,
        files: Iterable[Iterable[Row]],
        name: str,
        find_vocabulary: Callable[[Sequence[Pair]], Vocabulary],
        ratios: Sequence[float] | None = None,
        dev_share: float = DEV_SHARE,
        seed: int = 0,
    ) -> Corpus:
        self.say("Cleaning the corpus")
        numbered, left_out = self._clean(files)
        if not numbered:
            raise _nothing_usable(name, left_out)
        numbered, dev, test = _hold_out(numbered, ratios, dev_share, seed)
        self.say("Learning the vocabulary and mining phrases")
        vocabulary = find_vocabulary([pair for _, pair in numbered])
        count = len(numbered)
        examples = build_examples(self._varied(numbered), vocabulary)
        left_out[TOO_LONG] += count - len(examples or ())
        if examples is None:
            raise _nothing_usable(name, left_out)
        self.say(f"Training on {len(examples):,} pairs{_summarise(left_out)}")
        return Corpus(vocabulary, examples, dev, test)

    def prepare_dev(
        self, rows: Iterable[Row], file: Path | None, vocabulary: Vocabulary
    ) -> list[Pair]:
        """`file` is where the rows are from, unless they were held out."""
        cleaner = Cleaner()
        cleaned = list(cleaner.clean(rows))
        pairs = [pair for pair in cleaned if encode_pair(pair, vocabulary)]
        cleaner.left_out[TOO_LONG] += len(cleaned) - len(pairs)
        if file and not pairs:
            raise _nothing_usable(str(file), cleaner.left_out)
        if pairs := pairs[:: len(pairs) // (_MAX_DEV_PAIRS + 1) + 1]:
            kind = "pairs" if file else "held-out pairs"
            self.say(f"Validating on {len(pairs):,} {kind}{_summarise(cleaner.left_out)}")
        return pairs

    def _clean(self, files: Iterable[Iterable[Row]]) -> tuple[Numbered, Counter[str]]:
        """The cleaner ends here, and its record of every pair with it."""
        cleaner = Cleaner(self.processes)
        numbered = [(n, pair) for n, rows in enumerate(files) for pair in cleaner.clean(rows)]
        return numbered, cleaner.left_out

    def _varied(self, numbered: Numbered) -> Iterator[tuple[int, Pair]]:
        """This empties the list, so that the pairs are not held beside their ids."""
        rng = random.Random(0)
        has_terms, is_large = len(self.glossary) > 0, len(numbered) >= _FEWEST_PAIRS_TO_VARY
        numbered.reverse()
        while numbered:
            number, pair = numbered.pop()
            if has_terms and rng.random() < _GLOSSARY_SHARE:
                pair = mark_terms(pair, self.glossary)
            yield number, as_people_type(pair, rng) if is_large else pair


def name_corpus(paths: Sequence[Path]) -> str:
    return str(paths[0]) if len(paths) == 1 else "the corpus"


def _hold_out(
    numbered: Numbered, ratios: Sequence[float] | None, dev_share: float, seed: int
) -> tuple[Numbered, list[Row], list[Row]]:
    if not ratios:
        count = min(_DEV_PAIRS, int(dev_share * len(numbered)))
        ratios = (len(numbered) - count, count, 0)
    if not any(ratios[1:]):
        return numbered, [], []
    kept, *held_out = split_pairs(numbered, ratios, seed, lambda each: each[1].english)
    dev, test = ([pair.unmasked() for _, pair in part] for part in held_out)
    return kept, dev, test


def _summarise(left_out: Counter[str]) -> str:
    counts = ", ".join(f"{count:,} {reason}" for reason, count in (+left_out).most_common())
    return f" (left out: {counts})" if counts else ""


def _nothing_usable(name: str, left_out: Counter[str]) -> XindaError:
    return XindaError(
        f"{name} has no usable pairs{_summarise(left_out)}; each line must be english<TAB>chinese"
    )
