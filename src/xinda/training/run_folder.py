"""The `run` folder inside a model folder: what resuming needs, and translating does not."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from xinda.corpus.preparation import Corpus
from xinda.engine import folder
from xinda.errors import XindaError
from xinda.formats.files import describe, write_bytes
from xinda.training.history import METRICS, PLOT

FORMAT_VERSION = 2

Identity = dict[str, Any]
"""All that decides a run's data, each under the name that a user knows it by."""

UNTIL_TRAINED = "preparation"
"""The name for what decides the data too, but may change once a checkpoint depends on that."""


class RunFolder:
    def __init__(self, model: Path) -> None:
        self.model, self._path = model, model / "run"
        self._identity = self._path / "run.json"
        self._data = self._path / "data"
        self.checkpoint = self._path / "checkpoint.safetensors"
        self.snapshots = self._path / "snapshots"
        self.exported = (
            self._path / "exported"
        )  # says which checkpoint and settings the model is of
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
            raise XindaError(f"{self.model} is being trained by another process") from error
        except OSError as error:
            raise XindaError(f"cannot write {self.model}: {describe(error)}") from error
        with lock:
            self._adopt(identity)
            yield

    def _refuse_taken_names(self) -> None:
        names = [folder.MANIFEST, *folder.FILES]
        if not self._identity.exists():
            names += "run/data", "run/snapshots", METRICS, PLOT
        taken = [name for name in names if (self.model / name).exists()]
        if taken:
            raise XindaError(
                f"{self.model} already holds {taken[0]}; choose another -o, "
                "and name a model to go on from with --from"
            )

    def _adopt(self, identity: Identity) -> None:
        """A run of format 1 lacks the newer names, which are None under default settings."""
        try:
            stored = dict(json.loads(self._identity.read_bytes()))
        except OSError, ValueError, TypeError:
            stored = {}
        changed = [name for name, value in identity.items() if stored.get(name) != value]
        if not self.checkpoint.exists():
            stored.pop("network", None)
            if changed:
                shutil.rmtree(self._data, ignore_errors=True)
        elif stored.get("format_version", 0) > FORMAT_VERSION:
            raise XindaError(f"{self._path} was made by a newer Xinda; upgrade Xinda")
        elif changed := [name for name in changed if name != UNTIL_TRAINED]:
            cause = f"holds a run with another {changed[0]}" if stored else "has a damaged run.json"
            raise XindaError(
                f"{self.model} {cause}; repeat the first command to resume it, "
                f"or train into a new folder with --from {self.model}"
            )
        for leftover in self._path.glob("**/.*.partial"):  # of a killed process
            leftover.unlink()
        self._stored = stored | identity
        self._store()

    @property
    def network(self) -> dict[str, Any] | None:
        """The shape of the run's network, which is settled once it has a checkpoint."""
        return self._stored.get("network")

    def settle_network(self, shape: dict[str, Any]) -> None:
        self._stored["network"] = shape
        self._store()

    def _store(self) -> None:
        fields = self._stored | {"format_version": FORMAT_VERSION}
        write_bytes(self._identity, json.dumps(fields, indent=2).encode())

    def open_corpus(self, prepare: Callable[[], Corpus]) -> Corpus:
        """Prepare the corpus once, and map it into memory."""
        if not Corpus.is_saved_in(self._data):
            prepare().save(self._data)
        try:
            return Corpus.load(self._data)
        except (OSError, ValueError, LookupError, EOFError, RuntimeError) as error:
            raise XindaError(f"{self._data} is damaged; delete it to prepare it again") from error


def digest(path: Path) -> str:
    if path.is_fifo():
        raise XindaError(f"{path} is a pipe, and resuming must read it again; save it as a file")
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise XindaError(f"cannot read {path}: {describe(error)}") from error
