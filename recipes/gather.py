"""Gather the bundled model's corpus: python recipes/gather.py DATA OUT

Copies the training files without anything that resembles an evaluation set, and turns the
lexicons into short pairs and into sentences.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from frames import Framer
from lexicons import Usage, choose_entries, read_entries

from xinda.corpus.cleaning import Row
from xinda.formats.files import read_lines
from xinda.formats.pairs import read_pairs

EVALUATION_SETS = (
    "dev/*/source.en",
    "bench/ted/*_en.txt",
    "bench/tatoeba/dev.tsv",
    "bench/tatoeba/test.tsv",
)
FRAMES_FOR_NAMES = ("tatoeba", "general-mlqe-pe-wiki", "general-ud-pud", "general-xquad")
FRAMES_FOR_WORDS = ("general-hanzigraph",)  # names have few frames, and would repeat its faults
SHINGLE_WORDS = 10
SHORTEST_SENTENCE_WORDS = 4  # shorter ones, such as "For example:", belong to no one text
SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
MARKUP = re.compile(r"<[^<>]*>|\]\([^()]*\)|https?://\S+")
WORD = re.compile("[a-z0-9]+")


def words_of(text: str) -> list[str]:
    return WORD.findall(MARKUP.sub(" ", text).lower())


def fingerprints(english: str) -> Iterator[str]:
    """The text, each of its sentences and each run of ten words, without case or punctuation."""
    words = words_of(english)
    yield " ".join(words)
    for start in range(len(words) - SHINGLE_WORDS + 1):
        yield " ".join(words[start : start + SHINGLE_WORDS])
    if len(sentences := SENTENCE_END.split(english)) > 1:
        for words in map(words_of, sentences):
            if len(words) >= SHORTEST_SENTENCE_WORDS:
                yield " ".join(words)


class Gatherer:
    def __init__(self, data: Path, out: Path) -> None:
        self._data, self._out = data, out
        self._held_out = {
            fingerprint
            for pattern in EVALUATION_SETS
            for path in data.glob(pattern)
            for line in read_lines(path)
            for fingerprint in fingerprints(line.partition("\t")[0])
        }
        self._usage = Usage()

    def copy_sentences(self) -> None:
        paths = {
            f"{path.parent.name}-{path.name.partition('.')[0]}": path
            for path in sorted(self._data.glob("train/*/*.tsv.xz"))
        }
        for name, path in {"tatoeba": self._data / "bench/tatoeba/train.tsv.xz", **paths}.items():
            rows = list(read_pairs(path))
            if name == "general-hanzigraph":  # its Chinese has stray dollar signs
                rows = [(english, chinese.replace("$", "")) for english, chinese in rows]
            self._write(name, rows)
            self._usage.add(rows, is_general=not name.startswith(("technical", "interface")))

    def copy_lexicons(self) -> None:
        lexicons = {
            path.name.partition(".")[0]: list(read_entries(path))
            for path in sorted(self._data.glob("lexicon/*.tsv.xz"))
        }
        framer = Framer(lexicons["cedict"], self._usage)
        for name in (*FRAMES_FOR_NAMES, *FRAMES_FOR_WORDS):
            framer.collect(read_pairs(self._out / f"{name}.tsv"), name in FRAMES_FOR_NAMES)
        for name, entries in lexicons.items():
            chosen = choose_entries(entries, name, self._usage)
            self._write(f"lexicon-{name}", [(entry.english, entry.chinese) for entry in chosen])
            if name != "cldr":  # whose languages and currencies would pass for places
                self._write(f"framed-{name}", list(framer.frame(chosen, name)))

    def _write(self, name: str, rows: list[Row]) -> None:
        kept = [row for row in rows if self._held_out.isdisjoint(fingerprints(row[0]))]
        lines = "".join(f"{english}\t{chinese}\n" for english, chinese in kept)
        (self._out / f"{name}.tsv").write_text(lines, encoding="utf-8")
        print(f"{name}: {len(kept):,} pairs; {len(rows) - len(kept):,} resemble an evaluation set")


def main() -> None:
    data, out = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    gatherer = Gatherer(data, out)
    gatherer.copy_sentences()
    gatherer.copy_lexicons()


if __name__ == "__main__":
    main()
