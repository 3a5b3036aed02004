"""From pair files to a vocabulary and examples."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from xinda.corpus.cleaning import TOO_LONG, Cleaner
from xinda.corpus.examples import Examples, as_people_type, build_examples, encode_pair
from xinda.corpus.marking import Pair, mark_terms
from xinda.corpus.subwords import default_vocabulary_size, learn_vocabulary
from xinda.engine.vocabulary import Vocabulary
from xinda.errors import XindaError
from xinda.formats.pairs import read_pairs
from xinda.glossary import Glossary

_GLOSSARY_SHARE = 0.7  # the other sentences teach the terms without their slots
_FEWEST_PAIRS_TO_VARY = 1000


@dataclass(frozen=True)
class Preparer:
    glossary: Glossary
    encoding: str | None
    processes: int
    say: Callable[[str], None]

    def prepare(
        self, corpora: Sequence[Path], vocabulary: Vocabulary | int | None
    ) -> tuple[Vocabulary, Examples]:
        """`vocabulary` is one to keep, or the size of one to learn."""
        self.say("Cleaning the corpus")
        cleaner = Cleaner(self.processes)
        numbered = [
            (number, pair)
            for number, path in enumerate(corpora)
            for pair in cleaner.clean(read_pairs(path, self.encoding))
        ]
        name = str(corpora[0]) if len(corpora) == 1 else "the corpus"
        if not numbered:
            raise _nothing_usable(name, cleaner.left_out)
        if not isinstance(vocabulary, Vocabulary):
            self.say("Learning the vocabulary")
            size = vocabulary or default_vocabulary_size(len(numbered))
            vocabulary = learn_vocabulary([pair for _, pair in numbered], size, self.processes)
        self.say("Mining phrases")
        examples = build_examples(self._varied(numbered), vocabulary)
        cleaner.left_out[TOO_LONG] += len(numbered) - len(examples or ())
        if examples is None:
            raise _nothing_usable(name, cleaner.left_out)
        self.say(f"Training on {len(examples):,} pairs{_summarise(cleaner.left_out)}")
        return vocabulary, examples

    def prepare_dev(self, path: Path, vocabulary: Vocabulary) -> list[tuple[list[int], list[int]]]:
        cleaner = Cleaner()
        encoded = [
            encode_pair(pair, vocabulary) for pair in cleaner.clean(read_pairs(path, self.encoding))
        ]
        pairs = [pair for pair in encoded if pair]
        cleaner.left_out[TOO_LONG] += len(encoded) - len(pairs)
        if not pairs:
            raise _nothing_usable(str(path), cleaner.left_out)
        self.say(f"Validating on {len(pairs):,} pairs{_summarise(cleaner.left_out)}")
        return pairs

    def _varied(self, numbered: list[tuple[int, Pair]]) -> Iterator[tuple[int, Pair]]:
        rng = random.Random(0)
        has_terms = len(self.glossary) > 0
        for number, pair in numbered:
            if has_terms and rng.random() < _GLOSSARY_SHARE:
                pair = mark_terms(pair, self.glossary)
            yield (
                number,
                as_people_type(pair, rng) if len(numbered) >= _FEWEST_PAIRS_TO_VARY else pair,
            )


def _summarise(left_out: Counter[str]) -> str:
    counts = ", ".join(f"{count:,} {reason}" for reason, count in (+left_out).most_common())
    return f" (left out: {counts})" if counts else ""


def _nothing_usable(name: str, left_out: Counter[str]) -> XindaError:
    return XindaError(
        f"{name} has no usable pairs{_summarise(left_out)}; each line must be english<TAB>chinese"
    )
