"""What every worker does: draw the same batches, and learn from its part of them."""

import time
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray

from xinda.corpus.examples import Examples
from xinda.training.batches import BatchStream
from xinda.training.loss import CandidateSampler, Teacher
from xinda.training.machine import Machine
from xinda.training.networks.base import Sizes
from xinda.training.schedule import Pace
from xinda.training.settings import Settings
from xinda.training.trainer import Trainer
from xinda.training.workers import Team

_STEPS_PER_BATCH_SIZE = 250


@dataclass(frozen=True)
class Plan:
    """All that decides a run's batches and network."""

    settings: Settings
    sizes: Sizes
    examples: Examples
    weights: NDArray[np.float64]  # how many times an epoch shows each example, on average
    marked_share: float
    tokens_at_once: int
    seed: int
    earlier_steps: int  # of the model that this run started from
    teacher: Teacher | None


class Stepper:
    def __init__(self, plan: Plan, machine: Machine, team: Team) -> None:
        learning = plan.settings.learning
        torch.manual_seed(plan.seed)
        network = plan.settings.network.build(plan.sizes)
        sampler = CandidateSampler(plan.examples, plan.sizes.target)
        self.trainer = Trainer(network, sampler, learning, machine, team, plan.seed, plan.teacher)
        self._batches_in_step = (
            1 if learning.batch_sentences else -(-learning.batch_tokens // plan.tokens_at_once)
        )
        self.stream = BatchStream(
            plan.examples,
            plan.weights,
            plan.marked_share,
            learning.batch_tokens // self._batches_in_step,
            learning.batch_sentences,
            plan.seed,
            machine.batch_makers,
        )
        self._earlier_steps, self._team = plan.earlier_steps, team

    def step(self, pace: Pace, wants_to_stop: bool) -> tuple[float, bool]:
        """The step's mean loss, and whether any worker was asked to stop."""
        progress = self.trainer.progress
        began, cpu_began = time.monotonic(), time.process_time()
        # A young network learns more from many small steps than from a few large ones.
        age = self._earlier_steps + progress.steps
        count = min(self._batches_in_step, 1 + age // _STEPS_PER_BATCH_SIZE)
        batches, places = zip(*islice(self.stream.batches(progress.place), count), strict=True)
        own = self.trainer.step(batches, pace), time.process_time() - cpu_began, wants_to_stop
        loss, cpu_seconds, stops = self._team.total(own)
        progress.place, progress.rate = places[-1], pace.rate
        progress.epochs += sum(len(batch.source) for batch in batches) / self.stream.epoch_pairs
        progress.seconds += time.monotonic() - began
        progress.cpu_seconds += cpu_seconds
        return loss, stops > 0
