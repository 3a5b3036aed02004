"""Gather the bundled model's corpus: python recipes/gather.py DATA OUT

Copies the training files without anything that resembles an evaluation set, and turns the
lexicons into short pairs.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import rjieba

from xinda.formats.files import read_lines
from xinda.formats.pairs import read_pairs
from xinda.text.english import FUNCTION_WORDS
from xinda.text.scripts import to_simplified

EVALUATION_SETS = (
    "dev/*/source.en",
    "bench/ted/*_en.txt",
    "bench/tatoeba/dev.tsv",
    "bench/tatoeba/test.tsv",
)
SHINGLE_WORDS = 10
SHORTEST_SENTENCE_WORDS = 4  # shorter ones, such as "For example:", belong to no one text
SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
MARKUP = re.compile(r"<[^<>]*>|\]\([^()]*\)|https?://\S+")
WORD = re.compile("[a-z0-9]+")
PLAIN_ENGLISH = re.compile(r"[A-Za-zÀ-ɏ]+(?:[ '-][A-Za-zÀ-ɏ]+){0,3}")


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
        self._english: Counter[str] = Counter()
        self._chinese: Counter[str] = Counter()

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
            for english, _ in rows:
                self._english.update(WORD.findall(english.lower()))
            if not name.startswith(("technical", "interface")):
                for _, chinese in rows:
                    self._chinese.update(rjieba.cut(chinese, False))

    def copy_lexicons(self) -> None:
        """Keep the entries whose words are rare in the sentences, with one rendering each."""
        for path in sorted(self._data.glob("lexicon/*.tsv.xz")):
            name = path.name.partition(".")[0]
            renderings: dict[str, Counter[str]] = defaultdict(Counter)
            for english, chinese in read_pairs(path):
                english = english.title() if name == "wikidata-names" else english
                if self._is_worth_learning(english := english.removeprefix("to "), name):
                    renderings[english][to_simplified(chinese.partition(" (")[0])] += 1
            rows = [(english, self._commonest(found)) for english, found in renderings.items()]
            if name == "cedict":  # which lists many words that nobody writes today
                rows = [row for row in rows if self._chinese[row[1]] or " " not in row[0]]
            self._write(f"lexicon-{name}", rows)

    def _commonest(self, renderings: Counter[str]) -> str:
        return max(
            renderings,
            key=lambda word: (len(word) > 1, self._chinese[word] + renderings[word], -len(word)),
        )

    def _is_worth_learning(self, english: str, lexicon: str) -> bool:
        words = words_of(english)
        if not words or not PLAIN_ENGLISH.fullmatch(english) or words[0] in FUNCTION_WORDS:
            return False
        rarest = min(self._english[word] for word in words)
        if lexicon == "cldr":
            return rarest > 0
        if lexicon == "cedict":
            return rarest < 200 if len(words) == 1 else rarest > 0
        # A common word as a title or a surname, such as "Time", would teach the wrong sense.
        return 2 <= rarest < (30 if len(words) == 1 else 300)

    def _write(self, name: str, rows: list[tuple[str, str]]) -> None:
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
