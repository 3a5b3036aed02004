"""Every setting of a training run, as a `--config` file gives it."""

import tomllib
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from xinda.engine.folder import ModelFolder
from xinda.errors import XindaError
from xinda.formats.files import read_lines
from xinda.training.networks.transformer import TransformerShape
from xinda.training.weights import Precision

_FINE_TUNING_RATE = 0.1

Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class DataSettings(Section):
    vocabulary_size: Annotated[int, Field(gt=0, le=64_000)] | None = None
    weights: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    drop_worst: dict[str, Share] = Field(default_factory=dict)
    marked_share: Share = 0.3


class LearningSettings(Section):
    batch_tokens: PositiveInt = 2000
    matrix_rate: PositiveFloat = 3e-3
    vector_rate: PositiveFloat = 4e-3
    embedding_rate: PositiveFloat = 4e-3
    weight_decay: NonNegativeFloat = 0.05
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    warmup_steps: PositiveInt = 30
    decay_share: Annotated[float, Field(ge=0.05, le=1)] = 0.6
    embeddings_from: str | None = None


class Settings(Section):
    precision: Precision = "int8"
    network: TransformerShape = TransformerShape()
    data: DataSettings = DataSettings()
    learning: LearningSettings = LearningSettings()

    def for_fine_tuning(self, parent: ModelFolder) -> Self:
        """Take the parent's shape, and gentler rates in the place of the default ones."""
        try:
            shape = TransformerShape.model_validate(parent.manifest.network)
        except ValidationError as error:
            raise XindaError(
                f"{parent.path} has a network that this Xinda cannot train; upgrade it"
            ) from error
        for name in self.network.model_fields_set:
            if (wanted := getattr(self.network, name)) != (found := getattr(shape, name)):
                raise XindaError(
                    f"{parent.path} has {name} {found}, not {wanted}; remove it from --config"
                )
        rates = {
            name: rate * _FINE_TUNING_RATE
            for name, rate in self.learning
            if name.endswith("_rate") and name not in self.learning.model_fields_set
        }
        learning = self.learning.model_copy(update=rates)
        return self.model_copy(update={"network": shape, "learning": learning})


def read_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads("\n".join(read_lines(path, "utf-8"))))
    except tomllib.TOMLDecodeError as error:
        raise XindaError(f"{path} is not valid TOML: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        cause = "no such setting" if first["type"] == "extra_forbidden" else first["msg"].lower()
        raise XindaError(f"{path}, {key}: {cause}; see docs/training.md") from error
