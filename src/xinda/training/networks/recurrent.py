"""What the GRU and the LSTM share: stacks of cells, in an encoder that starts a decoder."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import torch
from pydantic import PositiveInt, model_validator
from torch import Tensor, nn

from xinda.engine import markers
from xinda.training.networks.base import Network, Shape, Sizes, by_corpus, embeddings, stack

State = tuple[Tensor, ...]
"""A cell's hidden vector, which is also its output, and whatever else it remembers."""


class RecurrentShape(Shape, frozen=True):
    bidirectional: bool = True
    # With these, each side has a table of its own, and the output has a third.
    source_embedding: PositiveInt | None = None
    target_embedding: PositiveInt | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.source_embedding is None) != (self.target_embedding is None):
            raise ValueError("give both source_embedding and target_embedding, or neither")
        if self.bidirectional and self.width % 2:
            raise ValueError(f"width {self.width} must be even, to be shared by two directions")
        return self

    def defaults_for(self, pairs: int) -> dict[str, Any]:
        layers = by_corpus(pairs, 1, 1, 2)
        return {
            "width": by_corpus(pairs, 192, 256, 320),
            "encoder_layers": layers,
            "decoder_layers": layers,
        }


class Cell(nn.Module, ABC):
    """Its gates stand in the order of the ONNX operator that reads a whole sentence with it."""

    OPERATOR: ClassVar[str]
    ATTRIBUTES: ClassVar[dict[str, int]] = {}
    GATES: ClassVar[int]
    STATE_PARTS: ClassVar[int]

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.inputs = nn.Linear(inputs, self.GATES * width)
        self.hidden = nn.Linear(width, self.GATES * width)

    @abstractmethod
    def advance(self, projected: Tensor, state: State) -> State:
        """The next state, given one token's vector through `inputs`."""

    def forward(
        self, x: Tensor, state: State, is_token: Tensor | None = None
    ) -> tuple[Tensor, State]:
        """Read [sentence, token, width]. The state passes over padding unchanged."""
        outputs = []
        for position, projected in enumerate(self.inputs(x).unbind(1)):
            following = self.advance(projected, state)
            if is_token is not None and not (mask := is_token[:, position, None]).all():
                following = tuple(
                    map(torch.where, [mask] * len(state), following, state, strict=True)
                )
            state = following
            outputs.append(state[0])
        return torch.stack(outputs, 1), state


class Reader(nn.Module):
    """An encoder layer: one cell that reads forwards, and perhaps one that reads backwards."""

    def __init__(self, cell: type[Cell], inputs: int, shape: RecurrentShape) -> None:
        super().__init__()
        directions = 1 + shape.bidirectional
        self.cells = stack(cell(inputs, shape.width // directions) for _ in range(directions))

    def forward(self, x: Tensor, is_token: Tensor) -> tuple[Tensor, State]:
        """The output at each token, and the state after the last."""
        outputs, states = [], []
        for backwards, cell in enumerate(self.cells):
            flipped = [1] * backwards
            empty = (x.new_zeros(len(x), cell.width),) * cell.STATE_PARTS
            read, state = cell(x.flip(flipped), empty, is_token.flip(flipped))
            outputs.append(read.flip(flipped))
            states.append(state)
        return torch.cat(outputs, 2), tuple(
            torch.cat(part, 1) for part in zip(*states, strict=True)
        )


class Recurrent(Network, ABC):
    """Its memory is the decoder's first state, and then what `remember` keeps of the source."""

    def __init__(self, sizes: Sizes, shape: RecurrentShape, cell: type[Cell]) -> None:
        is_tied, width = shape.source_embedding is None, shape.width
        super().__init__(sizes, width, None if is_tied else sizes.target)
        source, target = shape.source_embedding or width, shape.target_embedding or width
        self.source_embedding = None if is_tied else embeddings(sizes.source, source)
        self.target_embedding = None if is_tied else embeddings(sizes.target, target)
        self.encoder = stack(
            Reader(cell, width if n else source, shape) for n in range(shape.encoder_layers)
        )
        self.decoder = stack(
            cell(width if n else target, width) for n in range(shape.decoder_layers)
        )
        self._parts, self._state_size = cell.STATE_PARTS, cell.STATE_PARTS * len(self.decoder)

    @abstractmethod
    def remember(self, encoded: Tensor, source: Tensor) -> list[Tensor]: ...

    @abstractmethod
    def read_out(self, hidden: Tensor, remembered: list[Tensor]) -> Tensor:
        """Output vectors from the decoder's top layer, both [sentence, any, width]."""

    def source_rows(self, ids: Tensor) -> tuple[nn.Embedding, Tensor]:
        if self.source_embedding is None:
            return self.embedding, ids
        if chinese := self.sizes.total - self.sizes.source:  # which stand before the English
            is_marker = ids < markers.FIRST_TEXT_ID
            english = torch.where(ids < self.sizes.target, markers.UNKNOWN, ids - chinese)
            ids = torch.where(is_marker, ids, english)
        return self.source_embedding, ids

    def target_rows(self, ids: Tensor) -> tuple[nn.Embedding, Tensor]:
        return self.target_embedding or self.embedding, ids

    def encode(self, source: Tensor) -> list[Tensor]:
        x, states = self.embed(*self.source_rows(source)), list[State]()
        for layer in self.encoder:
            x, state = layer(self.dropout(x) if states else x, source != markers.PAD)
            states.append(state)
        # Each decoder layer starts from the encoder layer that is as far from the top.
        states = [states[max(-len(states), n)] for n in range(-len(self.decoder), 0)]
        return [*(part for state in states for part in state), *self.remember(x, source)]

    def start(self, memory: list[Tensor]) -> list[Tensor]:
        return [part.clone() for part in memory[: self._state_size]]

    def forward(self, source: Tensor, previous: Tensor) -> Tensor:
        memory = self.encode(source)
        hidden, _ = self._decode(previous, memory)
        return self.read_out(hidden, memory[self._state_size :])

    def step(
        self, previous: Tensor, position: Tensor, memory: list[Tensor], state: list[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        hidden, state = self._decode(previous.flatten()[:, None], state)
        hidden = hidden.view(*previous.shape, self.width)
        return self.read_out(hidden, memory[self._state_size :]), state

    def _decode(self, previous: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        x, following = self.embed(*self.target_rows(previous)), list[Tensor]()
        for number, cell in enumerate(self.decoder):
            own = tuple(state[number * self._parts :][: self._parts])
            x, own = cell(self.dropout(x) if number else x, own)
            following += own
        return x, following
