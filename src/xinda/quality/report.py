"""Reports: JSONL for programs, and one HTML page for people."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TextIO

from xinda.formats.files import write_text
from xinda.memory import CloseMatch
from xinda.quality.results import Translation

# JSON allows these raw, but many readers of lines would split a row at them.
_LINE_SEPARATORS = {ord(mark): f"\\u{ord(mark):04x}" for mark in "\x85\u2028\u2029"}


@dataclass(frozen=True, slots=True)
class Row:
    file: str
    line: int
    translation: Translation
    source_tokens: int
    target_tokens: int
    close_match: CloseMatch | None = None


def place_of(name: str, line: int) -> str:
    return f"{name}, {'paragraph' if name.lower().endswith('.docx') else 'line'} {line}"


@contextmanager
def write_report(path: Path) -> Iterator[Callable[[Row], object]]:
    """Give a function that takes each row. The file appears when the block succeeds."""
    with write_text(path) as file:
        if path.suffix.lower() in (".html", ".htm"):
            rows: list[Row] = []
            yield rows.append
            _write_page(rows, file)
        else:
            yield lambda row: file.write(_as_json(row))


def _as_json(row: Row) -> str:
    result = row.translation
    fields = {
        "file": row.file,
        "line": row.line,
        "source": result.source,
        "translation": result.text,
        "terms": [
            {"source": term.source, "target": term.target, "placed": term.placed}
            for term in result.terms
        ],
        "problems": [{"kind": each.kind, "detail": each.detail} for each in result.problems],
        "source_tokens": row.source_tokens,
        "target_tokens": row.target_tokens,
        "confidence": result.confidence and round(result.confidence, 3),
        "from_memory": result.from_memory,
        "close_match": row.close_match and row.close_match._asdict(),
    }
    return json.dumps(fields, ensure_ascii=False).translate(_LINE_SEPARATORS) + "\n"


def _write_page(rows: list[Row], file: TextIO) -> None:
    from jinja2 import Environment

    rows = sorted((row for row in rows if row.translation.source.strip()), key=_urgency)
    terms = [term for row in rows for term in row.translation.terms]
    placed = Counter(term.entry for term in terms if term.placed)
    targets = {term.entry: term.target for term in reversed(terms)}
    counts = [
        (entry, targets[entry], placed[entry], matched)
        for entry, matched in Counter(term.entry for term in terms).most_common()
    ]
    template = files(__package__).joinpath("report.html").read_text("utf-8")
    page = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(template)
    file.writelines(
        page.generate(
            rows=rows,
            terms=sorted(counts, key=lambda count: count[2] - count[3]),
            kinds=Counter(
                kind for row in rows for kind in {each.kind for each in row.translation.problems}
            ),
            failing=sum(any(each.is_failure for each in row.translation.problems) for row in rows),
            files=sorted({row.file for row in rows}),
            highlight=highlight,
            place_of=place_of,
        )
    )


def _urgency(row: Row) -> tuple[int, int, float]:
    result = row.translation
    failures = sum(problem.is_failure for problem in result.problems)
    return -failures, -bool(result.problems), 1 if result.confidence is None else result.confidence


def highlight(result: Translation, is_source: bool) -> Iterable[tuple[str, str]]:
    """One side's text in parts, each with its class: none, `placed` or `missing`."""
    text, position = result.source if is_source else result.text, 0
    marks = [
        (start, start + len(words), "placed" if term.placed else "missing")
        for term in result.terms
        for start, words in [
            (term.start, term.source) if is_source else (term.target_start, term.target)
        ]
        if start is not None
    ]
    for start, end, kind in sorted(marks):
        yield from ((text[position:start], ""), (text[start:end], kind))
        position = end
    yield text[position:], ""
