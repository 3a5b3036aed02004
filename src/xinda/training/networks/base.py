"""What the loop, the export and the search need from a network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self, cast

import torch
from pydantic import BaseModel, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from xinda.engine.vocabularies import Vocabulary


class Sizes(NamedTuple):
    """How many ids a vocabulary has in all, and how many either side uses."""

    total: int
    source: int
    target: int

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Self:
        return cls(len(vocabulary), vocabulary.source_size, vocabulary.target_size)


class Shape(BaseModel, ABC, extra="forbid", frozen=True):
    """The settings of one kind of network."""

    architecture: str
    width: PositiveInt = 256
    encoder_layers: PositiveInt = 2
    decoder_layers: PositiveInt = 2

    @abstractmethod
    def build(self, sizes: Sizes) -> Network: ...

    @abstractmethod
    def defaults_for(self, pairs: int) -> dict[str, Any]:
        """The sizes that suit a corpus, to go with those that were given."""


def by_corpus(pairs: int, small: int, medium: int, large: int) -> int:
    return small if pairs < 20_000 else medium if pairs < 300_000 else large


class Network(nn.Module, ABC):
    """An encoder and a decoder around a table of embeddings, which also scores the output.

    The *memory* is what the encoder leaves for the decoder, with a row for each sentence. The
    *state* is what one decoding step leaves for the next, with a row for each hypothesis.
    """

    def __init__(self, sizes: Sizes, width: int, rows: int | None = None) -> None:
        super().__init__()
        self.sizes, self.width = sizes, width
        self.embedding = embeddings(rows or sizes.total, width)
        self.output_bias = nn.Parameter(torch.zeros(sizes.target))
        self.dropout = nn.Dropout(0)

    @property
    def size(self) -> int:
        return sum(part.numel() for part in self.parameters())

    @abstractmethod
    def encode(self, source: Tensor) -> list[Tensor]:
        """The memory of padded ids [sentence, token]."""

    @abstractmethod
    def forward(self, source: Tensor, previous: Tensor) -> Tensor:
        """Output vectors [sentence, token, width], each given the target's `previous` ids."""

    @abstractmethod
    def start(self, memory: list[Tensor]) -> list[Tensor]:
        """The state before the first step, with one hypothesis for each sentence."""

    @abstractmethod
    def step(
        self, previous: Tensor, position: Tensor, memory: list[Tensor], state: list[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        """Output vectors [sentence, hypothesis, width] for one more id each, and the new state."""

    def is_shared(self, number: int) -> bool:
        """Whether a part of the state has a row for each sentence, which its hypotheses share."""
        return False

    def blocks(self) -> list[nn.Module]:
        """The parts worth compiling: those with many small operations, and no loop over tokens."""
        return []

    def source_rows(self, ids: Tensor) -> tuple[nn.Embedding, Tensor]:
        """The table that embeds the source, and some ids' rows in it."""
        return self.embedding, ids

    def target_rows(self, ids: Tensor) -> tuple[nn.Embedding, Tensor]:
        return self.embedding, ids

    def source_for(self, outputs: Tensor) -> Tensor:
        """The source embeddings from which a new network most easily learns these outputs."""
        return outputs

    def embed(self, table: nn.Embedding, rows: Tensor) -> Tensor:
        vectors = table(rows)
        return self.dropout(vectors * vectors.shape[-1] ** 0.5)

    def score(
        self, outputs: Tensor, candidates: Tensor | None = None, offsets: Tensor | float = 0.0
    ) -> Tensor:
        """For each output vector, the logits of all ids, or of some with `offsets` added."""
        if candidates is None:
            table = self.embedding.weight[: self.sizes.target]
            return functional.linear(outputs, table, self.output_bias)
        bias = self.output_bias[candidates] + offsets
        return functional.linear(outputs, self.embedding(candidates), bias)


def embeddings(rows: int, width: int) -> nn.Embedding:
    # A batch touches few rows, so sparse gradients spare a pass over the whole table.
    table = nn.Embedding(rows, width, sparse=True)
    nn.init.normal_(table.weight, std=width**-0.5)
    return table


def linear(inputs: int, outputs: int, *, bias: bool = False, zero: bool = False) -> nn.Linear:
    """Output projections start at `zero`, so that each layer starts as the identity."""
    layer = nn.Linear(inputs, outputs, bias)
    if zero:
        nn.init.zeros_(layer.weight)
    return layer


def mixed_signs(width: int) -> nn.Parameter:
    """A gain for the output, or with tied embeddings a new network would echo the last token."""
    return nn.Parameter(torch.randn(width).sign())


def normalise(x: Tensor) -> Tensor:
    # Left to itself, the export makes a gain for every element, which is five times slower.
    gain = x.new_ones(x.shape[-1]) if torch.onnx.is_in_onnx_export() else None
    return functional.rms_norm(x, x.shape[-1:], gain, eps=1e-6)


def stack[Layer: nn.Module](layers: Iterable[Layer]) -> Sequence[Layer]:
    """An `nn.ModuleList` whose layers keep their type."""
    return cast(Sequence[Layer], nn.ModuleList(layers))
