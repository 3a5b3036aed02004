"""The Transformer (Vaswani et al. 2017), with pre-norm and rotary positions (Su et al. 2021).

Its decoder mixes over time by self-attention, or by the far cheaper SSRU (Kim et al. 2019).
A `classic` one has the paper's post-norm, biases and sinusoids, as Marian's models do.
"""

from collections.abc import Callable
from typing import Any, Literal, Self

import torch
from pydantic import PositiveInt, model_validator
from torch import Tensor, nn

from xinda.training.networks.attention import (
    Glance,
    Rotary,
    Turns,
    attend,
    learnt_positions,
    padding_of,
    rotate,
    sinusoids,
    split_heads,
)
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

_ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": lambda: nn.ReLU(inplace=True),
    "swish": nn.SiLU,
    "gelu": nn.GELU,
}


class TransformerShape(Shape, frozen=True):
    architecture: Literal["transformer"] = "transformer"
    encoder_layers: PositiveInt = 4
    feed_forward: PositiveInt = 1024
    heads: PositiveInt = 4
    decoder: Literal["ssru", "attention"] = "ssru"
    classic: bool = False
    activation: Literal["relu", "swish", "gelu"] = "relu"

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % (self.heads if self.classic else 2 * self.heads) or self.width % 2:
            raise ValueError(f"width {self.width} must be a multiple of twice {self.heads} heads")
        return self

    def defaults_for(self, pairs: int) -> dict[str, Any]:
        is_sized = self.model_fields_set & {"width", "heads"}
        width = self.width if is_sized else by_corpus(pairs, 128, 160, 256)
        layers = by_corpus(pairs, 3, 3, 4)
        return {"width": width, "feed_forward": 3 * width, "encoder_layers": layers}

    def build(self, sizes: Sizes) -> Transformer:
        return Transformer(sizes, self)


