"""Swap a trained network's layers for ones that export as ONNX Runtime's fast operators.

Each layer's input gets a fixed scale, found by calibration. A scale taken from the batch would
make a translation depend on its neighbours.
"""

import copy
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, cast

import torch
from torch import Tensor, nn

from xinda.errors import XindaError
from xinda.training.batches import Batch
from xinda.training.loss import predict
from xinda.training.networks.base import Network
from xinda.training.networks.recurrent import Reader, State
from xinda.training.weights import Precision, quantise

_COVERED_SHARE = 0.999  # of a layer's input vectors fit its range whole


@dataclass(frozen=True)
class Range:
    """How a layer's input maps to unsigned bytes."""

    scale: float
    zero: int

    @classmethod
    def covering(cls, extremes: Tensor) -> Self:
        """`extremes` holds the least and the greatest value of many input vectors."""
        if not extremes.isfinite().all():
            raise XindaError("the network has diverged; train again with lower learning rates")
        low = min(0.0, float(extremes[:, 0].quantile(1 - _COVERED_SHARE)))
        high = max(1e-6, float(extremes[:, 1].quantile(_COVERED_SHARE)))
        scale = (high - low) / 255
        return cls(scale, round(-low / scale))


class Product(nn.Module):
    """Multiplies by a matrix [inputs, outputs]: in int8 if it has a range, else in float32."""

    def __init__(self, inputs: Range | None) -> None:
        super().__init__()
        self.inputs = inputs

    def forward(
        self, x: Tensor, matrix: Tensor, scales: Tensor | None, bias: Tensor | None
    ) -> Tensor:
        if self.inputs is None:
            return x @ matrix if bias is None else x @ matrix + bias
        scale = torch.tensor(self.inputs.scale)
        zero = torch.tensor(self.inputs.zero, dtype=torch.uint8)
        x = torch.onnx.ops.symbolic(
            "QuantizeLinear", (x, scale, zero), dtype=torch.uint8, shape=x.shape
        )
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (x, matrix, scale, scales, zero, None, bias),
            dtype=torch.float32,
            shape=(*x.shape[:-1], matrix.shape[1]),
            version=1,
        )


class FrozenLinear(nn.Module):
    weight_scale: Tensor | None

    def __init__(self, layer: nn.Linear, inputs: Range | None) -> None:
        super().__init__()
        weight, scales = quantise(layer.weight) if inputs else (layer.weight, None)
        self.weight = nn.Buffer(weight.T.contiguous())
        self.register_buffer("weight_scale", scales)
        self.bias = layer.bias
        self.product = Product(inputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.product(x, self.weight, self.weight_scale, self.bias)

    def in_float(self) -> Tensor:
        """The matrix [outputs, inputs], which ONNX Runtime works out once, as it loads."""
        return (self.weight if self.weight_scale is None else self.weight * self.weight_scale).T


class FrozenReader(nn.Module):
    """A graph cannot loop in Python, so ONNX's own operator reads the sentence, in float32."""

    def __init__(self, layer: Reader) -> None:
        super().__init__()
        self.cells = layer.cells

    def forward(self, x: Tensor, is_token: Tensor) -> tuple[Tensor, State]:
        cell, directions = self.cells[0], len(self.cells)
        layers = cast(list[list[FrozenLinear]], [[each.inputs, each.hidden] for each in self.cells])
        inputs, hidden = (torch.stack([pair[n].in_float() for pair in layers]) for n in (0, 1))
        biases = torch.stack([torch.cat([layer.bias for layer in pair]) for pair in layers])
        state_shape = (directions, x.shape[0], cell.width)
        read, *state = torch.onnx.ops.symbolic_multi_out(
            cell.OPERATOR,
            (x.transpose(0, 1), inputs, hidden, biases, is_token.sum(1).int()),
            {
                "hidden_size": cell.width,
                "direction": "bidirectional" if directions == 2 else "forward",
                **cell.ATTRIBUTES,
            },
            dtypes=[torch.float32] * (1 + cell.STATE_PARTS),
            shapes=[(x.shape[1], *state_shape)] + [state_shape] * cell.STATE_PARTS,
        )
        return read.permute(2, 0, 1, 3).flatten(2), tuple(
            part.transpose(0, 1).flatten(1) for part in state
        )


class FrozenEmbedding(nn.Module):
    weight_scale: Tensor | None

    def __init__(self, layer: nn.Embedding, precision: Precision) -> None:
        super().__init__()
        weight, scales = quantise(layer.weight) if precision == "int8" else (layer.weight, None)
        self.weight = nn.Buffer(weight)
        self.register_buffer("weight_scale", scales)

    def forward(self, ids: Tensor) -> Tensor:
        rows = nn.functional.embedding(ids, self.weight)
        if self.weight_scale is None:
            return rows
        return rows.float() * self.weight_scale[ids][..., None]

    def columns(self, ids: Tensor) -> list[Tensor]:
        """The matrix by which a `Product` scores some ids, and its scales if it has any."""
        scales = [] if self.weight_scale is None else [self.weight_scale.index_select(0, ids)]
        return [self.weight.index_select(0, ids).T, *scales]


@torch.no_grad()
def freeze(
    network: Network, precision: Precision, samples: Sequence[Batch]
) -> tuple[Network, Product]:
    """A frozen copy of a network, and the product that scores its output vectors."""
    frozen = copy.deepcopy(network).eval().requires_grad_(False)
    ranges = _calibrate(frozen, samples) if precision == "int8" else {}
    for name, layer in list(frozen.named_modules()):
        if isinstance(layer, nn.Linear):
            frozen.set_submodule(name, FrozenLinear(layer, ranges.get(layer)))
        elif isinstance(layer, nn.Embedding) and name.endswith("embedding"):
            frozen.set_submodule(name, FrozenEmbedding(layer, precision))
    for name, layer in list(frozen.named_modules()):
        if isinstance(layer, Reader):
            frozen.set_submodule(name, FrozenReader(layer))
    return frozen, Product(ranges.get(frozen))


def _calibrate(network: Network, samples: Sequence[Batch]) -> dict[nn.Module, Range]:
    """The range of each linear layer's input, and under the network itself, of its output."""
    extremes: dict[nn.Module, list[Tensor]] = defaultdict(list)

    def record(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        extremes[layer].append(torch.stack(inputs[0].flatten(0, -2).aminmax(dim=1), 1))

    for layer in network.modules():
        if isinstance(layer, nn.Linear):
            layer.register_forward_pre_hook(record)
    for batch in samples:
        record(network, predict(network, batch))
    return {layer: Range.covering(torch.cat(found)) for layer, found in extremes.items()}
