"""A network's layers, shapes and parameters, as a table."""

import re

import torch
from torch import Tensor, nn

from xinda.training.networks.base import Network

_SOURCE_TOKENS, _TARGET_TOKENS = 11, 13  # lengths that no width will be mistaken for
_LAYER_NUMBER = re.compile(r"(?<=coder\.)\d+")


@torch.no_grad()
def summarise(network: Network) -> str:
    """Layers that repeat one another share a row."""
    outputs = _output_shapes(network)
    rows: dict[tuple[str, ...], list[tuple[str, int]]] = {}
    for name, part in network.named_parameters():
        owner, _, own_name = name.rpartition(".")
        layer = network.get_submodule(owner)
        if own_name == "bias":
            continue
        size = part.numel()
        if own_name == "weight":
            name, size = owner, sum(each.numel() for each in layer.parameters(recurse=False))
        kind, output = (type(layer).__name__, outputs.get(layer, "")) if name == owner else ("", "")
        key = (_LAYER_NUMBER.sub("#", name), kind, " × ".join(map(str, part.shape)), output)
        rows.setdefault(key, []).append(("".join(_LAYER_NUMBER.findall(name)), size))
    table = [("Layer", "Kind", "Weights", "Output", "Parameters")]
    for (name, *columns), members in rows.items():
        numbers = "-".join(dict.fromkeys([members[0][0], members[-1][0]]))
        table.append((name.replace("#", numbers), *columns, f"{sum(n for _, n in members):,}"))  # type: ignore[arg-type]
    table.append(("Total", "", "", "", f"{network.size:,}"))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join([*map(str.ljust, row[:-1], widths[:-1], strict=True), row[-1].rjust(widths[-1])])
        for row in table
    )


def _output_shapes(network: Network) -> dict[nn.Module, str]:
    """For one sentence, what each layer gives on its first call."""
    shapes: dict[nn.Module, str] = {}
    names = {_SOURCE_TOKENS: "source", _TARGET_TOKENS: "target"}

    def record(layer: nn.Module, inputs: object, output: object) -> None:
        if isinstance(output, Tensor):
            sizes = (names.get(size, str(size)) for size in output.squeeze(0).shape)
            shapes.setdefault(layer, " × ".join(sizes))

    hooks = [layer.register_forward_hook(record) for layer in network.modules()]
    network.eval()(
        *(torch.ones(1, n, dtype=torch.long).to(network.output_bias.device) for n in names)
    )
    for hook in hooks:
        hook.remove()
    return shapes
