"""Start the embeddings from those of a multilingual text encoder."""

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from xinda.errors import XindaError
from xinda.training.hub import find_file

_OWN_SHARE = 0.15  # of random noise, or pieces that the encoder spells alike would start equal


def borrow_embeddings(embeddings: Tensor, texts: list[str], model: str) -> Tensor:
    """Give each text the mean of its pieces in `model`, a folder or a Hugging Face model id."""
    known, means = _look_up(texts, model)
    means -= means.mean(0)
    width = embeddings.shape[1]
    axes = torch.linalg.svd(means, full_matrices=False).Vh[:width]
    # A random rotation spreads the strong axes over all channels, which int8 needs.
    rotation = torch.linalg.qr(torch.randn(width, width)).Q[: len(axes)]
    borrowed = embeddings.clone()
    borrowed[known] *= _OWN_SHARE
    borrowed[known] += functional.normalize(means @ axes.T @ rotation)
    return borrowed


def _look_up(texts: list[str], model: str) -> tuple[list[int], Tensor]:
    """The numbers of the texts that the encoder can spell, and their vectors."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(find_file(model, "tokenizer.json")))
    with safe_open(find_file(model, "model.safetensors"), "pt") as weights:
        names = [name for name in weights.keys() if name.endswith("word_embeddings.weight")]  # noqa: SIM118
        if not names:
            raise XindaError(f"{model} has no word embeddings; name a BERT-like text encoder")
        table = weights.get_tensor(names[0]).float()

    def spell(text: str) -> list[int]:
        if whole := tokenizer.token_to_id(text.replace(" ", "▁")):
            return [whole]
        return list(tokenizer.encode(text.strip(), add_special_tokens=False).ids)

    meaningless = set(spell("\U000f0000"))  # a word's start, and the unknown piece
    pieces = [[n for n in spell(text) if n not in meaningless] for text in texts]
    known = [number for number, found in enumerate(pieces) if found]
    return known, torch.stack([table[pieces[number]].mean(0) for number in known])
