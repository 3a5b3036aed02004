"""The languages that clients name, in all the ways that they spell them."""

import re
from typing import NamedTuple, get_args

from xinda.errors import XindaError
from xinda.text.english import FUNCTION_WORDS
from xinda.text.scripts import Script, is_chinese, to_simplified

TARGET_NAMES = {
    "zh": "Chinese",
    "zh-Hans": "Chinese (simplified)",
    "zh-Hant": "Chinese (traditional)",
    "zh-TW": "Chinese (Taiwan)",
    "zh-HK": "Chinese (Hong Kong)",
}

_TARGETS: dict[str, Script] = {
    **{script.lower(): script for script in get_args(Script)},
    **dict.fromkeys(["zh", "zh-cn", "zh-sg", "zh-hans-cn"], "zh-Hans"),
    "zt": "zh-Hant",
    "zh-hant-tw": "zh-TW",
    "zh-hant-hk": "zh-HK",
}
_ENGLISH = re.compile("en(?:-[a-z]{2})?")
_WORD = re.compile(r"[^\W\d_]+")
_SMALL_WORDS_IN_ENGLISH = 0.3  # or more, as a share of the words in running text


class Detection(NamedTuple):
    language: str
    confidence: float  # from 0 to 100


def read_target(code: str) -> Script:
    if script := _TARGETS.get(_fold(code)):
        return script
    raise XindaError(
        f"the target language {code!r} is not supported; use {', '.join(TARGET_NAMES)}"
    )


def check_source(code: str | None) -> None:
    if code and _fold(code) != "auto" and not _ENGLISH.fullmatch(_fold(code)):
        raise XindaError(f"the source language {code!r} is not supported; use en")


def detect(text: str) -> Detection:
    """Chinese is known by its script, and English by its small words. No other language is."""
    if is_chinese(text):
        return Detection("zh-Hans" if to_simplified(text) == text else "zh-Hant", 100.0)
    words = _WORD.findall(text.lower())
    share = sum(word in FUNCTION_WORDS for word in words) / max(1, len(words))
    return Detection("en", round(100 * min(1.0, share / _SMALL_WORDS_IN_ENGLISH), 1))


def _fold(code: str) -> str:
    return code.strip().lower().replace("_", "-")
