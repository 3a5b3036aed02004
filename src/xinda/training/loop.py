"""Take steps until the limit, with checkpoints along the way."""

import math
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Protocol

from xinda.errors import XindaError
from xinda.training.batches import Batch, BatchStream, Place
from xinda.training.run_folder import RunFolder
from xinda.training.schedule import Schedule
from xinda.training.trainer import Progress, Trainer

_CHECKPOINT_SECONDS = 90
_VALIDATIONS = 10
_LOSSES_AVERAGED = 20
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
        losses: deque[float] = deque(maxlen=_LOSSES_AVERAGED)
        failed_steps = 0
        while limit.share_done(progress) < 1 and not self.monitor.wants_to_stop:
            was_decaying = self.schedule.is_decaying(progress)
            if math.isfinite(loss := self._step(batches)):
                failed_steps = 0
                losses.append(loss)
                self.monitor.show(limit.share_done(progress), progress, fmean(losses))
            elif (failed_steps := failed_steps + 1) < _MAX_FAILED_STEPS:
                self.monitor.say(f"Step {progress.steps:,} is skipped: its loss is not finite")
            else:
                raise self._diverged()
            if limit.steps and self.schedule.is_decaying(progress) and not was_decaying:
                self._save(self.run.before_decay)
            if not failed_steps and time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                self._save(self.run.checkpoint)
                saved_at = time.monotonic()
            if self.dev and validations < (due := int(limit.share_done(progress) * _VALIDATIONS)):
                validations, loss = due, self.trainer.validate(self.dev)
                self.monitor.say(f"Step {progress.steps:,}: validation loss {loss:.3f}")
        self._save(self.run.checkpoint)

    def _step(self, batches: Iterator[tuple[Batch, Place]]) -> float:
        progress, schedule = self.trainer.progress, self.schedule
        began, cpu_began = time.monotonic(), time.process_time()
        # A young network learns more from many small steps than from a few large ones.
        age = self.earlier_steps + progress.steps
        count = min(self.batches_in_step, 1 + age // _STEPS_PER_BATCH_SIZE)
        taken, places = zip(*islice(batches, count), strict=True)
        progress.step_limit = schedule.limit.steps if schedule.is_decaying(progress) else None
        loss = self.trainer.step(
            taken, schedule.rate(progress), schedule.scores_whole_vocabulary(progress)
        )
        progress.place = places[-1]
        progress.seconds += time.monotonic() - began
        progress.cpu_seconds += time.process_time() - cpu_began
        return loss

    def _save(self, path: Path) -> None:
        """The last step may have ruined the weights, and those must not replace good ones."""
        if not math.isfinite(self.trainer.validate(self._probe)):
            raise self._diverged()
        self.trainer.save(path)

    @cached_property
    def _probe(self) -> list[Batch]:
        return self.stream.sample()[:1]

    def _diverged(self) -> XindaError:
        kept = "; the last good checkpoint is kept" if self.run.checkpoint.exists() else ""
        return XindaError(
            f"the loss is not finite at step {self.trainer.progress.steps:,}{kept}; "
            "lower the learning rates in --config"
        )
