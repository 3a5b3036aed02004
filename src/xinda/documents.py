"""A file's segments through the pipeline and back."""

from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path

from xinda.formats.documents import Document
from xinda.formats.files import refuse_overwriting, write_whole
from xinda.formats.opening import open_document
from xinda.quality.results import Translation
from xinda.text.segments import Segment
from xinda.translator import Translator, check_line, group_segments

Watcher = Callable[[Segment, Translation], object]


def translate_file(
    translator: Translator,
    source: str | PathLike[str],
    output: str | PathLike[str],
    encoding: str | None = None,
) -> list[Translation]:
    """Write a document in Chinese, whole or not at all, and return its segments' translations."""
    source, output = Path(source), Path(output)
    refuse_overwriting([source], [output])
    results: list[Translation] = []
    parts = open_document(source, encoding)
    save(
        output,
        translate_parts(translator, parts, str(source), lambda _, result: results.append(result)),
    )
    return results


def translate_parts(
    translator: Translator, parts: Iterable[Document], name: str, watch: Watcher
) -> Iterator[bytes]:
    """Translate each part of a file as it arrives, and show `watch` each segment."""
    for part in parts:
        check_segments(part, name)
        pieces = []
        for segments in group_segments(part.segments):
            for segment, result in zip(
                segments, translator.translate_segments(segments), strict=True
            ):
                watch(segment, result)
                pieces.append(result.pieces)
        yield part.render(pieces, translator.to)


def check_segments(part: Document, name: str) -> None:
    if longest := max(part.segments, key=lambda segment: len(segment.text), default=None):
        check_line(longest.text, f"{name}, line {longest.line}")


def save(path: Path, blocks: Iterable[bytes]) -> None:
    with write_whole(path) as scratch, scratch.open("wb") as file:
        file.writelines(blocks)
