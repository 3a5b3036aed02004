"""A network's weights as a model folder stores them, once, to both run and fine-tune.

Matrices are stored as the graphs multiply by them, [inputs, outputs]. In int8, each output and
each embedding has a scale of its own, under the weight's name plus `_scale`.
"""

from typing import Literal

import torch
from torch import Tensor, nn

from xinda.engine.folder import WEIGHTS, ModelFolder
from xinda.training.networks import read_shape
from xinda.training.networks.base import Network, Sizes

Precision = Literal["int8", "float32"]

_LEVELS = 63  # 7 bits, or the sums of products saturate on CPUs without VNNI


def quantise(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Integers, and for each row the scale that brings them back."""
    scales = rows.abs().amax(1).clamp(min=1e-8) / _LEVELS
    return (rows / scales[:, None]).round().to(torch.int8), scales


def read_weights(network: Network, model: ModelFolder) -> dict[str, Tensor]:
    """A model's weights in float32, as a network of its shape names them."""
    stored = {name: torch.tensor(array) for name, array in model.arrays(WEIGHTS).items()}
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Linear):
            stored[f"{name}.weight"] = stored[f"{name}.weight"].T
    weights = {name: stored[name] for name in network.state_dict()}
    for name in weights:
        if (scales := stored.get(f"{name}_scale")) is not None:
            weights[name] = weights[name] * scales[:, None]
    return weights


def open_network(model: ModelFolder) -> Network:
    network = read_shape(model.manifest.network).build(Sizes.of(model.vocabulary))
    network.load_state_dict(read_weights(network, model))
    return network.eval()
