"""What the loop, the export and the search need from a network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TypeVar, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

Layer = TypeVar("Layer", bound=nn.Module)


class Network(nn.Module, ABC):
    """An encoder and a decoder around one table of embeddings, which also scores the output.

    The *memory* is what the encoder leaves for the decoder, with a row for each sentence. The
    *state* is what one decoding step leaves for the next, with a row for each hypothesis.
    """

    def __init__(self, vocabulary_size: int, width: int) -> None:
        super().__init__()
        self.width = width
        # A batch touches few rows, so sparse gradients spare a pass over the whole table.
        self.embedding = nn.Embedding(vocabulary_size, width, sparse=True)
        self.output_bias = nn.Parameter(torch.zeros(vocabulary_size))
        nn.init.normal_(self.embedding.weight, std=width**-0.5)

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

    def score(
        self, outputs: Tensor, candidates: Tensor | None = None, offsets: Tensor | float = 0.0
    ) -> Tensor:
        """For each output vector, the logits of all ids, or of some with `offsets` added."""
        if candidates is None:
            return functional.linear(outputs, self.embedding.weight, self.output_bias)
        bias = self.output_bias[candidates] + offsets
        return functional.linear(outputs, self.embedding(candidates), bias)


def stack(layers: Iterable[Layer]) -> Sequence[Layer]:
    """An `nn.ModuleList` whose layers keep their type."""
    return cast(Sequence[Layer], nn.ModuleList(layers))
