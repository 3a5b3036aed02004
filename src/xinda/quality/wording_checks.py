"""Checks on a translation's words: numbers, loops, omissions and English left behind.

They take plain or masked text, and need no model.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from xinda.quality.results import Problem
from xinda.text.english import FUNCTION_WORDS
from xinda.text.numbers import missing_values
from xinda.text.sentences import split_chinese
from xinda.text.spans import MASK, MASKS, WORDS, Spans
from xinda.text.typography import HAN, HAN_CHARACTER

_WORD = re.compile(r"[A-Za-zÀ-ɏ]+(?:['’][a-z]+)?|[0-9]+")
_CHINESE_UNIT = re.compile(rf"[{HAN}]|[A-Za-zÀ-ɏ]+|[0-9]+")
_LATIN_RUN = re.compile(r"[A-Za-z']+(?: [A-Za-z']+){3,}")
_STUTTER = re.compile(
    r"([^ -~]{4,80}?|[^，。；]{6,80}?)[，、。；： ]?\1"  # a phrase, twice
    rf"|([{HAN}·]{{2,3}}?)[，、的和或]?\2[，、的和或]?\2"  # a word, three times
    rf"|([{HAN}])\3{{3}}|\b([A-Za-z]{{2,20}})(?: \4\b){{2}}"
)
_AFTER_THE_END = re.compile(f"[。！？][{MASKS}。！？，、：]+$")
_INNER_STOP = re.compile(f"[.!?;] ?[{MASKS}]")
_MARKUP = re.compile(r"[<>&*_`\[\]{}|\\]|[%$][A-Za-z]")
_LONG_REPEAT = 9  # characters
_HAN_RUN = re.compile(f"[{HAN}]{{{_LONG_REPEAT},}}")
_SHORT_REPEAT = re.compile(
    rf"([{HAN}]{{4,8}})(?=.*\1)"  # a phrase, anywhere again
    rf"|([{HAN}]{{2,3}})的?\2"  # a word, twice running
)


def check_wording(english: str, chinese: str) -> list[Problem]:
    words = _WORD.findall(english)
    return [
        *check_numbers(english, chinese),
        *_check_invented_markup(english, chinese),
        *_check_repetition(words, chinese),
        *_check_omission(words, chinese),
        *_check_untranslated(words, chinese),
    ]


def doubt_wording(english: str, chinese: str, sentences: int) -> Iterator[Problem]:
    """A person may mean to repeat, shorten or merge, so these are no failures.

    `sentences` is how many the English has.
    """
    words = _WORD.findall(english)
    omissions = list(_check_omission(words, chinese))
    found = len(split_chinese(chinese))
    if not omissions and found < sentences and _length_of(chinese) < 1.55 * len(words):
        omissions.append(Problem("omission", f"{sentences} sentences have become {found}"))
    for problem in (*_check_repetition(words, chinese), *omissions):
        yield replace(problem, is_doubt=True)


def count_short_repeats(english: str, chinese: str) -> int:
    """The phrases that come twice, less the source's words that do. Many are right even so."""
    if not (repeats := len(_SHORT_REPEAT.findall(chinese))):
        return 0
    words = re.findall("[a-z]+", english.lower())
    # Shorter stems than a reported repetition's, since these weaker repeats need excusing sooner.
    stems = [word.rstrip("s")[:5] for word in words if word not in FUNCTION_WORDS]
    return max(0, repeats - len(stems) + len(set(stems)))


def check_stranded(english: str, chinese: str, spans: Spans) -> Iterator[Problem]:
    """A slot after the full stop is one that the search had to add to a finished sentence."""
    if (tail := _AFTER_THE_END.search(chinese)) and not _INNER_STOP.search(english):
        for span in map(spans.__getitem__, MASK.findall(tail[0])):
            if span.kind in WORDS:
                yield Problem("omission", f"“{span.source}” stands outside its sentence")


def check_numbers(english: str, chinese: str) -> Iterator[Problem]:
    for value in sorted(missing_values(MASK.sub(" ", english), MASK.sub(" ", chinese))):
        yield Problem("number", f"{value.normalize():f} is missing")


def _check_invented_markup(english: str, chinese: str) -> Iterator[Problem]:
    for mark in dict.fromkeys(_MARKUP.findall(chinese)):
        if chinese.count(mark) > english.count(mark):
            yield Problem(
                "placeholder" if mark[0] in "%${}" else "tag", f"{mark} is not in the source"
            )


def _check_repetition(words: list[str], chinese: str) -> Iterator[Problem]:
    """A repeat is no fault where the source has one like it, as "No, no, no" has."""
    stems = [word.lower()[:6] for word in words]
    for stutter in _STUTTER.finditer(chinese):
        repeated = next(filter(None, stutter.groups()))
        length = max(1, min(3, len(_CHINESE_UNIT.findall(repeated)) // 3))
        if not _has_echo(stems, length, stutter[0].count(repeated)):
            yield Problem("repetition", f"“{MASK.sub('…', repeated)}” is repeated")
            return
    if (repeated := _find_long_repeat(chinese)) and len(set(pairwise(stems))) == len(stems) - 1:
        yield Problem("repetition", f"“{repeated}” is repeated")


def _has_echo(stems: list[str], length: int, times: int) -> bool:
    """Whether some phrase of `length` words comes so many `times` close together."""
    places = defaultdict(list)
    for place in range(len(stems) - length + 1):
        phrase = tuple(stems[place : place + length])
        if len(stems) < 8 or not FUNCTION_WORDS.issuperset(phrase):
            places[phrase].append(place)
    reach = (times - 1) * (2 * length + 4)
    return any(
        last - first <= reach
        for found in places.values()
        for first, last in zip(found, found[times - 1 :], strict=False)
    )


def _find_long_repeat(chinese: str) -> str:
    seen = set()
    for run in _HAN_RUN.findall(chinese):
        for start in range(len(run) - _LONG_REPEAT + 1):
            if (part := run[start : start + _LONG_REPEAT]) in seen:
                return str(part)
            seen.add(part)
    return ""


def _check_omission(words: list[str], chinese: str) -> Iterator[Problem]:
    """Chinese takes about 1.6 characters for an English word, and seldom fewer than 1."""
    if _length_of(chinese) < 1.05 * len(words) - 3:
        units = len(_CHINESE_UNIT.findall(chinese))
        yield Problem("omission", f"{units} characters are too few for {len(words)} words")


def _length_of(chinese: str) -> float:
    return sum(1 if unit > "ɏ" else 1.6 for unit in _CHINESE_UNIT.findall(chinese))


def _check_untranslated(words: list[str], chinese: str) -> Iterator[Problem]:
    """Names and titles may stay in English. Running text, known by its small words, may not."""
    for run in _LATIN_RUN.findall(chinese):
        if sum(map(str.islower, run.split())) >= 3 and not FUNCTION_WORDS.isdisjoint(run.split()):
            yield Problem("untranslated", f"“{run}” is still in English")
            return
    is_all_slots = MASK.search(chinese) and not _WORD.search(chinese)  # whose terms are Chinese
    if sum(map(str.islower, words)) >= 2 and not (is_all_slots or HAN_CHARACTER.search(chinese)):
        yield Problem("untranslated", "there is no Chinese in it")
