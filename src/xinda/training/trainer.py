"""A network with its optimisers: one step of learning, and a checkpoint of all its state."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from xinda.errors import XindaError
from xinda.formats.files import write_bytes
from xinda.training.batches import Batch, Place
from xinda.training.loss import CandidateSampler, summed_loss
from xinda.training.machine import Machine
from xinda.training.muon import Muon
from xinda.training.networks.base import Network
from xinda.training.settings import LearningSettings

_MAX_GRADIENT_NORM = 1.0


@dataclass
class Progress:
    steps: int = 0
    tokens: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    place: Place = field(default_factory=Place)
    step_limit: int | None = None  # for which the rate has been decaying, if it has


class Trainer:
    def __init__(
        self,
        network: Network,
        sampler: CandidateSampler,
        settings: LearningSettings,
        machine: Machine,
        seed: int,
    ) -> None:
        self.network = network.to(machine.device)
        self.progress = Progress()
        self._sampler, self._machine, self._seed = sampler, machine, seed
        matrices = [layer.weight for layer in network.modules() if isinstance(layer, nn.Linear)]
        table = network.embedding.weight
        vectors = [part for part in network.parameters() if part not in {table, *matrices}]
        groups = [
            {
                "params": [table],
                "lr": settings.embedding_rate,
                "weight_decay": settings.weight_decay / 5,
            },
            {"params": vectors, "lr": settings.vector_rate, "weight_decay": 0},
        ]
        self._optimisers = {
            "muon": Muon(matrices, settings.matrix_rate, settings.weight_decay, machine.dtype),
            "adam": torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True),
        }
        self._peak_rates = [
            (group, group["lr"])
            for optimiser in self._optimisers.values()
            for group in optimiser.param_groups
        ]
        for part in network.parameters():
            part.grad = torch.zeros_like(part)  # dense, for sparse gradients to add up in

    def step(self, batches: Sequence[Batch], rate: float, whole_vocabulary: bool) -> float:
        """Learn from some batches at a share of the peak `rate`, and return their mean loss.

        If that is not finite, nothing is learnt.
        """
        rng = np.random.default_rng([self._seed, self.progress.steps])
        torch.manual_seed(rng.integers(2**62))
        self.network.train().zero_grad(set_to_none=False)
        tokens = sum(batch.tokens for batch in batches)
        losses = []
        for batch in batches:
            sample = None if whole_vocabulary else self._sampler.sample(batch, rng)
            with self._machine.autocast():
                loss = summed_loss(self.network, batch, sample) / tokens
            loss.backward()
            losses.append(loss.detach())
        self.progress.steps += 1
        self.progress.tokens += tokens
        if not nn.utils.clip_grad_norm_(self.network.parameters(), _MAX_GRADIENT_NORM).isfinite():
            return float("nan")
        for group, peak in self._peak_rates:
            group["lr"] = peak * rate
        for optimiser in self._optimisers.values():
            optimiser.step()
        return float(sum(losses))

    @torch.no_grad()
    def validate(self, batches: Sequence[Batch]) -> float:
        self.network.eval()
        with self._machine.autocast():
            loss = sum(float(summed_loss(self.network, batch)) for batch in batches)
        return loss / sum(batch.tokens for batch in batches)

    def save(self, path: Path) -> None:
        tensors = {f"network/{name}": part for name, part in self.network.state_dict().items()}
        for owner, optimiser in self._optimisers.items():
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{owner}/{index}/{name}": part for name, part in state.items()}
        metadata = {"progress": json.dumps(asdict(self.progress))}
        write_bytes(path, safetensors.torch.save(tensors, metadata))

    def load(self, path: Path) -> None:
        self.progress = read_progress(path)
        owned: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, part in safetensors.torch.load(path.read_bytes()).items():
            owner, _, name = key.partition("/")
            owned[owner][name] = part
        self.network.load_state_dict(owned["network"])
        for owner, optimiser in self._optimisers.items():
            for key, part in owned[owner].items():
                index, _, name = key.partition("/")
                parts = [each for group in optimiser.param_groups for each in group["params"]]
                optimiser.state[parts[int(index)]][name] = part.to(self._machine.device, copy=True)


def read_progress(checkpoint: Path) -> Progress:
    try:
        with safe_open(checkpoint, "pt") as file:
            fields = json.loads(file.metadata()["progress"])
    except (OSError, SafetensorError) as error:
        raise XindaError(
            f"{checkpoint} is damaged; train into a new folder, with --from if this one has a model"
        ) from error
    return Progress(**fields | {"place": Place(*fields["place"])})
