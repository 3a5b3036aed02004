"""A network with its optimisers: one step of learning, and a checkpoint of all its state."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from xinda.errors import XindaError
from xinda.training.batches import Batch, Place
from xinda.training.loss import CandidateSampler, Loss, Teacher
from xinda.training.machine import Machine
from xinda.training.muon import Muon
from xinda.training.networks.base import Network
from xinda.training.schedule import Pace, Progress
from xinda.training.settings import LearningSettings
from xinda.training.workers import Team


class Trainer:
    def __init__(
        self,
        network: Network,
        sampler: CandidateSampler,
        settings: LearningSettings,
        machine: Machine,
        team: Team,
        seed: int,
        teacher: Teacher | None = None,
    ) -> None:
        self.network = network.to(machine.device)
        self.progress = Progress()
        self.frozen_rows: dict[str, Tensor] = {}  # of tables, by their names
        self._sampler, self._machine, self._team, self._seed = sampler, machine, team, seed
        self._clip, self._is_compiled = settings.clip, settings.compile
        self._optimisers = _build_optimisers(network, settings, machine.dtype)
        self._peak_rates = [
            (group, group["lr"])
            for optimiser in self._optimisers.values()
            for group in optimiser.param_groups
        ]
        for part in network.parameters():
            if part.requires_grad:
                part.grad = torch.zeros_like(part)  # dense, for sparse gradients to add up in
        if team.size > 1 or settings.compile or machine.is_gpu:
            for table in network.modules():
                if isinstance(table, nn.Embedding):
                    table.sparse = False  # which suits only one CPU process, uncompiled
        if teacher:
            teacher.network.requires_grad_(False).to(machine.device)
        loss = Loss(network, settings.teacher_forcing, settings.label_smoothing, teacher)
        if settings.compile:
            loss.compile_parts()
        self._loss = DistributedDataParallel(loss) if team.size > 1 else loss

    def step(self, batches: Sequence[Batch], pace: Pace) -> float:
        """Learn from some batches, and return this worker's part of their mean loss.

        If the gradient is not finite, nothing is learnt.
        """
        self.network.train().zero_grad(set_to_none=False)
        for layer in self.network.modules():
            if isinstance(layer, nn.Dropout):
                layer.p = pace.dropout
        tokens = sum(batch.tokens for batch in batches)
        with self._team.contact():
            loss = self._find_gradients(batches, tokens, pace.whole_vocabulary)
        self.progress.steps += 1
        self.progress.tokens += tokens
        if not nn.utils.clip_grad_norm_(self.network.parameters(), self._clip).isfinite():
            return float("nan")
        self._update(pace.rate)
        return loss

    def _find_gradients(self, batches: Sequence[Batch], tokens: int, whole: bool) -> float:
        """Workers take whole batches if those come out even, and else some rows of each."""
        rank, size = self._team.rank, self._team.size
        is_even = len(batches) % size == 0
        own = list(enumerate(batches))[rank::size] if is_even else list(enumerate(batches))
        total = torch.zeros((), device=self._machine.device)
        for number, batch in own:
            rng = np.random.default_rng([self._seed, self.progress.steps, number])
            torch.manual_seed(rng.integers(2**62) + (0 if is_even else rank))
            sample = None if whole else self._sampler.sample(batch, rng)
            can_wait = isinstance(self._loss, DistributedDataParallel) and number != own[-1][0]
            with self._loss.no_sync() if can_wait else nullcontext():  # type: ignore[operator]
                with self._machine.autocast():
                    loss = self._loss(batch if is_even else batch.part(rank, size), sample) / tokens
                (loss * size).backward()  # since workers' gradients are averaged
            total += loss.detach()
        return total.item()

    @torch.no_grad()
    def _update(self, rate: float) -> None:
        for group, peak in self._peak_rates:
            group["lr"] = peak * rate
        tables = [
            (self.network.get_parameter(name), rows) for name, rows in self.frozen_rows.items()
        ]
        frozen = [table[rows] for table, rows in tables]
        for optimiser in self._optimisers.values():
            optimiser.step()
        for (table, rows), vectors in zip(tables, frozen, strict=True):
            table[rows] = vectors

    @torch.no_grad()
    def validate(self, batches: Sequence[Batch]) -> float:
        plain_loss = Loss(self.network.eval())
        with self._machine.autocast(), self.uncompiled():
            loss = sum(float(plain_loss(batch)) for batch in batches)
        return loss / sum(batch.tokens for batch in batches)

    def uncompiled(self) -> AbstractContextManager[object]:
        """For any use but a training step, which would else be compiled anew."""
        return torch.compiler.set_stance("force_eager") if self._is_compiled else nullcontext()

    def serialize(self) -> bytes:
        tensors = {f"network/{name}": part for name, part in self.network.state_dict().items()}
        tensors |= {f"frozen/{name}": rows for name, rows in self.frozen_rows.items()}
        for owner, optimiser in self._optimisers.items():
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{owner}/{index}/{name}": part for name, part in state.items()}
        return safetensors.torch.save(tensors, {"progress": json.dumps(asdict(self.progress))})

    def restore(self, checkpoint: bytes, progress: Progress) -> None:
        self.progress = progress
        owned: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, part in safetensors.torch.load(checkpoint).items():
            owner, _, name = key.partition("/")
            owned[owner][name] = part.to(self._machine.device, copy=True)
        self.network.load_state_dict(owned["network"])
        self.frozen_rows = owned["frozen"]
        for owner, optimiser in self._optimisers.items():
            parts = [each for group in optimiser.param_groups for each in group["params"]]
            for key, part in owned[owner].items():
                index, _, name = key.partition("/")
                optimiser.state[parts[int(index)]][name] = part


def _build_optimisers(
    network: Network, settings: LearningSettings, dtype: torch.dtype
) -> dict[str, torch.optim.Optimizer]:
    decay = settings.weight_decay
    matrices = [layer.weight for layer in network.modules() if isinstance(layer, nn.Linear)]
    tables = [
        part for name, part in network.named_parameters() if name.endswith("embedding.weight")
    ]
    vectors = [part for part in network.parameters() if part not in {*tables, *matrices}]
    groups = [
        {"params": tables, "lr": settings.embedding_rate, "weight_decay": decay / 5},
        {"params": vectors, "lr": settings.vector_rate, "weight_decay": 0},
    ]
    if settings.optimiser == "adam":
        groups.append({"params": matrices, "lr": settings.matrix_rate, "weight_decay": decay})
        return {"adam": torch.optim.AdamW(groups, fused=True)}
    return {
        "muon": Muon(matrices, settings.matrix_rate, decay, dtype),
        "adam": torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True),
    }


def read_progress(checkpoint: Path) -> Progress:
    try:
        with safe_open(checkpoint, "pt") as file:
            fields = json.loads(file.metadata()["progress"])
    except (OSError, SafetensorError) as error:
        raise XindaError(
            f"{checkpoint} is damaged; train into a new folder, with --from if this one has a model"
        ) from error
    return Progress(**fields | {"place": Place(*fields["place"])})
