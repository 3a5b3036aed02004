"""A Marian model's weights under our Transformer's names and ids."""

import torch
from torch import Tensor

from xinda.engine import markers
from xinda.engine.slots import MAX_POSITIONS
from xinda.errors import XindaError
from xinda.training.marian.reading import Config, MarianModel
from xinda.training.networks.base import Network, Sizes
from xinda.training.networks.transformer import TransformerShape

# Each of our layers' parts, and the Marian parts that are stacked to make it.
_ENCODER_PARTS = {
    "attention.inputs": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "attention.output": ("self_attn.out_proj",),
    "norms.0": ("self_attn_layer_norm",),
    "feed_forward.0": ("fc1",),
    "feed_forward.2": ("fc2",),
    "norms.1": ("final_layer_norm",),
}
_DECODER_PARTS = {
    name.replace("attention", "mixer"): parts for name, parts in _ENCODER_PARTS.items()
} | {
    "source.query": ("encoder_attn.q_proj",),
    "source.memory": ("encoder_attn.k_proj", "encoder_attn.v_proj"),
    "source.output": ("encoder_attn.out_proj",),
    "norms.1": ("encoder_attn_layer_norm",),
    "norms.2": ("final_layer_norm",),
}
_TIED_TABLES = (
    "shared.weight",
    "encoder.embed_tokens.weight",
    "lm_head.weight",
)  # any may be absent


def shape_of(config: Config) -> TransformerShape:
    return TransformerShape(
        classic=True,
        decoder="attention",
        width=config.d_model,
        feed_forward=config.encoder_ffn_dim,
        heads=config.encoder_attention_heads,
        encoder_layers=config.encoder_layers,
        decoder_layers=config.decoder_layers,
        activation="swish" if config.activation_function == "silu" else config.activation_function,
    )


def convert(model: MarianModel) -> Network:
    torch.manual_seed(0)
    network = shape_of(model.config).build(Sizes.of(model.vocabulary))
    try:
        network.load_state_dict(
            network.state_dict() | _layers(model) | _tables(model) | _positions(model)
        )
    except (LookupError, RuntimeError) as error:
        raise XindaError(
            f"{model.name} has weights that do not fit its config.json and vocab.json; "
            "download it again"
        ) from error
    if not all(part.isfinite().all() for part in network.parameters()):
        raise XindaError(f"{model.name} has weights that are not numbers; download it again")
    return network.eval()


def _layers(model: MarianModel) -> dict[str, Tensor]:
    stacks = {
        "encoder": (model.config.encoder_layers, _ENCODER_PARTS),
        "decoder": (model.config.decoder_layers, _DECODER_PARTS),
    }
    if any(
        f"{side}.layers.{count}.fc1.weight" in model.weights for side, (count, _) in stacks.items()
    ):
        raise LookupError("more layers than the configuration has")
    return {
        f"{side}.{layer}.{ours}.{kind}": torch.cat(
            [model.weights[f"{side}.layers.{layer}.{part}.{kind}"] for part in theirs]
        )
        for side, (count, parts) in stacks.items()
        for layer in range(count)
        for ours, theirs in parts.items()
        for kind in ("weight", "bias")
    }


def _positions(model: MarianModel) -> dict[str, Tensor]:
    """The sinusoids as the file has rounded them, if it has them."""
    names = {
        "source_positions": "encoder.embed_positions",
        "target_positions": "decoder.embed_positions",
    }
    return {
        f"{ours}.weight": table[:MAX_POSITIONS]
        for ours, theirs in names.items()
        if len(table := model.weights.get(f"{theirs}.weight", torch.empty(0))) >= MAX_POSITIONS
    }


def _tables(model: MarianModel) -> dict[str, Tensor]:
    """The markers get new rows, for fine-tuning to teach. Until then they are never offered."""
    theirs = model.weights[max(_TIED_TABLES, key=model.weights.__contains__)]
    their_bias = model.weights.get("final_logits_bias", torch.zeros(1, len(theirs)))[0]
    size, width = len(model.vocabulary), model.config.d_model
    table, bias = (
        torch.randn(size, width) * theirs.std(),
        torch.full([size], float(their_bias.mean())),
    )
    ours = [markers.START, markers.END, markers.UNKNOWN, *range(markers.FIRST_TEXT_ID, size)]
    table[ours], bias[ours] = theirs[model.rows], their_bias[model.rows]
    # Our embeddings are always scaled on the way in. The gain undoes this on the way out.
    scale = 1 if model.config.scale_embedding else width**0.5
    gain = torch.full([width], float(scale))
    return {"embedding.weight": table / scale, "output_bias": bias, "output_gain": gain}
