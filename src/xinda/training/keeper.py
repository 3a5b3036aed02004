"""Which weights a run ends with: the last or the best, alone or averaged, and when to give up."""

from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch

from xinda.formats.files import make_folder, write_bytes
from xinda.training.settings import StoppingSettings
from xinda.training.trainer import Trainer


@dataclass(frozen=True)
class Keeper:
    """The trainer's progress lists each validation's step and rating, where higher is better."""

    trainer: Trainer
    settings: StoppingSettings
    folder: Path

    @property
    def has_lost_patience(self) -> bool:
        ratings = [rating for _, rating in self.trainer.progress.validations]
        since_best = len(ratings) - 1 - ratings.index(max(ratings)) if ratings else 0
        return since_best >= (self.settings.patience or float("inf"))

    def consider(self, loss: float, bleu: float) -> None:
        """Note a validation of the present weights, and store them if they may be wanted."""
        progress = self.trainer.progress
        # The loss settles ties, as when BLEU is still 0.
        rating = -loss if self.settings.watch == "loss" else bleu - loss / 1000
        progress.validations.append((progress.steps, rating))
        if progress.steps in self._wanted_steps():
            make_folder(self.folder)
            weights = safetensors.torch.save(self.trainer.network.state_dict())
            write_bytes(self._path(progress.steps), weights)

    def prune(self) -> None:
        """Call this after a checkpoint, since the one before it may need more snapshots."""
        for path in {*self.folder.glob("*.safetensors")} - {*map(self._path, self._wanted_steps())}:
            path.unlink()

    def load_kept(self) -> list[int]:
        """Put the kept weights into the network, and say from which steps they come."""
        steps = [step for step in self._wanted_steps() if self._path(step).exists()]
        if self.settings.keep == "last" and self.trainer.progress.steps not in steps:
            return []  # a run that was stopped midway has newer weights than any snapshot
        if steps:
            each = [safetensors.torch.load_file(self._path(step)) for step in steps]
            self.trainer.network.load_state_dict(
                {name: torch.stack([one[name] for one in each]).mean(0) for name in each[0]}
            )
        return sorted(steps)

    def _wanted_steps(self) -> list[int]:
        validations = self.trainer.progress.validations
        if self.settings.keep == "best":
            validations = sorted(validations, key=lambda validation: validation[1])
        elif self.settings.average == 1:
            return []
        return [step for step, _ in validations[-self.settings.average :]]

    def _path(self, step: int) -> Path:
        return self.folder / f"step-{step}.safetensors"
