"""What formats and large glossaries cost beside translating: python benchmarks/documents.py DATA"""

import argparse
import html
import json
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import docx

from xinda import Glossary, Translator
from xinda.formats.files import read_lines
from xinda.formats.opening import open_document
from xinda.text.protect import find_spans

USUAL_PARAGRAPHS = 100
SIZES = (10, 10 * USUAL_PARAGRAPHS)
GLOSSARY_ENTRIES = 100_000
CUE = "00:00:01{0}000 --> 00:00:02{0}000"

# Each format's opening, a paragraph by its number and text, and its ending.
TEMPLATES: dict[str, tuple[str, Callable[[int, str], str], str]] = {
    ".txt": ("", lambda n, text: f"{text}\n\n", ""),
    ".md": ("# Title\n\n", lambda n, text: f"- **Note:** {text} [More](a{n}.md)\n\n", ""),
    ".html": (
        "<html>",
        lambda n, text: f"<div><p><b>Note:</b> {html.escape(text)}</p></div>\n",
        "",
    ),
    ".srt": ("", lambda n, text: f"{n}\n{CUE.format(',')}\n{text}\n\n", ""),
    ".vtt": ("WEBVTT\n\n", lambda n, text: f"{CUE.format('.')}\n{text}\n\n", ""),
    ".po": (
        "",
        lambda n, text: f'#: a.c:{n}\nmsgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""\n\n',
        "",
    ),
    ".json": ("{", lambda n, text: f'"key{n}": {json.dumps(text)},\n', '"last": ""}'),
    ".xlf": (
        '<xliff version="1.2"><file>',
        lambda n, text: f'<trans-unit id="{n}"><source>{html.escape(text)}</source></trans-unit>\n',
        "</file></xliff>",
    ),
}


def write_document(path: Path, paragraphs: list[str]) -> None:
    if path.suffix == ".docx":
        document = docx.Document()
        for text in paragraphs:
            document.add_paragraph(text[:20]).add_run(text[20:]).italic = len(text) % 5 == 0
        document.save(str(path))
    else:
        opening, write, ending = TEMPLATES[path.suffix]
        body = "".join(write(number, text) for number, text in enumerate(paragraphs, 1))
        path.write_text(opening + body + ending, "utf-8")


def share_of_format(translator: Translator, path: Path) -> float:
    began = time.perf_counter()
    (document,) = open_document(path, None)
    segments = document.segments
    read = time.perf_counter()
    results = translator.translate_segments(segments)
    translated = time.perf_counter()
    document.render([result.pieces for result in results], "zh-Hans")
    return 1 - (translated - read) / (time.perf_counter() - began)


def time_formats(translator: Translator, lines: list[str], folder: Path) -> None:
    print(
        f"Reading and writing, as a share of the time, for {SIZES[0]} and {SIZES[1]:,} paragraphs"
    )
    for suffix in (*TEMPLATES, ".docx"):
        paths = [folder / f"{size}{suffix}" for size in SIZES]
        for path, size in zip(paths, SIZES, strict=True):
            write_document(path, lines[:size])
        share_of_format(translator, paths[0])  # imports the format's libraries
        print(f"  {suffix:6}", *(f"{share_of_format(translator, path):6.1%}" for path in paths))


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def time_glossary(translator: Translator, lines: list[str], folder: Path) -> None:
    """Terms are the text's own words in an order that it lacks, so that lookups go deep."""
    rng = random.Random(0)
    words = sorted({word for line in lines for word in line.split() if word.isalpha()})
    terms: set[str] = set()
    while len(terms) < GLOSSARY_ENTRIES:
        terms.add(" ".join(rng.sample(words, rng.choice((2, 2, 3)))))
    rows = (f"{term}\t术语{number}\n" for number, term in enumerate(sorted(terms)))
    (path := folder / "large.tsv").write_text("".join(rows), "utf-8")

    began = time.perf_counter()
    glossary = Glossary(path)
    glossary.find_terms("", [])  # builds its index
    print(f"A glossary of {len(glossary):,} entries loads in {time.perf_counter() - began:.2f} s")
    lines = [line for line in lines if not glossary.find_terms(line, find_spans(line)).terms]
    without, with_it = (
        min(seconds_of(partial(translator.translate, lines, glossary=each)) for _ in range(2))
        for each in (Glossary(), glossary)
    )
    print(f"It slows {len(lines):,} lines in which no term matches by {with_it / without - 1:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    lines = [line for line in read_lines(data / "dev/salesforce-xml/source.en") if "<" not in line]
    translator = Translator()
    with tempfile.TemporaryDirectory() as folder:
        time_formats(translator, lines, Path(folder))
        time_glossary(translator, lines[: SIZES[1]], Path(folder))


if __name__ == "__main__":
    main()
