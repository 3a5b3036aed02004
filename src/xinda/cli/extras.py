"""Commands that need more than `pip install xinda` say what to install."""

from collections.abc import Iterable
from importlib.util import find_spec

from xinda.errors import XindaError

_MODULES = {
    "train": ("torch", "onnx", "onnxscript", "pydantic", "filelock", "matplotlib"),
    "server": ("fastapi", "uvicorn", "python_multipart", "prometheus_client", "filelock"),
}


def require_extra(extra: str, purpose: str, modules: Iterable[str] | None = None) -> None:
    if not all(map(find_spec, modules or _MODULES[extra])):
        raise XindaError(
            f"{purpose} needs the {extra} extra; in Xinda's folder: pip install '.[{extra}]'"
        )