class Transformer(Network):
    def __init__(self, sizes: Sizes, shape: TransformerShape) -> None:
        super().__init__(sizes, shape.width)
        # Rotary positions are relative. These let the decoder track its place in the source.
        positions = sinusoids if shape.classic else learnt_positions
        self.source_positions, self.target_positions = positions(self.width), positions(self.width)
        self.encoder = stack(EncoderLayer(shape) for _ in range(shape.encoder_layers))
        self.decoder = stack(DecoderLayer(shape) for _ in range(shape.decoder_layers))
        self.rotary = None if shape.classic else Rotary(shape.width // shape.heads)
        self.finish = unchanged if shape.classic else normalise
        self.output_gain = mixed_signs(shape.width)

    def encode(self, source: Tensor) -> list[Tensor]:
        positions = torch.arange(source.shape[1], device=source.device)
        x = self.embed(self.embedding, source) + self.source_positions(positions)
        padding, turns = padding_of(source), self._turns(positions)
        for layer in self.encoder:
            x = layer(x, turns, padding)
        x = self.finish(x)
        return [padding, *(part for layer in self.decoder for part in layer.source.project(x))]

    def forward(self, source: Tensor, previous: Tensor) -> Tensor:
        padding, *memory = self.encode(source)
        positions = torch.arange(previous.shape[1], device=previous.device)
        x = self.embed(self.embedding, previous) + self.target_positions(positions)
        turns = self._turns(positions)
        for layer, keys, values in zip(self.decoder, memory[::2], memory[1::2], strict=True):
            x = layer(x, layer.mixer(layer.before(x), turns), keys, values, padding)
        return self.finish(x) * self.output_gain

    def start(self, memory: list[Tensor]) -> list[Tensor]:
        return [part for layer in self.decoder for part in layer.mixer.start(memory[0])]

    def is_shared(self, number: int) -> bool:
        pattern = self.decoder[0].mixer.SHARED
        return pattern[number % len(pattern)]

    def step(
        self, previous: Tensor, position: Tensor, memory: list[Tensor], state: list[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        padding, *memory = memory
        x = self.embed(self.embedding, previous) + self.target_positions(position)
        turns = self._turns(position)
        parts, following = iter(state), list[Tensor]()
        for layer, keys, values in zip(self.decoder, memory[::2], memory[1::2], strict=True):
            past = [next(parts) for _ in layer.mixer.SHARED]
            mixed, *past = layer.mixer.step(layer.before(x), turns, past)
            # The hypotheses of a sentence attend to its memory together, as if they were tokens.
            x = layer(x, mixed, keys, values, padding)
            following += past
        return self.finish(x) * self.output_gain, following

    def blocks(self) -> list[nn.Module]:
        mixers = [layer.mixer for layer in self.decoder if isinstance(layer.mixer, SelfAttention)]
        return [*self.encoder, *self.decoder, *mixers]

    def source_for(self, outputs: Tensor) -> Tensor:
        return outputs * self.output_gain  # signs at first, and so their own inverse

    def _turns(self, positions: Tensor) -> Turns | None:
        return self.rotary(positions) if self.rotary else None


class Layer(nn.Module):
    """Sublayers that each add to `x`, with a norm either before or after each."""

    def __init__(self, shape: TransformerShape, sublayers: int) -> None:
        super().__init__()
        self.before = unchanged if shape.classic else normalise
        norm = nn.LayerNorm if shape.classic else nn.Identity
        self.norms = stack(norm(shape.width) for _ in range(sublayers))
        self.dropout = nn.Dropout(0)

    def add(self, sublayer: int, x: Tensor, change: Tensor) -> Tensor:
        return self.norms[sublayer](x + self.dropout(change))


class EncoderLayer(Layer):
    def __init__(self, shape: TransformerShape) -> None:
        super().__init__(shape, 2)
        self.attention = SelfAttention(shape)
        self.feed_forward = FeedForward(shape)

    def forward(self, x: Tensor, turns: Turns | None, padding: Tensor) -> Tensor:
        x = self.add(0, x, self.attention(self.before(x), turns, padding))
        return self.add(1, x, self.feed_forward(self.before(x)))


class DecoderLayer(Layer):
    def __init__(self, shape: TransformerShape) -> None:
        super().__init__(shape, 3)
        self.mixer = SSRU(shape) if shape.decoder == "ssru" else SelfAttention(shape)
        self.source = SourceAttention(shape)
        self.feed_forward = FeedForward(shape)

    def forward(
        self, x: Tensor, mixed: Tensor, keys: Tensor, values: Tensor, padding: Tensor
    ) -> Tensor:
        """The rest of the layer, given what its mixer made of `x`."""
        x = self.add(0, x, mixed)
        x = self.add(1, x, self.source(self.before(x), keys, values, padding))
        return self.add(2, x, self.feed_forward(self.before(x)))


class SelfAttention(nn.Module):
    SHARED = (True, True, False)

    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        self.heads, self.head_width = shape.heads, shape.width // shape.heads
        self.inputs = linear(shape.width, 3 * shape.width, bias=shape.classic)
        self.output = linear(shape.width, shape.width, bias=shape.classic, zero=True)

    def forward(self, x: Tensor, turns: Turns | None, padding: Tensor | None = None) -> Tensor:
        """Attend to all but the padding or, in the decoder, which gives none, to the past."""
        queries, keys, values = self._project(x, turns)
        return self.output(attend(queries, keys, values, padding, padding is None))

    def start(self, padding: Tensor) -> list[Tensor]:
        shapes = [(self.heads, 0, self.head_width)] * 2 + [(0,)]
        return [padding.new_zeros(padding.shape[0], *shape) for shape in shapes]

    def step(self, x: Tensor, turns: Turns | None, past: list[Tensor]) -> list[Tensor]:
        """A sentence keeps all its hypotheses' keys and values, so that none is ever reordered.

        Each hypothesis has a `lineage`, which masks those that are not its ancestors'.
        """
        queries, keys, values = self._project(x, turns)
        keys, values = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
        others = 1e4 * (torch.eye(x.shape[1], device=x.device) - 1).repeat(x.shape[0], 1)
        lineage = torch.cat([past[2], others], 1)
        mask = lineage.view(x.shape[0], 1, x.shape[1], -1)
        return [self.output(attend(queries, keys, values, mask)), keys, values, lineage]

    def _project(self, x: Tensor, turns: Turns | None) -> tuple[Tensor, Tensor, Tensor]:
        queries, keys, values = split_heads(self.inputs(x), 3 * self.heads).chunk(3, 1)
        return rotate(queries, turns), rotate(keys, turns), values


class SSRU(nn.Module):
    """A gated running average of its inputs: the whole past in one vector."""

    SHARED = (False,)

    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        self.width = shape.width
        self.inputs = linear(shape.width, 2 * shape.width)
        # Some channels start out forgetting at once, and others remembering the whole sentence.
        self.forget_bias = nn.Parameter(torch.linspace(-2, 3, shape.width))

    def forward(self, x: Tensor, turns: Turns | None) -> Tensor:
        news, forgets = self._project(x)
        cells = [torch.zeros_like(news[:, 0])]
        for new, forget in zip(news.unbind(1), forgets.unbind(1), strict=True):
            cells.append(torch.lerp(new, cells[-1], forget))
        return torch.stack(cells[1:], 1).relu()

    def start(self, padding: Tensor) -> list[Tensor]:
        return [padding.new_zeros(padding.shape[0], self.width)]

    def step(self, x: Tensor, turns: Turns | None, past: list[Tensor]) -> list[Tensor]:
        new, forget = self._project(x.flatten(0, 1))
        cell = new + forget * (past[0] - new)
        return [cell.relu().view_as(x), cell]

    def _project(self, x: Tensor) -> tuple[Tensor, Tensor]:
        new, gate = self.inputs(x).float().chunk(2, -1)
        return new, torch.sigmoid(gate + self.forget_bias)


class SourceAttention(nn.Module):
    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.query = linear(shape.width, shape.width, bias=shape.classic)
        self.memory = linear(shape.width, 2 * shape.width, bias=shape.classic)
        self.glance = Glance()
        self.output = linear(shape.width, shape.width, bias=shape.classic)
        # Source words pass through whole at first, so that a lexicon is learnt from step one.
        nn.init.eye_(self.memory.weight[shape.width :])
        nn.init.eye_(self.output.weight)

    def project(self, encoded: Tensor) -> tuple[Tensor, ...]:
        """Keys and values, made once for all the steps and hypotheses of a sentence."""
        return split_heads(self.memory(encoded), 2 * self.heads).chunk(2, 1)

    def forward(self, x: Tensor, keys: Tensor, values: Tensor, padding: Tensor) -> Tensor:
        queries = split_heads(self.query(x), self.heads)
        return self.output(self.glance(queries, keys, values, padding))


class FeedForward(nn.Sequential):
    def __init__(self, shape: TransformerShape) -> None:
        super().__init__(
            linear(shape.width, shape.feed_forward, bias=shape.classic),
            _ACTIVATIONS[shape.activation](),
            linear(shape.feed_forward, shape.width, bias=shape.classic, zero=True),
        )


def unchanged(x: Tensor) -> Tensor:
    return x
