"""Export a network as an encoder graph and a decoder graph around one file of weights.

`xinda.engine.runtime` says what the graphs take and give.
"""

import inspect
import json
import logging
import warnings
from collections.abc import Sequence
from typing import Any, cast

import onnx
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.export import Dim

from xinda.engine.folder import DECODER, ENCODER, WEIGHTS
from xinda.training.batches import Batch
from xinda.training.freezing import FrozenEmbedding, Product, freeze
from xinda.training.live import name_part, own_scores
from xinda.training.networks.base import Network
from xinda.training.weights import Precision

_OPSET = 23
_SMALLEST_SHARED_BYTES = 1024

Arguments = dict[str, Tensor | list[Tensor]]


class EncoderGraph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, source: Tensor, candidates: Tensor) -> tuple[list[Tensor], ...]:
        memory = self.network.encode(source)
        return _table(self.network, candidates), memory, self.network.start(memory)


def _table(frozen: Network, candidates: Tensor) -> list[Tensor]:
    bias = frozen.output_bias.index_select(0, candidates)
    return [bias, *cast(FrozenEmbedding, frozen.embedding).columns(candidates)]


class DecoderGraph(nn.Module):
    def __init__(self, network: Network, scorer: Product) -> None:
        super().__init__()
        self.network, self.scorer = network, scorer

    def forward(
        self,
        previous: Tensor,
        position: Tensor,
        columns: Tensor,
        penalties: Tensor,
        table: list[Tensor],
        memory: list[Tensor],
        state: list[Tensor],
    ) -> tuple[Tensor, list[Tensor]]:
        outputs, state = self.network.step(previous, position, memory, state)
        bias, matrix, *scales = table
        logits = self.scorer(outputs, matrix, scales[0] if scales else None, bias)
        return own_scores(logits, columns, penalties), state


def export_network(
    network: Network, precision: Precision, samples: Sequence[Batch]
) -> dict[str, bytes]:
    """The weights and graphs of a model folder, by their file names."""
    frozen, scorer = freeze(network, precision, samples)
    weights = safetensors.torch.save(frozen.state_dict())

    small, large = _example(network, frozen, 2), _example(network, frozen, 3)
    graphs = {
        ENCODER: _trace(EncoderGraph(frozen), small, large, ["table", "memory", "state"]),
        DECODER: _trace(DecoderGraph(frozen, scorer), small, large, ["scores", "next"]),
    }
    return {WEIGHTS: weights} | {name: _link(graph, weights) for name, graph in graphs.items()}


@torch.no_grad()
def _example(network: Network, frozen: Network, size: int) -> Arguments:
    """Every input and output of the graphs. Whatever may vary in their shapes grows with `size`."""
    sentences, hypotheses, length, offered = size, size + 2, size + 4, size + 6
    source, candidates = torch.full((sentences, length), 2), torch.arange(size + 8)
    previous = torch.ones(sentences, hypotheses, dtype=torch.long)
    memory = network.eval().encode(source)
    state = [
        part if network.is_shared(number) else part.repeat_interleave(hypotheses, 0)
        for number, part in enumerate(network.start(memory))
    ]
    for position in range(size + 10):
        _, state = network.step(previous, torch.tensor([position]), memory, state)
    return {
        "source": source,
        "candidates": candidates,
        "previous": previous,
        "position": torch.tensor([1]),
        "columns": torch.zeros(sentences, 1, offered, dtype=torch.long),
        "penalties": torch.zeros(sentences, 1, offered),
        "table": [part.contiguous() for part in _table(frozen, candidates)],
        "memory": [part.contiguous() for part in memory],
        "state": state,
        "scores": torch.zeros(sentences, hypotheses, offered),
        "next": state,
    }


def _trace(
    graph: EncoderGraph | DecoderGraph, small: Arguments, large: Arguments, outputs: list[str]
) -> onnx.ModelProto:
    def varying(one: Any, other: Any) -> Any:
        if isinstance(one, list):
            return list(map(varying, one, other, strict=True))
        sizes = zip(one.shape, other.shape, strict=True)
        return [Dim.STATIC if size == same else Dim.DYNAMIC for size, same in sizes]

    inputs = list(inspect.signature(graph.forward).parameters)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            graph.eval(),
            tuple(small[name] for name in inputs),
            input_names=_names(graph.network, inputs, small),
            output_names=_names(graph.network, outputs, small),
            dynamic_shapes=tuple(varying(small[name], large[name]) for name in inputs),
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


def _names(network: Network, groups: list[str], example: Arguments) -> list[str]:
    names = []
    for group in groups:
        parts = example[group]
        names += (
            [name_part(network, group, n) for n in range(len(parts))]
            if isinstance(parts, list)
            else [group]
        )
    return names


def _link(model: onnx.ModelProto, weights: bytes) -> bytes:
    """Point a graph's large constants into the safetensors file, and drop its debugging notes."""
    data_start = 8 + int.from_bytes(weights[:8], "little")
    header = json.loads(weights[8:data_start])
    for tensor in model.graph.initializer:
        stored = header.get(tensor.name.removeprefix("network."))
        if stored and len(tensor.raw_data) >= _SMALLEST_SHARED_BYTES:
            start, end = stored["data_offsets"]
            onnx.external_data_helper.set_external_data(
                tensor, WEIGHTS, data_start + start, end - start
            )
            tensor.ClearField("raw_data")
    graph = model.graph
    # The notes hold stack traces, with paths on the machine that trained the model.
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        part.ClearField("metadata_props")
    return model.SerializeToString()
