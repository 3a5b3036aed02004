"""Cross-entropy over a sample of the vocabulary, which costs a fraction of the whole."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from xinda.corpus.examples import Examples
from xinda.engine import markers
from xinda.training.batches import Batch
from xinda.training.networks.base import Network

_SAMPLED = 1000
_RIVALS = 3  # of each source token's likeliest translations


class Sample(NamedTuple):
    ids: Tensor  # sorted
    corrections: Tensor  # the log of how many ids each one stands for


class CandidateSampler:
    """Chooses the ids over which a batch's softmax runs."""

    def __init__(self, examples: Examples, target_size: int) -> None:
        self._rivals, self._target_size = examples.translations[:, :_RIVALS], target_size
        weights = (examples.target_counts + 1.0) ** 0.6
        self._chances = np.minimum(1, _SAMPLED * weights / weights[:target_size].sum())
        self._chances[: markers.FIRST_TEXT_ID] = 1

    def sample(self, batch: Batch, rng: np.random.Generator) -> Sample:
        chances = self._chances.copy()
        for certain in (batch.source, batch.target, self._rivals[batch.source]):
            chances[certain] = 1
        ids = np.flatnonzero(rng.random(self._target_size) < chances[: self._target_size])
        return Sample(torch.from_numpy(ids), torch.from_numpy(-np.log(chances[ids])).float())


class Loss(nn.Module):
    """The summed loss of a batch's target tokens, over a sample of ids or over all."""

    def __init__(self, network: Network, teacher_forcing: float = 1, smoothing: float = 0) -> None:
        super().__init__()
        self.network, self._teacher_forcing, self._smoothing = network, teacher_forcing, smoothing

    def forward(self, batch: Batch, sample: Sample | None = None) -> Tensor:
        outputs, target = predict(self.network, batch, self._teacher_forcing)
        if sample is None:
            logits = self.network.score(outputs)
        else:
            candidates, corrections = (part.to(target.device) for part in sample)
            logits = self.network.score(outputs, candidates, corrections)
            target = torch.searchsorted(candidates, target)
        return functional.cross_entropy(
            logits, target, reduction="sum", label_smoothing=self._smoothing
        )


def predict(network: Network, batch: Batch, teacher_forcing: float = 1) -> tuple[Tensor, Tensor]:
    """The output vector for each target token, given the ones before it, and those tokens."""
    device = network.output_bias.device
    source, target = (torch.from_numpy(ids).to(device) for ids in (batch.source, batch.target))
    previous = functional.pad(target[:, :-1], (1, 0), value=markers.START)
    if teacher_forcing < 1:
        _feed_own_guesses(network, source, previous, teacher_forcing)
    is_token = target != markers.PAD
    return network(source, previous)[is_token], target[is_token]


@torch.no_grad()
def _feed_own_guesses(network: Network, source: Tensor, previous: Tensor, chance: float) -> None:
    """Keep each true token only by `chance`. No gradient passes a guess, so they are made first."""
    # Autocast would keep these casts of the weights, which have no gradient, for the real pass.
    with torch.autocast(source.device.type, enabled=False):
        memory = network.encode(source)
        state = network.start(memory)
        for position in torch.arange(previous.shape[1] - 1, device=source.device)[:, None]:
            outputs, state = network.step(previous[:, position], position, memory, state)
            if torch.rand(()) >= chance:
                previous[:, position + 1] = network.score(outputs).argmax(2)
