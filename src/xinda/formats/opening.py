"""Open a document by its suffix. A format's libraries load only when a file needs them."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from xinda.errors import XindaError
from xinda.formats.documents import Document, SourceText
from xinda.formats.files import BYTE_ORDER_MARK, read_blocks, read_text
from xinda.formats.plain_text import read_plain_text
from xinda.text.segments import Segment

_TEXT_READERS = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), ("markdown", "read_markdown")),
    **dict.fromkeys((".html", ".htm", ".xhtml"), ("html", "read_html")),
    **dict.fromkeys((".po", ".pot"), ("po", "Catalogue")),
    **dict.fromkeys((".json", ".arb"), ("json_messages", "JsonMessages")),
    ".srt": ("subtitles", "read_srt"),
    ".vtt": ("subtitles", "read_vtt"),
}
_FILE_READERS = {
    **dict.fromkeys((".xlf", ".xliff"), ("xliff", "Xliff")),
    ".docx": ("docx", "WordDocument"),
}
_UNREAD = frozenset(".pdf .doc .rtf .odt .xls .xlsx .ppt .pptx .epub".split())

DOCUMENT_SUFFIXES = frozenset({*_TEXT_READERS, *_FILE_READERS, ".txt"})


def is_plain_text(path: Path) -> bool:
    return path.suffix.lower() not in {*_TEXT_READERS, *_FILE_READERS, *_UNREAD}


def open_document(
    path: Path, encoding: str | None, *, as_lines: bool = False
) -> Iterator[Document]:
    """A document in parts: one, but for plain text, which streams however long it is."""
    suffix = path.suffix.lower()
    if is_plain_text(path):
        yield from open_text(
            read_blocks(path, encoding), unwrap=suffix == ".txt", as_lines=as_lines
        )
    elif suffix in _UNREAD:
        raise XindaError(f"cannot translate {path}: save it as .docx, .html, .md or .txt")
    else:
        module, reader = (_TEXT_READERS | _FILE_READERS)[suffix]
        read = getattr(import_module(f"xinda.formats.{module}"), reader)
        yield read(
            path if suffix in _FILE_READERS else SourceText(read_text(path, encoding), str(path))
        )


def read_segments(path: Path, encoding: str | None) -> Iterator[Segment]:
    return (segment for part in open_document(path, encoding) for segment in part.segments)


def open_text(blocks: Iterable[str], *, unwrap: bool, as_lines: bool) -> Iterator[Document]:
    """`as_lines` ends every line in `\\n`, as a pipe's reader expects, whatever the file had."""
    line = 1
    for block in blocks:
        if as_lines:
            block = block.removeprefix(BYTE_ORDER_MARK * (line == 1)).replace("\r\n", "\n")
            block += "\n" * bool(block and not block.endswith("\n"))
        yield read_plain_text(block, line, unwrap=unwrap)
        line += block.count("\n")
