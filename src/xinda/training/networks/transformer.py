"""The Transformer (Vaswani et al. 2017), with pre-norm and rotary positions (Su et al. 2021).

Its decoder mixes over time by self-attention, or by the far cheaper SSRU (Kim et al. 2019).
"""

from typing import Literal, Self

import torch
from pydantic import BaseModel, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn import functional

from xinda.engine import markers
from xinda.engine.slots import MAX_POSITIONS
from xinda.training.networks.base import Network, stack


class TransformerShape(BaseModel, extra="forbid", frozen=True):
    architecture: Literal["transformer"] = "transformer"
    width: PositiveInt = 256
    feed_forward: PositiveInt = 1024
    heads: PositiveInt = 4
    encoder_layers: PositiveInt = 4
    decoder_layers: PositiveInt = 2
    decoder: Literal["ssru", "attention"] = "ssru"

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(f"width {self.width} must be a multiple of twice {self.heads} heads")
        return self


class Transformer(Network):
    def __init__(self, vocabulary_size: int, shape: TransformerShape, dropout: float = 0.0) -> None:
        super().__init__(vocabulary_size, shape.width)
        # Rotary positions are relative. These let the decoder track its place in the source.
        self.source_positions = nn.Embedding(MAX_POSITIONS, shape.width)
        self.target_positions = nn.Embedding(MAX_POSITIONS, shape.width)
        nn.init.zeros_(self.source_positions.weight)
        nn.init.zeros_(self.target_positions.weight)
        self.encoder = stack(EncoderLayer(shape, dropout) for _ in range(shape.encoder_layers))
        self.decoder = stack(DecoderLayer(shape, dropout) for _ in range(shape.decoder_layers))
        self.rotary = Rotary(shape.width // shape.heads)
        # Mixed signs, or with tied embeddings an untrained network would echo the previous token.
        self.output_gain = nn.Parameter(torch.randn(shape.width).sign())
        self.dropout = nn.Dropout(dropout)

    def encode(self, source: Tensor) -> list[Tensor]:
        positions = torch.arange(source.shape[1], device=source.device)
        x = self._embed(source) + self.source_positions(positions)
        padding = torch.where(source == markers.PAD, -1e4, 0.0)[:, None, None, :]
        turns = self.rotary(positions)
        for layer in self.encoder:
            x = layer(x, turns, padding)
        x = normalise(x)
        return [padding, *(part for layer in self.decoder for part in layer.source.project(x))]

    def forward(self, source: Tensor, previous: Tensor) -> Tensor:
        padding, *memory = self.encode(source)
        positions = torch.arange(previous.shape[1], device=previous.device)
        x = self._embed(previous) + self.target_positions(positions)
        turns = self.rotary(positions)
        for layer, keys, values in zip(self.decoder, memory[::2], memory[1::2], strict=True):
            x = layer(x, layer.mixer(normalise(x), turns), keys, values, padding)
        return normalise(x) * self.output_gain

    def start(self, memory: list[Tensor]) -> list[Tensor]:
        return [layer.mixer.start(memory[0].shape[0]) for layer in self.decoder]

    def step(
        self, previous: Tensor, position: Tensor, memory: list[Tensor], state: list[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        padding, *memory = memory
        x = self._embed(previous) + self.target_positions(position)
        turns = self.rotary(position)
        following = []
        for layer, keys, values, past in zip(
            self.decoder, memory[::2], memory[1::2], state, strict=True
        ):
            mixed, past = layer.mixer.step(normalise(x).flatten(0, 1), turns, past)
            # The hypotheses of a sentence attend to its memory together, as if they were tokens.
            x = layer(x, mixed.view_as(x), keys, values, padding)
            following.append(past)
        return normalise(x) * self.output_gain, following

    def _embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.embedding(ids) * self.width**0.5)


Turns = tuple[Tensor, Tensor]


class Rotary(nn.Module):
    """The cosines and signed sines by which each position turns its queries and keys."""

    cosines: Tensor
    sines: Tensor

    def __init__(self, head_width: int) -> None:
        super().__init__()
        speeds = 1000 ** -(torch.arange(0, head_width, 2) / head_width)
        angles = torch.outer(torch.arange(MAX_POSITIONS), speeds)
        self.register_buffer("cosines", angles.cos().repeat(1, 2), persistent=False)
        self.register_buffer("sines", torch.cat([-angles.sin(), angles.sin()], 1), persistent=False)

    def forward(self, positions: Tensor) -> Turns:
        return self.cosines[positions], self.sines[positions]


class EncoderLayer(nn.Module):
    def __init__(self, shape: TransformerShape, dropout: float) -> None:
        super().__init__()
        self.attention = SelfAttention(shape)
        self.feed_forward = FeedForward(shape)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, turns: Turns, padding: Tensor) -> Tensor:
        x = x + self.dropout(self.attention(normalise(x), turns, padding))
        return x + self.dropout(self.feed_forward(normalise(x)))


class DecoderLayer(nn.Module):
    def __init__(self, shape: TransformerShape, dropout: float) -> None:
        super().__init__()
        self.mixer = SSRU(shape) if shape.decoder == "ssru" else SelfAttention(shape)
        self.source = SourceAttention(shape)
        self.feed_forward = FeedForward(shape)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, x: Tensor, mixed: Tensor, keys: Tensor, values: Tensor, padding: Tensor
    ) -> Tensor:
        """The rest of the layer, given what its mixer made of `x`."""
        x = x + self.dropout(mixed)
        x = x + self.dropout(self.source(normalise(x), keys, values, padding))
        return x + self.dropout(self.feed_forward(normalise(x)))


