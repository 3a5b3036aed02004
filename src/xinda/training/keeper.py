"""Which weights a run ends with: the last or the best, alone or averaged, and when to give up."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch

from xinda.corpus.marking import Pair
from xinda.formats.files import make_folder, write_bytes
from xinda.training.run_folder import RunFolder
from xinda.training.schedule import Progress
from xinda.training.settings import StoppingSettings
from xinda.training.trainer import Trainer, read_progress


@dataclass(frozen=True)
class Keeper:
    trainer: Trainer
    settings: StoppingSettings
    run: RunFolder

    def begin(self, dev: Sequence[Pair]) -> None:
        """Validations on other pairs cannot be compared, and are forgotten."""
        checksum = zlib.crc32("".join(pair.english + pair.chinese for pair in dev).encode())
        if checksum != (progress := self.trainer.progress).dev_checksum:
            progress.validations, progress.dev_checksum = [], checksum

    @property
    def has_lost_patience(self) -> bool:
        ratings = list(map(self._rate, self.trainer.progress.validations))
        since_best = len(ratings) - 1 - ratings.index(max(ratings)) if ratings else 0
        return since_best >= (self.settings.patience or float("inf"))

    def consider(self, loss: float, bleu: float) -> None:
        """Note a validation of the present weights, and store them if they may be wanted."""
        progress = self.trainer.progress
        progress.validations.append((progress.steps, loss, bleu))
        if progress.steps in self._wanted_steps(progress):
            make_folder(self.run.snapshots)
            weights = safetensors.torch.save(self.trainer.network.state_dict())
            write_bytes(self._path(progress.steps), weights)

    def prune(self) -> None:
        """Call this after a checkpoint. It keeps what any checkpoint of the run needs."""
        saved = (path for path in (self.run.checkpoint, self.run.before_decay) if path.exists())
        wanted = {
            self._path(step) for path in saved for step in self._wanted_steps(read_progress(path))
        }
        for path in {*self.run.snapshots.glob("*.safetensors")} - wanted:
            path.unlink()

    def load_kept(self, say: Callable[[str], None]) -> list[int]:
        """Put the kept weights into the network, and return the steps that they come from."""
        progress = self.trainer.progress
        wanted = self._wanted_steps(progress)
        if self.settings.keep == "last" and progress.steps not in wanted:
            return []  # a run that was stopped midway has newer weights than any snapshot
        if len(steps := [step for step in wanted if self._path(step).exists()]) < len(wanted):
            say("Some weights that [stopping] asks for were not kept, since it was set later")
        if steps:
            each = [safetensors.torch.load_file(self._path(step)) for step in steps]
            self.trainer.network.load_state_dict(
                {name: torch.stack([one[name] for one in each]).mean(0) for name in each[0]}
            )
        return sorted(steps)

    def _rate(self, validation: tuple[int, float, float]) -> tuple[float, ...]:
        """Higher is better. The loss settles ties, as when BLEU is still 0."""
        _, loss, bleu = validation
        return (-loss,) if self.settings.watch == "loss" else (bleu, -loss)

    def _wanted_steps(self, progress: Progress) -> list[int]:
        validations = progress.validations
        if self.settings.keep == "best":
            validations = sorted(validations, key=self._rate)
        elif self.settings.average == 1:
            return []
        return [step for step, *_ in validations[-self.settings.average :]]

    def _path(self, step: int) -> Path:
        return self.run.snapshots / f"step-{step}.safetensors"
