"""The `run` folder inside a model folder: what resuming needs, and translating does not."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from xinda.corpus.examples import Examples
from xinda.engine import folder
from xinda.engine.vocabulary import Vocabulary
from xinda.errors import XindaError
from xinda.formats.files import describe, write_bytes

FORMAT_VERSION = 1

Identity = dict[str, Any]
"""All that decides a run's data and network, each under the name that a user knows it by."""


class RunFolder:
    def __init__(self, model: Path) -> None:
        self._model, self._path = model, model / "run"
        self._identity = self._path / "run.json"
        self._data = self._path / "data"
        self.checkpoint = self._path / "checkpoint.safetensors"
        self.before_decay = self._path / "before-decay.safetensors"

    @contextmanager
    def claim(self, identity: Identity) -> Iterator[None]:
        """Hold the folder for a run, unless that would destroy another run or model."""
        if not self.checkpoint.exists():
            self._refuse_taken_names()
        try:
            self._path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self._path / "lock").acquire(timeout=0)
        except Timeout as error:
            raise XindaError(f"{self._model} is being trained by another process") from error
        except OSError as error:
            raise XindaError(f"cannot write {self._model}: {describe(error)}") from error
        with lock:
            self._adopt({"format_version": FORMAT_VERSION, **identity})
            yield

    def _refuse_taken_names(self) -> None:
        taken = [name for name in (folder.MANIFEST, *folder.FILES) if (self._model / name).exists()]
        if self._data.exists() and not self._identity.exists():
            taken.append("run/data")
        if taken:
            raise XindaError(
                f"{self._model} already holds {taken[0]}; choose another -o, "
                "and name a model to go on from with --from"
            )

    def _adopt(self, identity: Identity) -> None:
        try:
            stored = dict(json.loads(self._identity.read_bytes()))
        except (OSError, ValueError, TypeError):
            stored = {}
        changed = [name for name, value in identity.items() if stored.get(name) != value]
        if not changed:
            for leftover in self._model.glob("run/.*.partial"):  # of a killed process
                leftover.unlink()
        elif not self.checkpoint.exists():
            shutil.rmtree(self._data, ignore_errors=True)
            write_bytes(self._identity, json.dumps(identity, indent=2).encode())
        elif stored.get("format_version", 0) > FORMAT_VERSION:
            raise XindaError(f"{self._path} was made by a newer Xinda; upgrade Xinda")
        else:
            cause = f"holds a run with another {changed[0]}" if stored else "has a damaged run.json"
            raise XindaError(
                f"{self._model} {cause}; repeat the first command to resume it, "
                f"or train into a new folder with --from {self._model}"
            )

    @property
    def is_prepared(self) -> bool:
        return (self._data / folder.VOCABULARY).exists()

    def save_data(self, vocabulary: Vocabulary, examples: Examples) -> None:
        self._data.mkdir(exist_ok=True)
        examples.save(self._data)
        write_bytes(self._data / folder.VOCABULARY, vocabulary.serialized)

    def load_data(self) -> tuple[Vocabulary, Examples]:
        try:
            serialized = (self._data / folder.VOCABULARY).read_bytes()
            return Vocabulary(serialized), Examples.load(self._data)
        except (OSError, ValueError, EOFError, RuntimeError) as error:
            raise XindaError(f"{self._data} is damaged; delete it to prepare it again") from error


def digest(path: Path) -> str:
    if path.is_fifo():
        raise XindaError(f"{path} is a pipe, and resuming must read it again; save it as a file")
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise XindaError(f"cannot read {path}: {describe(error)}") from error
