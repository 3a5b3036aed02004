"""The files of a model in the Hugging Face layout, from a folder or from the Hub."""

import re
from pathlib import Path

from xinda.errors import XindaError

_HUB_ID = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")


def find_file(model: str, *names: str) -> Path:
    """The first of `names` that the model has."""
    failure = XindaError(f"{model} has no {' or '.join(names)}; give a whole model")
    for name in names:
        try:
            if path := find_optional_file(model, name):
                return path
        except XindaError as error:  # without a network, a later one may still be in the cache
            failure = error
    raise failure


def find_optional_file(model: str, name: str) -> Path | None:
    if Path(model).is_dir():
        return path if (path := Path(model, name)).is_file() else None
    if not _HUB_ID.fullmatch(model) or Path(model).exists():
        raise XindaError(f"{model} is neither a folder nor the id of a model on Hugging Face")

    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        return Path(hf_hub_download(model, name))
    except RemoteEntryNotFoundError:
        return None
    except Exception as error:  # each of its transports has errors of its own
        raise XindaError(
            f"{model} is not a folder, and its {name} could not be downloaded from Hugging Face; "
            "check the name and the network"
        ) from error
