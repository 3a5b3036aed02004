"""Take steps until the limit, with validations and checkpoints along the way."""

import math
import time
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Protocol

from xinda.errors import XindaError
from xinda.formats.files import write_bytes
from xinda.training.batches import Batch
from xinda.training.history import History
from xinda.training.keeper import Keeper
from xinda.training.run_folder import RunFolder
from xinda.training.schedule import Progress, Schedule
from xinda.training.stepper import Stepper
from xinda.training.validation import Validator
from xinda.training.workers import Team

_CHECKPOINT_SECONDS = 90
_VALIDATIONS = 10  # in a run that does not count epochs
_STEPS_BETWEEN_VALIDATIONS = 10  # at least, or a tiny run would spend its time on them
_LOSSES_AVERAGED = 10
_MAX_FAILED_STEPS = 10


class Monitor(Protocol):
    """Whoever watches a run."""

    @property
    def wants_to_stop(self) -> bool: ...

    def say(self, message: str) -> None: ...

    def show(self, share_done: float, progress: Progress, loss: float) -> None: ...


@dataclass
class Loop:
    stepper: Stepper
    schedule: Schedule
    validator: Validator | None
    keeper: Keeper
    run: RunFolder
    team: Team
    monitor: Monitor

    def __post_init__(self) -> None:
        self._trainer, self._progress = self.stepper.trainer, self.stepper.trainer.progress
        self._losses: deque[float] = deque(maxlen=_LOSSES_AVERAGED)
        self._failed_steps = 0
        self._saved_at = time.monotonic()
        self._worker_wants_to_stop = False

    @property
    def is_done(self) -> bool:
        return self.schedule.limit.share_done(self._progress) >= 1 or self.keeper.has_lost_patience

    def train(self) -> None:
        progress, schedule = self._progress, self.schedule
        history = History(self.run.model, progress.steps)
        validated_round, validated_step = self._round(), progress.steps
        while not (self.is_done or self._worker_wants_to_stop or self.monitor.wants_to_stop):
            was_decaying = schedule.is_decaying(progress)
            progress.step_limit = schedule.limit.steps if was_decaying else None
            self._step(history)
            is_rested = progress.steps >= validated_step + _STEPS_BETWEEN_VALIDATIONS
            if self.is_done or (self._round() > validated_round and is_rested):
                validated_round, validated_step = self._round(), progress.steps
                self._validate(history)
            if schedule.limit.steps and schedule.is_decaying(progress) and not was_decaying:
                self._save(self.run.before_decay)
            if not self._failed_steps and time.monotonic() - self._saved_at > _CHECKPOINT_SECONDS:
                self._checkpoint()
                history.draw()
        self.team.tell(None)
        self._checkpoint()
        history.draw()

    def _step(self, history: History) -> None:
        progress = self._progress
        loss, self._worker_wants_to_stop = self.stepper.step(
            self.team.tell(self.schedule.pace(progress)), False
        )
        self._failed_steps = 0 if math.isfinite(loss) else self._failed_steps + 1
        if self._failed_steps >= _MAX_FAILED_STEPS:
            raise self._diverged()
        if self._failed_steps:
            self.monitor.say(f"Step {progress.steps:,} is skipped: its loss is not finite")
            return
        self._losses.append(loss)
        self.monitor.show(self.schedule.limit.share_done(progress), progress, fmean(self._losses))
        if progress.steps % _LOSSES_AVERAGED == 0 or progress.steps == 1 or self.is_done:
            history.add(progress, loss=fmean(self._losses), rate=progress.rate)

    def _round(self) -> int:
        """A validation is due whenever this rises."""
        if self.keeper.settings.epochs or self.keeper.settings.patience:
            return int(round(self._progress.epochs, 6))
        return int(self.schedule.limit.share_done(self._progress) * _VALIDATIONS)

    def _validate(self, history: History) -> None:
        if not self.validator:
            return
        self._check_weights()
        loss, bleu, samples = self.validator.validate()
        self.keeper.consider(loss, bleu)
        history.add(self._progress, validation_loss=loss, bleu=bleu)
        lines = [
            f"Step {self._progress.steps:,}, epoch {self._progress.epochs:.1f}: "
            f"validation loss {loss:.3f}, BLEU {bleu:.1f}",
            *(f"    {english[:100]}  →  {chinese[:60]}" for english, chinese in samples),
        ]
        self.monitor.say("\n".join(lines))

    def _checkpoint(self) -> None:
        self._save(self.run.checkpoint)
        self.keeper.prune()
        self._saved_at = time.monotonic()

    def _save(self, path: Path) -> None:
        self._check_weights()
        write_bytes(path, self._trainer.serialize())

    def _check_weights(self) -> None:
        """The last step may have ruined them, and those must not replace good ones."""
        if not math.isfinite(self._trainer.validate(self._probe)):
            raise self._diverged()

    @cached_property
    def _probe(self) -> list[Batch]:
        return self.stepper.stream.sample()[:1]

    def _diverged(self) -> XindaError:
        kept = "; the last good checkpoint is kept" if self.run.checkpoint.exists() else ""
        return XindaError(
            f"the loss is not finite at step {self._progress.steps:,}{kept}; "
            "lower the learning rates in --config"
        )
