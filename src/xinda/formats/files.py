"""Reading lines of text, and writing files that appear whole or not at all."""

import bz2
import codecs
import gzip
import lzma
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import TextIO

from xinda.errors import XindaError

MAX_FILE_BYTES = 2**30
MAX_DOCUMENT_BYTES = 64 * 2**20
BYTE_ORDER_MARK = "\ufeff"

_CHUNK_BYTES = 2**20
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5", "cp1252"]
_DECOMPRESSORS: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".xz": lzma.LZMAFile,
    ".bz2": bz2.BZ2File,
}
_LINE_END = re.compile("\r?\n")


def read_lines(
    path: Path, encoding: str | None = None, limit: int = MAX_FILE_BYTES
) -> Iterator[str]:
    """The lines of a text file, compressed or not. Only `\\n` and `\\r\\n` end a line."""
    for number, block in enumerate(read_blocks(path, encoding, limit)):
        lines = _LINE_END.split(block if number else block.removeprefix(BYTE_ORDER_MARK))
        yield from lines if lines[-1] else lines[:-1]


def read_text(path: Path, encoding: str | None = None, limit: int = MAX_DOCUMENT_BYTES) -> str:
    return "".join(read_blocks(path, encoding, limit))


def read_blocks(
    path: Path, encoding: str | None = None, limit: int = MAX_FILE_BYTES
) -> Iterator[str]:
    decompress = _DECOMPRESSORS.get(path.suffix.lower())
    with reading(path, limit), decompress(path) if decompress else path.open("rb") as file:
        yield from decode_blocks(file.read, str(path), encoding, limit)


@contextmanager
def reading(path: Path, limit: int) -> Iterator[None]:
    """Refuse a file past its limit, and name it in any error that reading it raises."""
    try:
        if path.stat().st_size > limit:
            raise too_large(str(path), limit)
        yield
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise XindaError(f"cannot read {path}: {describe(error)}") from error


def decode_blocks(
    read: Callable[[int], bytes], name: str, encoding: str | None = None, limit: int | None = None
) -> Iterator[str]:
    """Yield the whole lines that each call of `read` completes, with their endings.

    UTF-8 keeps its byte order mark, so that a file can be written back as it was.
    """
    data = read(_CHUNK_BYTES)
    decoder = None
    unfinished, number, size = "", 1, 0
    while True:
        size += len(data)
        if limit and size > limit:
            raise too_large(name, limit)
        # Plain ASCII says nothing about what follows it.
        if not decoder and (encoding or not data.isascii() or b"\0" in data):
            decoder = _choose_decoder(data, name, encoding)
        try:
            text = unfinished + (decoder.decode(data, not data) if decoder else data.decode())
        except UnicodeError as error:
            number += data[: getattr(error, "start", 0)].count(b"\n")
            raise XindaError(f"{name}, line {number}: {_UNDECODABLE}") from error
        end = text.rfind("\n") + 1 if data else len(text)
        if end:
            yield text[:end]
        unfinished, number = text[end:], number + text.count("\n")
        if len(unfinished) > MAX_DOCUMENT_BYTES:
            raise XindaError(f"{name}, line {number}: it has no end; is this a text file?")
        if not data:
            return
        data = read(_CHUNK_BYTES)


_UNDECODABLE = "cannot be decoded as text; save it as UTF-8, or name its encoding with --encoding"


def _choose_decoder(data: bytes, name: str, encoding: str | None) -> codecs.IncrementalDecoder:
    if not encoding:
        import chardet

        found = chardet.detect(
            data, max_bytes=_CHUNK_BYTES, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
        )
        encoding = found["encoding"]
    if not encoding:
        raise XindaError(f"{name}: {_UNDECODABLE}")
    try:
        b"\0\0\0\0".decode(encoding)  # refuses codecs such as base64, which are not for text
        return codecs.getincrementaldecoder(codecs.lookup(encoding).name.removesuffix("-sig"))()
    except LookupError as error:
        raise XindaError(f"unknown encoding {encoding!r}; try utf-8, gb18030 or big5") from error


def too_large(name: str, limit: int) -> XindaError:
    return XindaError(f"{name} is larger than the limit of {limit // 2**20:,} MB; split it")


def scratch_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.partial")


@contextmanager
def write_whole(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to, which replaces `path` only if the block succeeds."""
    if path.is_dir():
        raise XindaError(f"cannot write {path}: it is a folder; give a file name")
    is_device = path.exists() and not path.is_file()  # such as /dev/null, never to be replaced
    destination = path.resolve()
    scratch = scratch_beside(destination)
    try:
        if is_device:
            yield path
            return
        scratch.touch(exist_ok=False)
        if destination.exists():
            shutil.copymode(destination, scratch)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(destination)
    except OSError as error:
        raise XindaError(f"cannot write {path}: {describe(error)}") from error
    finally:
        if scratch.exists():
            scratch.unlink()


@contextmanager
def write_text(path: Path) -> Iterator[TextIO]:
    with (
        write_whole(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


def make_folder(path: Path, mode: int = 0o777) -> None:
    try:
        path.mkdir(mode, parents=True, exist_ok=True)
    except OSError as error:
        raise XindaError(f"cannot write {path}: {describe(error)}") from error


def write_bytes(path: Path, data: bytes) -> None:
    with write_whole(path) as scratch:
        scratch.write_bytes(data)


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Raise if an output is one of the inputs, or another output, under any name."""
    taken = {_identity(path): f"the input {path}" for path in inputs}
    for path in outputs:
        if (identity := _identity(path)) in taken and (path.is_file() or not path.exists()):
            raise XindaError(f"{path} would overwrite {taken[identity]}; choose another name")
        taken[identity] = f"the output {path}"


def _identity(path: Path) -> object:
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path.resolve()


def describe(error: Exception) -> str:
    """An error's cause in a few lower-case words, without Python's `[Errno 2]`."""
    text = getattr(error, "strerror", None) or str(error)
    return text[:1].lower() + text[1:]
