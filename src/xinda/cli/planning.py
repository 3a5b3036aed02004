"""Decide where each input of `xinda translate` goes."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from xinda.errors import XindaError
from xinda.formats.opening import DOCUMENT_SUFFIXES

STANDARD_STREAM = Path("-")

# These have a document's suffix, but programs read them.
_NOT_DOCUMENTS = (
    "package*.json",
    "[tj]sconfig*.json",
    "*-lock.json",
    "*.schema.json",
    "requirements*.txt",
    "CMakeLists.txt",
    "robots.txt",
    "manifest.json",
    "composer.json",
    "_category_.json",
)


class Task(NamedTuple):
    source: Path
    output: Path | None  # None is standard output
    is_copied: bool = False  # as a folder's pictures are


def plan(inputs: Sequence[Path], output: Path | None) -> list[Task]:
    if output is None or output == STANDARD_STREAM:
        for path in inputs:
            if path.is_dir() or path.suffix.lower() == ".docx":
                raise XindaError(f"{path} cannot be printed; say where to write it with -o")
        return [Task(path, None) for path in inputs]
    (first, *others) = inputs
    if not others and not first.is_dir() and (first == STANDARD_STREAM or not output.is_dir()):
        return [Task(first, output)]
    if output.exists() and not output.is_dir():
        raise XindaError(f"{output} is a file; with a folder or several files, -o names a folder")
    tasks = []
    for path in inputs:
        if path.is_dir():
            tasks += _plan_folder(path, output / path.resolve().name if others else output, output)
        else:
            tasks.append(Task(path, output / path.name))
    return tasks


def _plan_folder(folder: Path, destination: Path, output: Path) -> list[Task]:
    tasks = [
        Task(path, destination / path.relative_to(folder), not _is_document(path))
        for path in _walk(folder, output.resolve())
    ]
    if all(task.is_copied for task in tasks):
        raise XindaError(
            f"{folder} holds no documents; Xinda reads {' '.join(sorted(DOCUMENT_SUFFIXES))}"
        )
    return tasks


def find_documents(folder: Path) -> Iterator[Path]:
    return filter(_is_document, _walk(folder, None))


def _walk(folder: Path, output: Path | None) -> Iterator[Path]:
    """Every file but hidden ones, Word's lock files, links to elsewhere and an earlier output."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.is_symlink():
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() != output:
            yield from _walk(path, output)


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in DOCUMENT_SUFFIXES and not any(map(path.match, _NOT_DOCUMENTS))
