"""How an entry is compared with a text: folded, and in the case that it asks for."""

import re
from enum import IntEnum

from xinda.glossary.entries import Entry
from xinda.text.english import FUNCTION_WORDS

_FOLDS = str.maketrans("-‐‑–\xa0\t\u202f’İ", "       'i")
_SURROGATE = re.compile("[\ud800-\udfff]")  # a Python string may hold one, and UTF-8 may not
_CAPITAL = re.compile("[A-ZÀ-Þ]")
_MOSTLY = 0.9
_FEWEST_TO_JUDGE = 10  # a short list of names is all capitalised too


class Case(IntEnum):
    """From the most demanding to the least."""

    EXACT = 0  # an acronym, or a word with capitals inside
    CAPITALISED = 1  # a name
    ANY_BUT_FUNCTION_WORD = 2  # a capitalised word in a glossary that capitalises everything
    ANY = 3


def fold(text: str) -> str:
    """Text of the same length without its case, and with hyphens as spaces."""
    if text.isascii():
        return text.replace("-", " ").lower()
    return _SURROGATE.sub("?", text.translate(_FOLDS)).lower()


def capitals_say_nothing(sources: list[str]) -> bool:
    capitalised = sum(source[0].isupper() for source in sources)
    return len(sources) >= _FEWEST_TO_JUDGE and capitalised >= _MOSTLY * len(sources)


def case_of(entry: Entry, capitals_are_habit: bool) -> Case:
    if entry.case_sensitive is not None:
        return Case.EXACT if entry.case_sensitive else Case.ANY
    source = entry.source
    if source == source.lower() or " " in fold(source).strip():
        return Case.ANY
    if len(source) == 1 or source != source.capitalize():
        return Case.EXACT
    return Case.ANY_BUT_FUNCTION_WORD if capitals_are_habit else Case.CAPITALISED


def has_case(text: str, source: str, case: Case) -> bool:
    """Whether `text`, which folds to a form of `source`, is written as the entry demands."""
    if case is Case.EXACT:
        # The ending of a plural is in lower case: APIs, but not the acronym APIS.
        capitals = [_CAPITAL.findall(each) for each in (text, source)]
        return capitals[0] == capitals[1] and text[0].isupper() == source[0].isupper()
    if case is Case.ANY_BUT_FUNCTION_WORD and text not in FUNCTION_WORDS:
        return True
    return case is Case.ANY or text[0].isupper()
