"""Every setting of a training run, as a `--config` file gives it."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    ValidationError,
    model_validator,
)

from xinda.corpus.splitting import check_ratios
from xinda.errors import XindaError
from xinda.formats.files import read_lines
from xinda.training.networks import SHAPES, read_shape
from xinda.training.networks.base import Shape
from xinda.training.networks.transformer import TransformerShape
from xinda.training.weights import Precision

RATES = ("matrix_rate", "vector_rate", "embedding_rate")

Share = Annotated[float, Field(ge=0, le=1)]
Chance = Annotated[float, Field(ge=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def with_defaults(self, **defaults: Any) -> Self:
        """Replace the values that were not given."""
        return self.model_validate(defaults | self.model_dump(include=self.model_fields_set))


class DataSettings(Section):
    tokens: Literal["subwords", "characters", "words"] = "subwords"
    vocabulary_size: Annotated[int, Field(gt=0, le=64_000)] | None = None
    lower_case: bool = False
    min_frequency: PositiveInt = 1
    max_pairs: PositiveInt | None = None
    split: Annotated[list[float], AfterValidator(check_ratios)] | None = None
    weights: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    drop_worst: dict[str, Share] = Field(default_factory=dict)
    marked_share: Share = 0.3
    teach_slots: bool = False

    @model_validator(mode="after")
    def _suit_the_tokens(self) -> Self:
        if self.tokens == "subwords" and (self.lower_case or self.min_frequency > 1):
            raise ValueError('lower_case and min_frequency need tokens = "words" or "characters"')
        return self


class VectorSettings(Section):
    english: Path | None = None
    chinese: Path | None = None
    frozen: bool = False

    @property
    def paths(self) -> tuple[Path | None, Path | None]:
        return self.english, self.chinese


class LearningSettings(Section):
    optimiser: Literal["muon", "adam"] = "muon"
    rate: PositiveFloat | None = None
    matrix_rate: PositiveFloat = 3e-3
    vector_rate: PositiveFloat = 4e-3
    embedding_rate: PositiveFloat = 4e-3
    batch_tokens: PositiveInt = 2000
    batch_sentences: PositiveInt | None = None
    weight_decay: NonNegativeFloat = 0.05
    dropout: Chance | None = None  # None lets it grow with the epochs
    clip: PositiveFloat = 1.0
    teacher_forcing: Share = 1.0
    label_smoothing: Chance = 0.0
    sampled_softmax: bool = True
    warmup_steps: NonNegativeInt = 30
    decay_share: Share = 0.6
    embeddings_from: str | None = None
    teacher: Path | None = None
    teacher_share: Share = 0.8
    compile: bool = False

    @model_validator(mode="after")
    def _suit_one_another(self) -> Self:
        if self.compile and self.dropout is None:
            raise ValueError("compile needs a fixed dropout, such as 0.1")
        if self.teacher and self.teacher_forcing < 1:
            raise ValueError("a teacher needs teacher_forcing = 1")
        return self

    @model_validator(mode="before")
    @classmethod
    def _spread_rate(cls, given: Any) -> Any:
        has_rate = isinstance(given, dict) and given.get("rate") is not None
        return dict.fromkeys(RATES, given["rate"]) | given if has_rate else given


class StoppingSettings(Section):
    epochs: PositiveInt | None = None
    patience: PositiveInt | None = None
    watch: Literal["loss", "bleu"] = "loss"
    keep: Literal["last", "best"] = "last"
    average: PositiveInt = 1
    parent_share: Chance = 0.0


def _as_shape(given: Any) -> Any:
    return read_shape(given) if isinstance(given, dict) else given


class Settings(Section):
    precision: Precision = "int8"
    network: Annotated[SerializeAsAny[Shape], BeforeValidator(_as_shape)] = TransformerShape()
    data: DataSettings = DataSettings()
    vectors: VectorSettings = VectorSettings()
    learning: LearningSettings = LearningSettings()
    stopping: StoppingSettings = StoppingSettings()


def read_settings(path: Path | None, architecture: str | None = None) -> Settings:
    """`architecture` is the one that the command line names."""
    if architecture is not None and architecture not in SHAPES:
        raise XindaError(f"unknown architecture {architecture!r}; choose from {', '.join(SHAPES)}")
    try:
        fields = tomllib.loads("\n".join(read_lines(path))) if path else {}
        network = fields.setdefault("network", {})
        if architecture and isinstance(network, dict):
            network.setdefault("architecture", architecture)
        settings = Settings.model_validate(fields)
    except tomllib.TOMLDecodeError as error:
        raise XindaError(f"{path} is not valid TOML: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        key, cause = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            cause = "no such setting"
        raise XindaError(
            f"{path}, {key}: {cause[0].lower()}{cause[1:]}; see docs/settings.md"
        ) from error
    if architecture not in (None, named := settings.network.architecture):
        raise XindaError(f"{path} sets up a {named} network; leave out --arch {architecture}")
    if {"batch_tokens", "batch_sentences"} <= settings.learning.model_fields_set:
        raise XindaError(f"{path}: give either batch_tokens or batch_sentences, not both")
    return settings
