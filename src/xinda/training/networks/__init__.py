"""Each network is written once, with a training pass and a decoding step."""

from collections.abc import Mapping
from typing import Any

from xinda.training.networks.base import Shape
from xinda.training.networks.conv import ConvShape
from xinda.training.networks.gru import GRUShape
from xinda.training.networks.lstm import LSTMShape
from xinda.training.networks.transformer import TransformerShape

SHAPES: dict[str, type[Shape]] = {
    "transformer": TransformerShape,
    "lstm": LSTMShape,
    "gru": GRUShape,
    "conv": ConvShape,
}


def read_shape(fields: Mapping[str, Any]) -> Shape:
    """Raises `ValueError` for an unknown architecture or setting."""
    name = fields.get("architecture", "transformer")
    if not isinstance(name, str) or name not in SHAPES:
        raise ValueError(f"unknown architecture {name!r}; choose from {', '.join(SHAPES)}")
    return SHAPES[name].model_validate(fields)
