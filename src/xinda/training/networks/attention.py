"""Dot-product attention, and the positions that it needs in order to tell words apart."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from xinda.engine import markers
from xinda.engine.slots import MAX_POSITIONS

Turns = tuple[Tensor, Tensor]


def padding_of(source: Tensor) -> Tensor:
    """What to add to the scores [sentence, head, query, key], so that padding gets no weight."""
    return torch.where(source == markers.PAD, -1e4, 0.0)[:, None, None, :]


def split_heads(x: Tensor, heads: int) -> Tensor:
    """Turn [sentence, token, width] into [sentence, head, token, head width]."""
    return x.unflatten(-1, (heads, -1)).transpose(1, 2)


def attend(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    padding: Tensor | None = None,
    causal: bool = False,
) -> Tensor:
    if torch.is_autocast_enabled("cpu"):  # whose attention is three times slower than float32's
        with torch.autocast("cpu", enabled=False):
            return attend(queries.float(), keys.float(), values.float(), padding, causal)
    if padding is not None:  # ONNX Runtime wants a row of it for each query
        padding = padding.expand(-1, -1, queries.shape[2], -1)
    heads = functional.scaled_dot_product_attention(
        queries, keys, values, padding, is_causal=causal
    )
    return heads.transpose(1, 2).flatten(2)


class Glance(nn.Module):
    """The decoder's attention to the source. It is a module so that a heat map can watch it."""

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, padding: Tensor) -> Tensor:
        return attend(queries, keys, values, padding)

    @staticmethod
    def weights(queries: Tensor, keys: Tensor) -> Tensor:
        return (queries @ keys.mT / queries.shape[-1] ** 0.5).softmax(-1)


def learnt_positions(width: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.zeros(MAX_POSITIONS, width), freeze=False)


def sinusoids(width: int) -> nn.Embedding:
    """Fixed positions, with the sines in one half and the cosines in the other."""
    angles = _angles(width, 10_000)
    return nn.Embedding.from_pretrained(torch.cat([angles.sin(), angles.cos()], 1).float())


class Rotary(nn.Module):
    """The cosines and signed sines by which each position turns its queries and keys."""

    cosines: Tensor
    sines: Tensor

    def __init__(self, head_width: int) -> None:
        super().__init__()
        angles = _angles(head_width, 1000).float()
        self.register_buffer("cosines", angles.cos().repeat(1, 2), persistent=False)
        self.register_buffer("sines", torch.cat([-angles.sin(), angles.sin()], 1), persistent=False)

    def forward(self, positions: Tensor) -> Turns:
        return self.cosines[positions], self.sines[positions]


def rotate(x: Tensor, turns: Turns | None) -> Tensor:
    if turns is None:
        return x
    cosines, sines = turns
    if torch.onnx.is_in_onnx_export():  # which has one operator for all of this
        shape, half = (x.shape[0], x.shape[2], -1), x.shape[-1] // 2
        return torch.onnx.ops.rotary_embedding(x, *(part[:, half:].expand(shape) for part in turns))
    return (x * cosines + x.roll(x.shape[-1] // 2, -1) * sines).type_as(x)


def _angles(width: int, slowest: int) -> Tensor:
    speeds = slowest ** -(torch.arange(0, width, 2, dtype=torch.float64) / width)
    return torch.outer(torch.arange(MAX_POSITIONS), speeds)
