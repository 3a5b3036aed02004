"""Cross-entropy over a sample of the vocabulary, which costs a fraction of the whole."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from xinda.corpus.examples import Examples
from xinda.engine import markers
from xinda.training.batches import Batch
from xinda.training.networks.base import Network

_SAMPLED = 1000
_RIVALS = 3  # of each source token's likeliest translations


class CandidateSampler:
    """Chooses the ids over which a batch's softmax runs."""

    def __init__(self, examples: Examples) -> None:
        self._rivals = examples.translations[:, :_RIVALS]
        weights = (examples.target_counts + 1.0) ** 0.6
        self._chances = np.minimum(1, _SAMPLED * weights / weights.sum())
        self._chances[: markers.FIRST_TEXT_ID] = 1

    def sample(self, batch: Batch, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Sorted ids, and the log of how many ids each one stands for."""
        chances = self._chances.copy()
        for certain in (batch.source, batch.target, self._rivals[batch.source]):
            chances[certain] = 1
        ids = np.flatnonzero(rng.random(len(chances)) < chances)
        return torch.from_numpy(ids), torch.from_numpy(-np.log(chances[ids])).float()


def teacher_forced(network: Network, batch: Batch) -> tuple[Tensor, Tensor]:
    """The output vector for each target token, given the true ones before it, and those tokens."""
    device = network.output_bias.device
    source, target = (torch.from_numpy(ids).to(device) for ids in (batch.source, batch.target))
    previous = functional.pad(target[:, :-1], (1, 0), value=markers.START)
    is_token = target != markers.PAD
    return network(source, previous)[is_token], target[is_token]


def summed_loss(
    network: Network, batch: Batch, sample: tuple[Tensor, Tensor] | None = None
) -> Tensor:
    """The loss of a batch's target tokens, over a sample of ids or over all."""
    outputs, target = teacher_forced(network, batch)
    if sample is None:
        logits = network.score(outputs)
    else:
        candidates, corrections = (part.to(target.device) for part in sample)
        logits = network.score(outputs, candidates, corrections)
        target = torch.searchsorted(candidates, target)
    return functional.cross_entropy(logits, target, reduction="sum")
