"""Take steps until the limit, with checkpoints along the way."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import Protocol

from xinda.errors import XindaError
from xinda.training.batches import Batch, BatchStream
from xinda.training.run_folder import RunFolder
from xinda.training.schedule import Schedule
from xinda.training.trainer import Progress, Trainer

_CHECKPOINT_SECONDS = 90
_VALIDATIONS = 10
_MAX_FAILED_STEPS = 10
_STEPS_PER_BATCH_SIZE = 250


class Monitor(Protocol):
    """Whoever watches a run."""

    @property
    def wants_to_stop(self) -> bool: ...

    def say(self, message: str) -> None: ...

    def show(self, share_done: float, progress: Progress, loss: float) -> None: ...


@dataclass
class Loop:
    trainer: Trainer
    stream: BatchStream
    dev: Sequence[Batch]
    schedule: Schedule
    run: RunFolder
    monitor: Monitor
    batches_in_step: int
    earlier_steps: int  # of the model that this run started from

    def train(self) -> None:
        progress, limit = self.trainer.progress, self.schedule.limit
        batches = self.stream.batches(progress.place)
        saved_at, validations = time.monotonic(), int(limit.share_done(progress) * _VALIDATIONS)
        losses: list[float] = []
        failed_steps = 0
        while limit.share_done(progress) < 1 and not self.monitor.wants_to_stop:
            began, cpu_began = time.monotonic(), time.process_time()
            was_decaying = self.schedule.is_decaying(progress)
            taken, places = zip(*islice(batches, self._batches_now()), strict=True)
            loss = self.trainer.step(
                taken, self.schedule.rate(progress), self.schedule.scores_whole_vocabulary(progress)
            )
            progress.place = places[-1]
            progress.step_limit = limit.steps if was_decaying else None
            progress.seconds += time.monotonic() - began
            progress.cpu_seconds += time.process_time() - cpu_began
            if not math.isfinite(loss):
                self._skip_step(failed_steps := failed_steps + 1)
                continue
            failed_steps = 0
            losses.append(loss)
            self.monitor.show(limit.share_done(progress), progress, fmean(losses[-20:]))
            if limit.steps and self.schedule.is_decaying(progress) and not was_decaying:
                self.trainer.save(self.run.before_decay)
            if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                self.trainer.save(self.run.checkpoint)
                saved_at = time.monotonic()
            if self.dev and validations < int(limit.share_done(progress) * _VALIDATIONS):
                validations = int(limit.share_done(progress) * _VALIDATIONS)
                loss = self.trainer.validate(self.dev)
                self.monitor.say(f"Step {progress.steps:,}: validation loss {loss:.3f}")
        if failed_steps:
            raise self._diverged()
        self.trainer.save(self.run.checkpoint)

    def _batches_now(self) -> int:
        """A young network learns more from many small steps than from a few large ones."""
        age = self.earlier_steps + self.trainer.progress.steps
        return min(self.batches_in_step, 1 + age // _STEPS_PER_BATCH_SIZE)

    def _skip_step(self, failed_steps: int) -> None:
        if failed_steps >= _MAX_FAILED_STEPS:
            raise self._diverged()
        self.monitor.say(f"Step {self.trainer.progress.steps:,} is skipped: its loss is not finite")

    def _diverged(self) -> XindaError:
        kept = "; the last good checkpoint is kept" if self.run.checkpoint.exists() else ""
        return XindaError(
            f"the loss is not finite at step {self.trainer.progress.steps:,}{kept}; "
            "lower the learning rates in --config"
        )
