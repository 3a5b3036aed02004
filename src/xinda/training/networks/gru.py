"""The GRU encoder-decoder (Cho et al. 2014). It has no attention: all that the decoder learns of
a sentence is the encoder's last state.
"""

from typing import ClassVar, Literal

import torch
from torch import Tensor

from xinda.training.networks.base import Sizes, linear, normalise
from xinda.training.networks.recurrent import Cell, Recurrent, RecurrentShape, State


class GRUShape(RecurrentShape, frozen=True):
    architecture: Literal["gru"] = "gru"
    output_layer: bool = True

    def build(self, sizes: Sizes) -> GRU:
        return GRU(sizes, self)


class GRUCell(Cell):
    OPERATOR, GATES, STATE_PARTS = "GRU", 3, 1
    ATTRIBUTES: ClassVar = {"linear_before_reset": 1}

    def advance(self, projected: Tensor, state: State) -> State:
        (hidden,) = state
        gates, news = projected.split(2 * self.width, 1)
        own_gates, own_news = self.hidden(hidden).split(2 * self.width, 1)
        update, reset = torch.sigmoid(gates + own_gates).chunk(2, 1)
        candidate = torch.tanh(news + reset * own_news)
        return (candidate + update * (hidden - candidate),)


class GRU(Recurrent):
    def __init__(self, sizes: Sizes, shape: GRUShape) -> None:
        super().__init__(sizes, shape, GRUCell)
        self.output = linear(shape.width, shape.width) if shape.output_layer else None

    def remember(self, encoded: Tensor, source: Tensor) -> list[Tensor]:
        return []

    def read_out(self, hidden: Tensor, remembered: list[Tensor]) -> Tensor:
        hidden = self.dropout(hidden)
        return normalise(self.output(hidden)) if self.output else hidden
