"""The gated convolutional encoder-decoder (Gehring et al. 2017), with attention in every layer.

Where the paper scales its sums to keep their variance, this normalises each layer's input.
"""

from typing import Any, Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from xinda.engine import markers
from xinda.training.networks.attention import Glance, learnt_positions, padding_of
from xinda.training.networks.base import (
    Network,
    Shape,
    Sizes,
    by_corpus,
    linear,
    mixed_signs,
    normalise,
    stack,
)


class ConvShape(Shape, frozen=True):
    architecture: Literal["conv"] = "conv"
    kernel: PositiveInt = 3

    def defaults_for(self, pairs: int) -> dict[str, Any]:
        return {
            "width": by_corpus(pairs, 128, 160, 256),
            "encoder_layers": by_corpus(pairs, 4, 4, 5),
            "decoder_layers": 3,
        }

    def build(self, sizes: Sizes) -> Conv:
        return Conv(sizes, self)


class Conv(Network):
    def __init__(self, sizes: Sizes, shape: ConvShape) -> None:
        super().__init__(sizes, shape.width)
        self.reach = shape.kernel - 1
        self.source_positions = learnt_positions(shape.width)
        self.target_positions = learnt_positions(shape.width)
        self.encoder = stack(GatedConvolution(shape) for _ in range(shape.encoder_layers))
        self.decoder = stack(DecoderLayer(shape) for _ in range(shape.decoder_layers))
        self.output_gain = mixed_signs(shape.width)

    def encode(self, source: Tensor) -> list[Tensor]:
        positions = torch.arange(source.shape[1], device=source.device)
        x = embedded = self.embed(self.embedding, source) + self.source_positions(positions)
        is_token = (source != markers.PAD)[..., None]
        centred = (0, 0, self.reach // 2, self.reach - self.reach // 2)
        for layer in self.encoder:
            x = x + self.dropout(layer(functional.pad(normalise(x) * is_token, centred)))
        keys = normalise(x)
        return [padding_of(source), keys[:, None], (keys + embedded)[:, None]]

    def forward(self, source: Tensor, previous: Tensor) -> Tensor:
        memory = self.encode(source)
        positions = torch.arange(previous.shape[1], device=previous.device)
        x = self.embed(self.embedding, previous) + self.target_positions(positions)
        for layer, past in zip(self.decoder, self.start(memory), strict=True):
            x = layer(x, layer.convolution(torch.cat([past, normalise(x)], 1)), memory)
        return normalise(x) * self.output_gain

    def start(self, memory: list[Tensor]) -> list[Tensor]:
        """Each layer remembers the last inputs that its kernel still covers."""
        rows = memory[0].shape[0]
        return [memory[0].new_zeros(rows, self.reach, self.width) for _ in self.decoder]

    def step(
        self, previous: Tensor, position: Tensor, memory: list[Tensor], state: list[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        x = self.embed(self.embedding, previous) + self.target_positions(position)
        following = []
        for layer, past in zip(self.decoder, state, strict=True):
            window = torch.cat([past, normalise(x).flatten(0, 1)[:, None]], 1)
            x = layer(x, layer.convolution(window).view_as(x), memory)
            following.append(window[:, 1:])
        return normalise(x) * self.output_gain, following


class GatedConvolution(nn.Module):
    """A convolution is one linear layer over each window of tokens, and so runs in int8 too."""

    def __init__(self, shape: ConvShape) -> None:
        super().__init__()
        self.kernel = shape.kernel
        self.filters = linear(shape.kernel * shape.width, 2 * shape.width, bias=True)

    def forward(self, padded: Tensor) -> Tensor:
        shifts = [padded[:, n : n + 1 - self.kernel or None] for n in range(self.kernel)]
        return functional.glu(self.filters(torch.cat(shifts, 2)))


class DecoderLayer(nn.Module):
    def __init__(self, shape: ConvShape) -> None:
        super().__init__()
        self.convolution = GatedConvolution(shape)
        self.query = linear(shape.width, shape.width)
        self.glance = Glance()
        self.output = linear(shape.width, shape.width, zero=True)
        self.dropout = nn.Dropout(0)

    def forward(self, x: Tensor, convolved: Tensor, memory: list[Tensor]) -> Tensor:
        padding, keys, values = memory
        x = x + self.dropout(convolved)
        context = self.glance(self.query(normalise(x))[:, None], keys, values, padding)
        return x + self.dropout(self.output(context))
