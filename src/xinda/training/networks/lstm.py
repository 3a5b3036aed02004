"""The LSTM encoder-decoder with global dot-product attention (Luong, Pham and Manning 2015)."""

from typing import Literal

import torch
from torch import Tensor

from xinda.training.networks.attention import Glance, padding_of
from xinda.training.networks.base import Sizes, linear, normalise
from xinda.training.networks.recurrent import Cell, Recurrent, RecurrentShape, State


class LSTMShape(RecurrentShape, frozen=True):
    architecture: Literal["lstm"] = "lstm"
    output_norm: bool = True

    def build(self, sizes: Sizes) -> LSTM:
        return LSTM(sizes, self)


class LSTMCell(Cell):
    OPERATOR, GATES, STATE_PARTS = "LSTM", 4, 2

    def advance(self, projected: Tensor, state: State) -> State:
        hidden, cell = state
        gates, news = (projected + self.hidden(hidden)).split(3 * self.width, 1)
        admit, emit, forget = torch.sigmoid(gates).chunk(3, 1)
        cell = forget * cell + admit * torch.tanh(news)
        return emit * torch.tanh(cell), cell


class LSTM(Recurrent):
    def __init__(self, sizes: Sizes, shape: LSTMShape) -> None:
        super().__init__(sizes, shape, LSTMCell)
        self.glance = Glance()
        self.join = linear(2 * shape.width, shape.width)
        self._has_output_norm = shape.output_norm

    def remember(self, encoded: Tensor, source: Tensor) -> list[Tensor]:
        return [padding_of(source), encoded[:, None]]

    def read_out(self, hidden: Tensor, remembered: list[Tensor]) -> Tensor:
        padding, encoded = remembered
        queries = hidden[:, None] * self.width**0.5  # the paper does not scale its scores
        context = self.glance(queries, encoded, encoded, padding)
        joined = torch.tanh(self.join(self.dropout(torch.cat([context, hidden], 2))))
        return normalise(joined) if self._has_output_norm else joined
