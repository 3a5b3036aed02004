"""Set rare words in sentences, in place of common ones of their kind.

A model that meets a word only as a dictionary entry translates it alone, but not in a sentence.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import rjieba
from lexicons import Entry, Usage

from xinda.corpus.cleaning import Row
from xinda.text.english import FUNCTION_WORDS, plurals
from xinda.text.typography import HAN

Kind = Literal["noun", "plural", "verb", "past", "gerund", "adjective", "person", "place"]

RARE = 50  # occurrences
FRAMES_FOR_A_WORD = 4
FRAMES_OF_A_WORD = 60  # at most, or every person would stand where Tom did
FRAME_WORDS = range(5, 26)
TOKEN = re.compile(r"[A-Za-z'’-]+|\S")
RENDERING = re.compile(f"[{HAN}·]{{2,}}")
ADJECTIVE = re.compile("[a-z]+(?:ous|ive|ic|ical|ial|ful|less|[ai]ble|ish|ed)")
BEFORE_NOUNS = {"the", "my", "your", "his", "her", "our", "their", "this", "these", "some", "of"}
BEFORE_VERBS = {"to", "will", "can", "should", "must", "please", "not", "don't"}
KINDS_BY_TAG: dict[str, Kind] = {  # jieba's tags
    "n": "noun",
    "a": "adjective",
    "ns": "place",
    "nr": "person",
    "nrt": "person",
}


class Frame(NamedTuple):
    """A pair with a gap on either side."""

    english: tuple[str, str]
    chinese: tuple[str, str]

    def fill(self, english: str, chinese: str) -> Row:
        return english.join(self.english), chinese.join(self.chinese)


class Framer:
    def __init__(self, dictionary: Iterable[Entry], usage: Usage) -> None:
        self._usage, self._rng = usage, random.Random(0)
        self._frames: dict[Kind, dict[str, list[Frame]]] = defaultdict(lambda: defaultdict(list))
        self._common: dict[str, dict[str, Kind]] = defaultdict(dict)
        for entry in dictionary:
            if usage.rarest(entry.english) >= RARE and len(entry.chinese) > 1:
                kind = "verb" if entry.is_verb else KINDS_BY_TAG.get(_tag(entry.chinese))
                for inflected, form in _inflect(entry.english, kind).items() if kind else ():
                    self._common[form][entry.chinese] = inflected

    def collect(self, rows: Iterable[Row], with_names: bool) -> None:
        for english, chinese in rows:
            tokens = list(TOKEN.finditer(english))
            if len(tokens) not in FRAME_WORDS or not chinese.endswith(("。", "？", "！")):
                continue
            words = rjieba.cut(chinese)
            for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
                if token[0].istitle() and not with_names:
                    continue
                for rendering, kind in self._common.get(token[0], {}).items():
                    is_found = rendering in words and chinese.count(rendering) == 1
                    if is_found and _fits(kind, before[0], token[0], after[0]):
                        sides = english[: token.start()], english[token.end() :]
                        self._frames[kind][token[0]].append(
                            Frame(sides, chinese.partition(rendering)[::2])
                        )

    def frame(self, entries: Iterable[Entry], lexicon: str) -> Iterator[Row]:
        frames = {
            kind: [frame for found in by_word.values() for frame in found[:FRAMES_OF_A_WORD]]
            for kind, by_word in self._frames.items()
        }
        for entry in entries:
            if self._usage.rarest(entry.english) < RARE and RENDERING.fullmatch(entry.chinese):
                forms = list(self._forms(entry, lexicon).items())
                count = FRAMES_FOR_A_WORD if " " not in entry.english else 1
                for kind, form in (forms * count)[:count]:
                    yield self._rng.choice(frames[kind]).fill(form, entry.chinese)

    def _forms(self, entry: Entry, lexicon: str) -> dict[Kind, str]:
        english, lowered = entry.english, entry.english[0].lower() + entry.english[1:]
        if lexicon == "wikidata-names" or "·" in entry.chinese:
            return {"person": english}
        # Titles capitalise common nouns too.
        first = lowered.partition(" ")[0]
        is_common = 2 * self._usage.in_lower_case[first] > self._usage.english[first]
        if not english.islower() and not (lowered.islower() and is_common):
            return {} if " " in english else {"place": english}
        if entry.is_verb:
            return _inflect(lowered, "verb")
        if _tag(entry.chinese) == "a" or ADJECTIVE.fullmatch(lowered):
            return {"adjective": lowered}
        return {} if lowered.endswith("ly") else _inflect(lowered, "noun")


def _tag(chinese: str) -> str:
    (_, tag), *more = rjieba.tag(chinese)
    return "" if more else str(tag)


def _inflect(word: str, kind: Kind) -> dict[Kind, str]:
    """By the regular rules, which rare words follow."""
    if kind == "noun" and not word.endswith("s") and (forms := plurals(word)):
        return {"noun": word, "plural": forms[-1]}
    if kind == "verb" and word.isalpha():
        stem = re.sub("^([^aeiou]*[aeiou])([bdgmnpt])$", r"\1\2\2", word)
        stem = re.sub("(?<!e)e$", "", stem)
        past = re.sub("(?<![aeiou])y$", "i", stem).removesuffix("e") + "ed"
        return {"verb": word, "past": past, "gerund": stem + "ing"}
    return {kind: word}


def _fits(kind: Kind, before: str, word: str, after: str) -> bool:
    """Whether the word plays its part here, alone, so that another can take its place."""
    if word[0].isupper() != (kind in ("person", "place")) or before.lower() in ("a", "an"):
        return False
    ends_phrase = after in FUNCTION_WORDS or not after[0].isalpha()
    if kind in ("noun", "plural"):
        return before.lower() in BEFORE_NOUNS and ends_phrase
    if kind == "verb":
        return before.lower() in BEFORE_VERBS
    return word.islower() or not (before[0].isupper() or after[0].isupper())
