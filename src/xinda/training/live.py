"""Run a network in PyTorch under the engine's own search, with no export."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from xinda.engine.model import Model
from xinda.engine.runtime import Arrays
from xinda.engine.search import SearchOptions
from xinda.engine.shortlist import Ids
from xinda.glossary import Glossary
from xinda.lines import Line
from xinda.text.segments import Segment
from xinda.training.networks.base import Network


@dataclass(frozen=True)
class LiveGraphs:
    network: Network

    @torch.no_grad()
    def encode(self, source: Ids, candidates: Ids) -> Arrays:
        memory = self.network.eval().encode(self._tensor(source))
        groups = {"memory": memory, "state": self.network.start(memory)}
        return {"table": candidates} | {
            f"{name}_{number}": part.cpu().numpy()
            for name, parts in groups.items()
            for number, part in enumerate(parts)
        }

    @torch.no_grad()
    def decode(self, inputs: Arrays) -> Sequence[NDArray[Any]]:
        given = {name: self._tensor(array) for name, array in inputs.items()}
        memory, state = (
            [part for name, part in given.items() if name.startswith(group)]
            for group in ("memory", "state")
        )
        outputs, state = self.network.step(given["previous"], given["position"], memory, state)
        logits = self.network.score(outputs, given["table"])
        scores = own_scores(logits, given["columns"], given["penalties"])
        return [part.cpu().numpy() for part in (scores, *state)]

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.network.output_bias.device)


def own_scores(logits: Tensor, columns: Tensor, penalties: Tensor) -> Tensor:
    """Each sentence's log probabilities over its own columns of the batch's logits."""
    return (logits.gather(2, columns.expand(-1, logits.shape[1], -1)) + penalties).log_softmax(2)


def draft_lines(model: Model, texts: Sequence[str], beam: int = 1) -> list[Line]:
    """Search once. A young network fails most checks, and searching again would not mend it."""
    glossary = Glossary()
    lines = [Line(Segment(text), glossary, model.vocabulary) for text in texts]
    drafts = [draft for line in lines for draft in line.drafts]
    found = model.search([draft.request for draft in drafts], SearchOptions(beam))
    for draft, hypotheses in zip(drafts, found, strict=True):
        draft.consider(hypotheses, model.vocabulary)
    return lines
