"""Stand-ins for the model, to test what a format reads and writes by itself."""

from xinda.formats.opening import open_document
from xinda.text.spans import Kind, Span


def unchanged(segment):
    return segment.pieces()


def shouted(segment):
    """Capitals for the prose, with every protected span as it was."""
    pieces, position = [], 0
    for span in segment.find_spans():
        pieces += segment.text[position : span.start].upper(), span
        position = span.end
    return [piece for piece in (*pieces, segment.text[position:].upper()) if piece]


def as_term(target):
    """A translator whose every translation is one glossary target."""
    return lambda segment: [Span(0, segment.text, target, Kind.TERM)]


def rewrite(path, translate=shouted):
    return b"".join(
        part.render([translate(segment) for segment in part.segments], "zh-Hans")
        for part in open_document(path, None)
    )


def rewrite_text(tmp_path, name, text, translate=shouted):
    (tmp_path / name).write_bytes(text.encode())
    return rewrite(tmp_path / name, translate).decode()


def texts_of(path):
    return [segment.text for part in open_document(path, None) for segment in part.segments]
