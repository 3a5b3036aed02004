"""Run a network in PyTorch under the engine's own search, with no export."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from xinda.engine.runtime import Arrays
from xinda.engine.shortlist import Ids
from xinda.training.networks.base import Network


@dataclass(frozen=True)
class LiveGraphs:
    network: Network

    @torch.no_grad()
    def encode(self, source: Ids, candidates: Ids) -> Arrays:
        memory = self.network.eval().encode(self._tensor(source))
        ids = self._tensor(candidates)
        table = [self.network.embedding(ids), self.network.output_bias[ids]]
        groups = {"table": table, "memory": memory, "state": self.network.start(memory)}
        return {
            name_part(self.network, group, number): part.cpu().numpy()
            for group, parts in groups.items()
            for number, part in enumerate(parts)
        }

    @torch.no_grad()
    def decode(self, inputs: Arrays) -> Sequence[NDArray[Any]]:
        given = {name: self._tensor(array) for name, array in inputs.items()}
        table, memory, state = (
            [part for name, part in given.items() if name.startswith(group)]
            for group in ("table", "memory", "state")
        )
        outputs, state = self.network.step(given["previous"], given["position"], memory, state)
        logits = functional.linear(outputs, *table)
        scores = own_scores(logits, given["columns"], given["penalties"])
        return [part.cpu().numpy() for part in (scores, *state)]

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.network.output_bias.device)


def name_part(network: Network, group: str, number: int) -> str:
    """As `xinda.engine.runtime` expects."""
    return f"{group}_{number}" + "_shared" * (group == "state" and network.is_shared(number))


def own_scores(logits: Tensor, columns: Tensor, penalties: Tensor) -> Tensor:
    """Each sentence's log probabilities over its own columns of the batch's logits."""
    return (logits.gather(2, columns.expand(-1, logits.shape[1], -1)) + penalties).log_softmax(2)
