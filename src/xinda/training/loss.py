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


class Teacher(NamedTuple):
    """A trained network whose probabilities stand for `share` of the truth (Hinton et al. 2015)."""

    network: Network
    share: float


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

    def __init__(
        self,
        network: Network,
        teacher_forcing: float = 1,
        smoothing: float = 0,
        teacher: Teacher | None = None,
    ) -> None:
        super().__init__()
        self.network, self._teacher = network, teacher
        self._teacher_forcing, self._smoothing = teacher_forcing, smoothing
        self._compare = self._cross_entropy

    def compile_parts(self) -> None:
        """Blocks of a kind share their code, so this is far quicker than compiling the whole."""
        for network in (self.network, *([self._teacher.network] if self._teacher else [])):
            for block in network.blocks():
                block.compile(dynamic=True)
        self._compare = torch.compile(self._cross_entropy, dynamic=True)

    def forward(self, batch: Batch, sample: Sample | None = None) -> Tensor:
        outputs, target = predict(self.network, batch, self._teacher_forcing)
        candidates = [part.to(target.device, non_blocking=True) for part in sample or ()]
        if candidates:
            target = torch.searchsorted(candidates[0], target)
        taught = None
        if self._teacher:
            with torch.no_grad():
                taught = predict(self._teacher.network, batch)[0]
        return self._compare(outputs, target, taught, candidates)

    def _cross_entropy(
        self, outputs: Tensor, target: Tensor, taught: Tensor | None, candidates: list[Tensor]
    ) -> Tensor:
        logits = self.network.score(outputs, *candidates)
        if not self._teacher or taught is None:
            return functional.cross_entropy(
                logits, target, reduction="sum", label_smoothing=self._smoothing
            )
        # `cross_entropy` takes probabilities too, but is then compiled anew for each batch size.
        ids, share = logits.shape[1], self._teacher.share
        is_true = target[:, None] == torch.arange(ids, device=target.device)
        truth = (1 - self._smoothing) * is_true + self._smoothing / ids
        chances = self._teacher.network.score(taught, *candidates).float().softmax(1)
        return -((share * chances + (1 - share) * truth) * logits.float().log_softmax(1)).sum()


def predict(network: Network, batch: Batch, teacher_forcing: float = 1) -> tuple[Tensor, Tensor]:
    """The output vector for each target token, given the ones before it, and those tokens."""
    # A mask in place of the tokens' places would make the CPU wait for a GPU to count them.
    source, target, places = (
        torch.from_numpy(ids).to(network.output_bias.device, non_blocking=True)
        for ids in (batch.source, batch.target, np.flatnonzero(batch.target != markers.PAD))
    )
    previous = functional.pad(target[:, :-1], (1, 0), value=markers.START)
    if teacher_forcing < 1:
        _feed_own_guesses(network, source, previous, teacher_forcing)
    return network(source, previous).flatten(0, 1).index_select(0, places), target.take(places)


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
