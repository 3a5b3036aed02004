"""How long a run lasts, and its learning rate: a warm-up, a hold, then a linear decay."""

import math
from dataclasses import dataclass, field

from xinda.errors import XindaError
from xinda.training.batches import Place
from xinda.training.settings import LearningSettings

DEFAULT_MINUTES = 5.0

_FINAL_RATE = 0.02
_WHOLE_VOCABULARY_SHARE = 0.03
# Dropout only slows a network that has yet to see a pair twice.
_EPOCHS_WITHOUT_DROPOUT, _DROPOUT_PER_EPOCH, _MOST_DROPOUT = 2, 0.04, 0.3


@dataclass
class Progress:
    steps: int = 0
    tokens: int = 0
    epochs: float = 0.0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    place: Place = field(default_factory=Place)
    step_limit: int | None = None  # for which the rate has been decaying, if it has
    rate: float = 0.0  # the last step's share of the peak
    validations: list[tuple[int, float, float]] = field(default_factory=list)  # step, loss, BLEU
    dev_checksum: int = 0  # of the pairs that those were measured on


@dataclass(frozen=True)
class Limit:
    minutes: float | None = None
    steps: int | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        if self.minutes is not None and self.steps is not None:
            raise XindaError("give either --minutes or --steps, not both")
        for name, value in (("--minutes", self.minutes), ("--steps", self.steps)):
            if value is not None and not 0 < value < math.inf:
                raise XindaError(f"{name} must be above 0, not {value}")

    def share_done(self, progress: Progress) -> float:
        """Of whichever limit is nearest."""
        done = {
            "minutes": progress.seconds / 60,
            "steps": progress.steps,
            "epochs": progress.epochs,
        }
        return max(round(done[unit] / limit, 9) for unit, limit in self._limits.items())

    @property
    def _limits(self) -> dict[str, float]:
        given = {unit: limit for unit, limit in vars(self).items() if limit}
        return given or {"minutes": DEFAULT_MINUTES}

    def __str__(self) -> str:
        return " or ".join(f"{limit:,.10g} {unit}" for unit, limit in self._limits.items())


@dataclass(frozen=True)
class Pace:
    """How to take one step."""

    rate: float  # as a share of the peak
    dropout: float
    whole_vocabulary: bool


@dataclass(frozen=True)
class Schedule:
    limit: Limit
    settings: LearningSettings

    def is_decaying(self, progress: Progress) -> bool:
        return 1 - self.limit.share_done(progress) < self.settings.decay_share > 0

    def pace(self, progress: Progress) -> Pace:
        settings, left = self.settings, 1 - self.limit.share_done(progress)
        rate = max(_FINAL_RATE, left / settings.decay_share) if self.is_decaying(progress) else 1
        if settings.warmup_steps:  # which a run repeats when it is extended after its decay
            rate = min(rate, progress.rate + 1 / settings.warmup_steps)
        dropout = settings.dropout
        if dropout is None:
            repeats = max(0, progress.epochs - _EPOCHS_WITHOUT_DROPOUT)
            dropout = min(_MOST_DROPOUT, _DROPOUT_PER_EPOCH * repeats)
        return Pace(rate, dropout, left <= _WHOLE_VOCABULARY_SHARE or not settings.sampled_softmax)
