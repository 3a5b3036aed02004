"""Measure a network on held-out pairs while it trains."""

from collections.abc import Sequence
from typing import NamedTuple

from xinda.corpus.examples import encode_pair
from xinda.corpus.marking import Pair
from xinda.engine.model import Model
from xinda.lines import draft_lines
from xinda.quality.scores import plain_bleu
from xinda.training.batches import group_by_length
from xinda.training.trainer import Trainer

_MAX_TRANSLATED = 300
_SAMPLES = 2


class Validation(NamedTuple):
    loss: float
    bleu: float  # of a greedy search
    samples: list[tuple[str, str]]


class Validator:
    def __init__(self, pairs: Sequence[Pair], trainer: Trainer, model: Model) -> None:
        """`model` runs the trainer's network."""
        encoded = (encode_pair(pair, model.vocabulary) for pair in pairs)
        self._batches = group_by_length(list(filter(None, encoded)), 1000)
        self._rows = [pair.unmasked() for pair in pairs[:: -(-len(pairs) // _MAX_TRANSLATED)]]
        self._trainer, self._model = trainer, model

    def validate(self) -> Validation:
        loss = self._trainer.validate(self._batches)
        sources, references = zip(*self._rows, strict=True)
        with self._trainer.uncompiled():
            texts = [line.finish().text for line in draft_lines(self._model, sources)]
        samples = list(zip(sources, texts, strict=True))[:_SAMPLES]
        return Validation(loss, plain_bleu(texts, references), samples)
