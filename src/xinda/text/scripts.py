"""Simplified and Traditional Chinese."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, get_args

from xinda.errors import XindaError
from xinda.text.english import FUNCTION_WORDS
from xinda.text.spans import MASK, Kind, Span, mask
from xinda.text.typography import HAN, HAN_CHARACTER

Script = Literal["zh-Hans", "zh-Hant", "zh-TW", "zh-HK"]

_PROSE = frozenset({Kind.NAME, Kind.SYMBOL})
_ENGLISH_WORD = re.compile("[a-z]+")
_CHINESE_FRAME = re.compile(rf"^[\W\d]*+[{HAN}].*[{HAN}]|[。？！：；]\W{{0,9}}$")
_FROM_SIMPLIFIED = {"zh-Hant": "s2t", "zh-TW": "s2twp", "zh-HK": "s2hk"}
_CORNER_QUOTES = str.maketrans("“”‘’", "「」『』")

# OpenCC's own Taiwanese phrase list assumes computing: it would turn every 程序 (procedure) into
# 进程 and every 文件 (document) into 文档. These words are safe in any text.
_MAINLAND_WORDS = {
    "网际网路": "互联网", "网路": "网络", "软体": "软件", "硬体": "硬件", "资讯": "信息",
    "程式码": "代码", "资料库": "数据库", "伺服器": "服务器", "演算法": "算法", "透过": "通过",
    "人工智慧": "人工智能", "数位": "数字", "影片": "视频", "萤幕": "屏幕", "记忆体": "内存",
    "晶片": "芯片", "使用者": "用户", "计画": "计划", "规画": "规划", "公尺": "米", "公分": "厘米",
    "义大利": "意大利", "纽西兰": "新西兰", "计程车": "出租车", "品质": "质量", "妳": "你",
    "应用程式": "应用程序", "社群媒体": "社交媒体", "线上": "在线", "牠": "它", "祂": "他",
}  # fmt: skip
_TAIWANESE_WORD = re.compile("|".join(sorted(_MAINLAND_WORDS, key=len, reverse=True)))


def check_script(name: str) -> None:
    if name not in get_args(Script):
        raise XindaError(f"unknown script {name!r}; choose one of {', '.join(get_args(Script))}")


def is_chinese(line: str, spans: Sequence[Span] = ()) -> bool:
    """Whether a line is Chinese with some English in it, and not the other way round."""
    if line.isascii():
        return False
    line = MASK.sub("", mask(line, [span for span in spans if span.kind not in _PROSE])[0])
    if not (characters := len(HAN_CHARACTER.findall(line))):
        return False
    words = _ENGLISH_WORD.findall(line.lower())
    small_words = sum(word in FUNCTION_WORDS for word in words if len(word) > 1)
    if small_words or line.rstrip().endswith((".", "?", "!")):
        return characters > 2 * len(words) + 4 * small_words + 4
    return characters > 2 * len(words) or bool(_CHINESE_FRAME.search(line))


def to_script(simplified: str, script: Script) -> str:
    if script == "zh-Hans":
        return simplified
    return _converter(_FROM_SIMPLIFIED[script])(simplified).translate(_CORNER_QUOTES)


def to_simplified(text: str) -> str:
    """Convert Traditional text. Simplified text is left alone, since converting can harm it."""
    outside_gb2312 = set(text) - set(text.encode("gb2312", "ignore").decode("gb2312"))
    unusual = "".join(HAN_CHARACTER.findall("".join(outside_gb2312)))
    if not unusual or _converter("t2s")(unusual) == unusual:
        return text
    return _TAIWANESE_WORD.sub(lambda word: _MAINLAND_WORDS[word[0]], _converter("tw2s")(text))


@cache
def _converter(configuration: str) -> Callable[[str], str]:
    from opencc import OpenCC

    return OpenCC(configuration).convert
