"""A list of English words, and another of Chinese words or characters."""

import json
import re
from dataclasses import asdict, dataclass
from functools import cached_property

from xinda.engine import markers
from xinda.engine.vocabularies.base import Vocabulary, spell_chinese, spell_english
from xinda.text.spans import MASKS
from xinda.text.typography import HAN, HAN_CHARACTER

_TOKEN = re.compile(rf"'[A-Za-z]{{1,2}}\b|[A-Za-zÀ-ɏ]+|[{HAN}]+|\.\.\.|——|……|[^\s{MASKS}]")
_LATIN_WORD = re.compile("[A-Za-zÀ-ɏ]+")


@dataclass(frozen=True)
class Cutter:
    """Cuts text into tokens. Digits stand alone, so that any number can be written."""

    by_character: bool
    lower_case: bool

    def cut_english(self, text: str) -> list[str]:
        return _TOKEN.findall(spell_english(text.lower() if self.lower_case else text))

    def cut_chinese(self, text: str) -> list[str]:
        import rjieba

        cut = list if self.by_character else rjieba.cut
        return [
            token
            for run in _TOKEN.findall(spell_chinese(text))
            for token in (cut(run) if HAN_CHARACTER.match(run) else [run])
        ]


class WordVocabulary(Vocabulary):
    """The markers, then the Chinese, then the English. Any other token is unknown."""

    def __init__(self, cutter: Cutter, english: list[str], chinese: list[str]) -> None:
        fields = {"kind": "words", **asdict(cutter), "english": english, "chinese": chinese}
        self.serialized = json.dumps(fields, ensure_ascii=False).encode()
        self._cutter = cutter
        self._chinese = {token: n for n, token in enumerate(chinese, markers.FIRST_TEXT_ID)}
        self._english = {token: n for n, token in enumerate(english, self.target_size)}

    @property
    def target_size(self) -> int:
        return markers.FIRST_TEXT_ID + len(self._chinese)

    @property
    def source_size(self) -> int:
        return markers.FIRST_TEXT_ID + len(self._english)

    def encode_english(self, text: str) -> list[int]:
        return [self._english.get(each, markers.UNKNOWN) for each in self._cutter.cut_english(text)]

    def encode_chinese(self, text: str) -> list[int]:
        return [self._chinese.get(each, markers.UNKNOWN) for each in self._cutter.cut_chinese(text)]

    @cached_property
    def texts(self) -> list[str]:
        return [""] * markers.FIRST_TEXT_ID + [
            f" {token}" if _LATIN_WORD.match(token) else token
            for token in (*self._chinese, *self._english)
        ]
