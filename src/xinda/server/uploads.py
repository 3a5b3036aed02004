"""Uploaded documents. Each has a folder, so a restarted server or a replica can answer for it."""

import json
import re
import secrets
import shutil
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from http import HTTPStatus
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, Literal

from filelock import FileLock, Timeout

from xinda.documents import save, translate_parts
from xinda.errors import XindaError
from xinda.formats.files import write_bytes
from xinda.formats.opening import DOCUMENT_SUFFIXES, open_document
from xinda.quality.results import Translation
from xinda.review import reviewing
from xinda.server import metrics
from xinda.server.faults import log_fault
from xinda.server.refusals import RefusalError, not_found, too_busy
from xinda.text.segments import Segment
from xinda.translator import Translator

EXPIRY_SECONDS = 3600
RESULT, REPORT = "result", "report.html"

_MAX_PENDING = 16
_AT_ONCE = 2
_STATE, _LOCK = "state.json", "lock"
_ID = re.compile("[0-9A-F]{32}")


@dataclass(frozen=True)
class Upload:
    id: str
    key: str  # which the APIs' downloads need as well
    name: str
    status: Literal["queued", "translating", "done", "error"] = "queued"
    error: str = ""
    characters: int = 0
    failures: int = 0  # of checks
    is_our_fault: bool = False

    def raise_error(self) -> None:
        if self.error:
            status = (
                HTTPStatus.INTERNAL_SERVER_ERROR if self.is_our_fault else HTTPStatus.BAD_REQUEST
            )
            raise RefusalError(status, self.error)


class Uploads:
    """Whoever translates an upload holds its lock until it is done."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pool = ThreadPoolExecutor(_AT_ONCE)
        self._room = threading.Semaphore(_MAX_PENDING)

    def submit(
        self, name: str, file: BinaryIO, translator: Translator
    ) -> tuple[Upload, Future[Upload]]:
        name = tidy_name(name)
        if (suffix := Path(name).suffix.lower()) not in DOCUMENT_SUFFIXES:
            kinds = ", ".join(sorted(DOCUMENT_SUFFIXES))
            raise XindaError(f"cannot translate {name}; send one of {kinds}")
        if not self._room.acquire(blocking=False):
            raise too_busy()
        try:
            upload = Upload(secrets.token_hex(16).upper(), secrets.token_hex(32).upper(), name)
            (folder := self._folder / upload.id).mkdir(parents=True)
            (lock := FileLock(folder / _LOCK, thread_local=False)).acquire()
            with (source := folder / f"source{suffix}").open("wb") as copy:
                shutil.copyfileobj(file, copy)
            self._note(upload)
        except BaseException:
            self._room.release()
            raise
        metrics.PENDING.labels("documents").inc()
        return upload, self._pool.submit(self._work, upload, source, translator, lock)

    def _work(self, upload: Upload, source: Path, translator: Translator, lock: FileLock) -> Upload:
        try:
            self._note(replace(upload, status="translating"))
            with named(source, upload.name):
                return self._note(_translate(upload, source, translator))
        except XindaError as error:
            return self._note(replace(upload, status="error", error=str(error)))
        except Exception as error:
            return self._note(
                replace(upload, status="error", error=log_fault(error), is_our_fault=True)
            )
        finally:
            source.unlink(missing_ok=True)
            lock.release()
            self._room.release()
            metrics.PENDING.labels("documents").dec()

    def _note(self, upload: Upload) -> Upload:
        write_bytes(self._folder / upload.id / _STATE, json.dumps(asdict(upload)).encode())
        return upload

    def find(self, id: str) -> Upload:
        try:
            if _ID.fullmatch(id) and not self._has_expired(folder := self._folder / id):
                is_abandoned = not _is_locked(folder)  # asked first, as it may finish meanwhile
                upload = Upload(**json.loads((folder / _STATE).read_bytes()))
                if is_abandoned and upload.status not in ("done", "error"):
                    return replace(
                        upload, status="error", error="the server stopped; send it again"
                    )
                return upload
        except FileNotFoundError:
            pass
        raise not_found("document")

    def find_by_key(self, id: str, key: str) -> Upload:
        upload = self.find(id)
        if not secrets.compare_digest(key.encode(), upload.key.encode()):
            raise not_found("document")
        return upload

    def path_of(self, upload: Upload, name: str) -> Path:
        return self._folder / upload.id / name

    def sweep(self) -> None:
        for folder in self._folder.glob("*"):
            with suppress(OSError):  # such as of a replica's sweep; the next one tries again
                if _ID.fullmatch(folder.name) and self._has_expired(folder):
                    shutil.rmtree(folder)

    def _has_expired(self, folder: Path) -> bool:
        last_changed = state if (state := folder / _STATE).exists() else folder
        return time.time() - last_changed.stat().st_mtime > EXPIRY_SECONDS and not _is_locked(
            folder
        )

    def close(self) -> None:
        self._pool.shutdown()


def _is_locked(folder: Path) -> bool:
    try:
        with FileLock(folder / _LOCK, timeout=0):
            return False
    except Timeout:
        return True


def _translate(upload: Upload, source: Path, translator: Translator) -> Upload:
    characters = 0
    with reviewing(
        source.with_name(REPORT), translator.model.vocabulary, translator.memory
    ) as review:

        def watch(segment: Segment, result: Translation) -> None:
            nonlocal characters
            characters += len(segment.text)
            review.note(upload.name, segment.line, result)

        parts = open_document(source, None)
        save(source.with_name(RESULT), translate_parts(translator, parts, upload.name, watch))
    metrics.CHARACTERS.inc(characters)
    return replace(upload, status="done", characters=characters, failures=review.failures)


def tidy_name(name: str | None) -> str:
    """A client's name for a file, without its folders. It is shown, and never used as a path."""
    return "".join(filter(str.isprintable, PureWindowsPath(name or "").name))[-200:] or "the file"


@contextmanager
def named(path: Path, name: str) -> Iterator[None]:
    """Let errors speak of a file by its sender's name for it, and offer no option of a command."""
    try:
        yield
    except XindaError as error:
        message = str(error).replace(", or name its encoding with --encoding", "")
        raise XindaError(message.replace(str(path), name)) from error
