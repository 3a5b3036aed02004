"""A model folder: everything that translating and fine-tuning need, with a format version."""

import json
import zlib
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

from xinda.engine.vocabularies import Vocabulary, read_vocabulary
from xinda.errors import XindaError
from xinda.formats.files import describe, write_whole

FORMAT_VERSION = 2
BUNDLED = Path(__file__).parent.parent / "models" / "en-zh"

MANIFEST = "model.json"
VOCABULARY = "vocabulary.model"
WEIGHTS = "weights.safetensors"
SHORTLIST = "shortlist.safetensors"
ENCODER = "encoder.onnx"
DECODER = "decoder.onnx"
FILES = (VOCABULARY, WEIGHTS, SHORTLIST, ENCODER, DECODER)


@dataclass(frozen=True)
class Stage:
    """One run of training. A model keeps those of the models that it was trained from."""

    pairs: int
    steps: int
    tokens: int
    seconds: float
    cpu_seconds: float
    pools: int  # of the batch stream, which the next stage takes up from there


@dataclass(frozen=True)
class Manifest:
    network: dict[str, Any]
    parameters: int
    precision: str
    stages: list[Stage]


class ModelFolder:
    """Opening a folder checks it whole, so that nothing later meets a damaged file."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path = path or BUNDLED
        if not (path / MANIFEST).is_file():
            raise XindaError(
                f"{path} is not a model folder, as it has no {MANIFEST}; "
                "give the folder that `xinda train` or `xinda import` wrote"
            )
        try:
            fields = json.loads(self.read(MANIFEST))
            if (version := fields.pop("format_version")) > FORMAT_VERSION:
                raise XindaError(
                    f"{path} has format version {version}, and this Xinda reads up to "
                    f"{FORMAT_VERSION}; upgrade Xinda"
                )
            self.checksums = {name: fields["checksums"][name] for name in FILES}
            stages = [Stage(**stage) for stage in fields["stages"]]
            self.manifest = Manifest(
                dict(fields["network"]), fields["parameters"], fields["precision"], stages
            )
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._damaged(MANIFEST) from error
        for name, checksum in self.checksums.items():
            if zlib.crc32(self.read(name)) != checksum:
                raise self._damaged(name)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return read_vocabulary(self.read(VOCABULARY))

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return safetensors.numpy.load(self.read(name))

    def read(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise XindaError(
                f"cannot read {self.path / name}: {describe(error)}; copy the whole model folder"
            ) from error

    def _damaged(self, name: str) -> XindaError:
        return XindaError(f"{self.path / name} is damaged; copy or train the model again")


def write_model(path: Path, manifest: Manifest, files: dict[str, bytes]) -> None:
    """Write all the files aside before any replaces an older one."""
    checksums = {name: zlib.crc32(files[name]) for name in FILES}
    fields = {"format_version": FORMAT_VERSION, **asdict(manifest), "checksums": checksums}
    files = {MANIFEST: f"{json.dumps(fields, indent=2)}\n".encode(), **files}
    with ExitStack() as stack:
        for name, data in files.items():
            stack.enter_context(write_whole(path / name)).write_bytes(data)