class SelfAttention(nn.Module):
    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        self.heads, self.head_width = shape.heads, shape.width // shape.heads
        self.inputs = linear(shape.width, 3 * shape.width)
        self.output = linear(shape.width, shape.width, zero=True)

    def forward(self, x: Tensor, turns: Turns, padding: Tensor | None = None) -> Tensor:
        """Attend to all but the padding or, in the decoder, which gives none, to the past."""
        queries, keys, values = self._project(x, turns)
        return self.output(attend(queries, keys, values, padding, padding is None))

    def start(self, rows: int) -> Tensor:
        return torch.zeros(rows, 2 * self.heads, 0, self.head_width)

    def step(self, x: Tensor, turns: Turns, past: Tensor) -> tuple[Tensor, Tensor]:
        queries, keys, values = self._project(x[:, None], turns)
        past = torch.cat([past, torch.cat([keys, values], 1)], 2)
        keys, values = past.chunk(2, 1)
        return self.output(attend(queries, keys, values)), past

    def _project(self, x: Tensor, turns: Turns) -> tuple[Tensor, Tensor, Tensor]:
        queries, keys, values = split_heads(self.inputs(x), 3, self.heads)
        return rotate(queries, turns), rotate(keys, turns), values


class SSRU(nn.Module):
    """A gated running average of its inputs: the whole past in one vector."""

    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        self.width = shape.width
        self.inputs = linear(shape.width, 2 * shape.width)
        # Some channels start out forgetting at once, and others remembering the whole sentence.
        self.forget_bias = nn.Parameter(torch.linspace(-2, 3, shape.width))

    def forward(self, x: Tensor, turns: Turns) -> Tensor:
        news, forgets = self._project(x)
        cells = [torch.zeros_like(news[:, 0])]
        for new, forget in zip(news.unbind(1), forgets.unbind(1), strict=True):
            cells.append(torch.lerp(new, cells[-1], forget))
        return torch.stack(cells[1:], 1).relu()

    def start(self, rows: int) -> Tensor:
        return torch.zeros(rows, self.width)

    def step(self, x: Tensor, turns: Turns, cell: Tensor) -> tuple[Tensor, Tensor]:
        new, forget = self._project(x)
        cell = new + forget * (cell - new)
        return cell.relu(), cell

    def _project(self, x: Tensor) -> tuple[Tensor, Tensor]:
        new, gate = self.inputs(x).float().chunk(2, -1)
        return new, torch.sigmoid(gate + self.forget_bias)


class SourceAttention(nn.Module):
    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.query = linear(shape.width, shape.width)
        self.memory = linear(shape.width, 2 * shape.width)
        self.output = linear(shape.width, shape.width, zero=True)

    def project(self, encoded: Tensor) -> tuple[Tensor, ...]:
        """Keys and values, made once for all the steps and hypotheses of a sentence."""
        return split_heads(self.memory(encoded), 2, self.heads)

    def forward(self, x: Tensor, keys: Tensor, values: Tensor, padding: Tensor) -> Tensor:
        (queries,) = split_heads(self.query(x), 1, self.heads)
        return self.output(attend(queries, keys, values, padding))


class FeedForward(nn.Sequential):
    def __init__(self, shape: TransformerShape) -> None:
        super().__init__(
            linear(shape.width, shape.feed_forward),
            nn.ReLU(inplace=True),
            linear(shape.feed_forward, shape.width, zero=True),
        )


def linear(inputs: int, outputs: int, *, zero: bool = False) -> nn.Linear:
    """Output projections start at `zero`, so that each layer starts as the identity."""
    layer = nn.Linear(inputs, outputs, bias=False)
    if zero:
        nn.init.zeros_(layer.weight)
    return layer


def normalise(x: Tensor) -> Tensor:
    return functional.rms_norm(x, x.shape[-1:], eps=1e-6)


def split_heads(x: Tensor, parts: int, heads: int) -> tuple[Tensor, ...]:
    """Cut [sentence, token, width] into `parts` of [sentence, head, token, head width]."""
    return tuple(part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in x.chunk(parts, -1))


def rotate(x: Tensor, turns: Turns) -> Tensor:
    cosines, sines = turns
    return (x * cosines + x.roll(x.shape[-1] // 2, -1) * sines).type_as(x)


def attend(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    padding: Tensor | None = None,
    causal: bool = False,
) -> Tensor:
    if padding is not None:  # ONNX Runtime wants a row of it for each query
        padding = padding.expand(-1, -1, queries.shape[2], -1)
    heads = functional.scaled_dot_product_attention(
        queries, keys, values, padding, is_causal=causal
    )
    return heads.transpose(1, 2).flatten(2)
