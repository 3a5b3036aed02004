"""How long a run lasts, and its learning rate: a warm-up, a hold, then a linear decay."""

import math
from dataclasses import dataclass

from xinda.errors import XindaError
from xinda.training.settings import LearningSettings
from xinda.training.trainer import Progress

DEFAULT_MINUTES = 5.0

_FINAL_RATE = 0.02
_WHOLE_VOCABULARY_SHARE = 0.03


@dataclass(frozen=True)
class Limit:
    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        if self.minutes is not None and self.steps is not None:
            raise XindaError("give either --minutes or --steps, not both")
        for name, value in (("--minutes", self.minutes), ("--steps", self.steps)):
            if value is not None and not 0 < value < math.inf:
                raise XindaError(f"{name} must be above 0, not {value}")

    def share_done(self, progress: Progress) -> float:
        if self.steps:
            return progress.steps / self.steps
        return progress.seconds / (60 * (self.minutes or DEFAULT_MINUTES))

    def __str__(self) -> str:
        return (
            f"{self.steps:,} steps"
            if self.steps
            else f"{self.minutes or DEFAULT_MINUTES:g} minutes"
        )


@dataclass(frozen=True)
class Schedule:
    limit: Limit
    settings: LearningSettings

    def is_decaying(self, progress: Progress) -> bool:
        return self.limit.share_done(progress) > 1 - self.settings.decay_share

    def rate(self, progress: Progress) -> float:
        """The share of the peak rate for the next step."""
        warmed = min(1, (progress.steps + 1) / self.settings.warmup_steps)
        left = (1 - self.limit.share_done(progress)) / self.settings.decay_share
        return warmed * (max(_FINAL_RATE, left) if self.is_decaying(progress) else 1)

    def scores_whole_vocabulary(self, progress: Progress) -> bool:
        return self.limit.share_done(progress) >= 1 - _WHOLE_VOCABULARY_SHARE
