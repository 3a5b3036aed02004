"""The settings that a user left out, chosen to suit the corpus and the network."""

from typing import Any

from xinda.engine.folder import Manifest
from xinda.errors import XindaError
from xinda.training.networks import read_shape
from xinda.training.networks.base import Shape, by_corpus
from xinda.training.networks.recurrent import RecurrentShape
from xinda.training.settings import RATES, Settings

_RATE_TIMES_WIDTH = 1.2
_RECURRENT_SHARE = 0.4  # these networks stop learning at the others' rate
_MOST_PAIRS_TO_ADAPT_TO = 20_000  # more can keep a model's old skills alive by themselves


def choose_shape(wanted: Shape, pairs: int, has_vectors: bool) -> Shape:
    """Word vectors fix the width, which they were checked against."""
    fixed = {"architecture", "width"} if has_vectors else {"architecture"}
    given = wanted.model_dump(include=wanted.model_fields_set | fixed)
    return read_shape(read_shape(given).defaults_for(pairs) | given)


def inherit_shape(wanted: Shape, stored: dict[str, Any], owner: object) -> Shape:
    """The shape of a model or a run, if no setting disagrees with it."""
    try:
        shape = read_shape(stored)
    except ValueError as error:
        raise XindaError(
            f"{owner} has a network that this Xinda cannot train; upgrade it"
        ) from error
    for name in sorted(wanted.model_fields_set):
        if (value := getattr(wanted, name)) != (found := getattr(shape, name, None)):
            raise XindaError(
                f"{owner} has another network, whose {name} is {found}, not {value}; "
                "leave that setting out, or train a new model in a new folder"
            )
    return shape


def complete(
    settings: Settings, shape: Shape, pairs: int, parent: Manifest | None, can_validate: bool
) -> Settings:
    is_muon = settings.learning.optimiser == "muon"
    learning: dict[str, Any] = {"batch_tokens": by_corpus(pairs, 1000, 1500, 2000)}
    stopping: dict[str, Any] = {"keep": "best"} if settings.stopping.patience else {}
    if not parent:
        rate = _RATE_TIMES_WIDTH / max(160, shape.width)
        if is_muon and isinstance(shape, RecurrentShape):
            rate *= _RECURRENT_SHARE
        learning |= dict.fromkeys(RATES, 1.6 * rate) | {
            "matrix_rate": rate if is_muon else rate / 4
        }
    else:
        learning |= dict.fromkeys(RATES, 6e-4 if is_muon else 1e-4)
        if pairs <= _MOST_PAIRS_TO_ADAPT_TO and can_validate and not settings.data.teach_slots:
            learning |= {"dropout": 0.1, "warmup_steps": 10}
            stopping |= {"keep": "best", "watch": "bleu", "parent_share": 0.3}
    is_given = "precision" in settings.model_fields_set
    return settings.model_copy(
        update={
            "precision": parent.precision if parent and not is_given else settings.precision,
            "network": shape,
            "learning": settings.learning.with_defaults(**learning),
            "stopping": settings.stopping.with_defaults(**stopping),
        }
    )
