"""Language codes, as files spell them: `zh-CN`, `zh_Hans`, `EN-US`."""

import re
from collections.abc import Callable

from xinda.errors import XindaError
from xinda.text.scripts import Script

CODES: dict[Script, str] = {
    "zh-Hans": "zh-CN",
    "zh-Hant": "zh-Hant",
    "zh-TW": "zh-TW",
    "zh-HK": "zh-HK",
}

_ENGLISH = re.compile(r"(?i)eng?(?:[-_].*)?")
_CHINESE = re.compile(r"(?i)(?:zho?|chi|cmn)(?:[-_].*)?")
_TAIWAN, _HONG_KONG = "tw|taiwan|[台臺][湾灣]", "hk|hong ?kong|香港"
_TRADITIONAL = re.compile(f"(?i)hant|{_TAIWAN}|{_HONG_KONG}|mo|trad|cht|繁|正體")
_REGIONS = {"zh-TW": re.compile(f"(?i){_TAIWAN}"), "zh-HK": re.compile(f"(?i){_HONG_KONG}")}


def is_english_code(code: str) -> bool:
    return bool(_ENGLISH.fullmatch(code))


def is_chinese_code(code: str) -> bool:
    return bool(_CHINESE.fullmatch(code))


def fit(label: str, script: Script) -> tuple[bool, bool]:
    """Whether a code or a heading for some kind of Chinese names the script, and the region."""
    is_same_script = bool(_TRADITIONAL.search(label)) == (script != "zh-Hans")
    return is_same_script, script in _REGIONS and bool(_REGIONS[script].search(label))


def most_fitting[Item](
    items: list[Item], label: Callable[[Item], str], script: Script
) -> list[Item]:
    best = max((fit(label(item), script) for item in items), default=None)
    return [item for item in items if fit(label(item), script) == best]


def check_languages(name: str, source: str | None, target: str | None) -> None:
    """Refuse a file that says it is between other languages."""
    if source and not is_english_code(source):
        raise XindaError(f"{name} is translated from {source}; Xinda translates only from English")
    if target and not is_chinese_code(target):
        raise XindaError(
            f"{name} is a translation into {target}; give its template, or a file for Chinese"
        )


def lacks_pairs(name: object, codes: set[str]) -> XindaError:
    found = f"its languages are {', '.join(sorted(codes)[:12])}" if codes else "it is empty"
    return XindaError(f"{name} holds no English with Chinese: {found}")
