"""Choose the dictionary entries that are worth learning, with one rendering each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import rjieba

from xinda.corpus.cleaning import Row
from xinda.formats.pairs import read_pairs
from xinda.text.english import FUNCTION_WORDS
from xinda.text.scripts import to_simplified

WORD = re.compile("[A-Za-z0-9]+")
PLAIN_ENGLISH = re.compile(r"[A-Za-zÀ-ɏ]+(?:[ '-][A-Za-zÀ-ɏ]+){0,3}")
COMMON = 200  # occurrences, from which the sentences teach a word better than a dictionary does


class Entry(NamedTuple):
    english: str
    chinese: str
    is_verb: bool


class Usage:
    """How the corpus's sentences use words."""

    def __init__(self) -> None:
        self.english: Counter[str] = Counter()
        self.in_lower_case: Counter[str] = Counter()
        self.chinese: Counter[str] = Counter()
        self._translations: dict[str, list[str]] = defaultdict(list)

    def add(self, rows: Iterable[Row], is_general: bool) -> None:
        for english, chinese in rows:
            words = WORD.findall(english)
            self.in_lower_case.update(filter(str.islower, words))
            for word in map(str.lower, words):
                self.english[word] += 1
                if self.english[word] < COMMON:
                    self._translations[word].append(chinese)
            if is_general:
                self.chinese.update(rjieba.cut(chinese, False))

    def rarest(self, english: str) -> int:
        return min((self.english[word] for word in WORD.findall(english.lower())), default=0)

    def together(self, entry: Entry) -> int:
        translations = self._translations.get(entry.english.lower(), ())
        return sum(entry.chinese in sentence for sentence in translations)


def read_entries(path: Path) -> Iterator[Entry]:
    for english, chinese in read_pairs(path):
        english = english.title() if path.name.startswith("wikidata-names") else english
        rendering = to_simplified(chinese.partition(" (")[0])
        yield Entry(english.removeprefix("to "), rendering, english.startswith("to "))


def choose_entries(entries: Iterable[Entry], lexicon: str, usage: Usage) -> list[Entry]:
    renderings: dict[str, Counter[Entry]] = defaultdict(Counter)
    for entry in entries:
        if _is_worth_learning(entry.english, lexicon, usage):
            renderings[entry.english][entry] += 1
    chosen = [_likeliest(found, usage) for found in renderings.values()]
    if lexicon == "cedict":  # which lists many words that nobody writes today
        return [each for each in chosen if usage.chinese[each.chinese] or " " not in each.english]
    return chosen


def _likeliest(renderings: Counter[Entry], usage: Usage) -> Entry:
    return max(
        renderings,
        key=lambda entry: (
            len(entry.chinese) > 1,
            usage.together(entry),
            usage.chinese[entry.chinese] + renderings[entry],
            -len(entry.chinese),
        ),
    )


def _is_worth_learning(english: str, lexicon: str, usage: Usage) -> bool:
    words = WORD.findall(english.lower())
    if not words or not PLAIN_ENGLISH.fullmatch(english) or words[0] in FUNCTION_WORDS:
        return False
    rarest = usage.rarest(english)
    if lexicon == "cldr":
        return rarest > 0
    if lexicon == "cedict":
        return rarest < COMMON if len(words) == 1 else rarest > 0
    # A common word as a title or a surname, such as "Time", would teach the wrong sense.
    return 1 <= rarest < 30 if len(words) == 1 else 2 <= rarest < 300
