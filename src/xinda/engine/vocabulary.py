"""Text to subword ids and back, with one vocabulary for both languages."""

import re
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from xinda.engine import markers
from xinda.text.spans import MASKS
from xinda.text.typography import HAN, WIDE_MARKS

BYTES = range(markers.FIRST_TEXT_ID, markers.FIRST_TEXT_ID + 256)
"""The ids that spell, in UTF-8, any character that the vocabulary lacks."""

_WORD_START = "▁"
# A Latin word follows a space wherever it stands, so that it has the same ids in both languages
# and is easy to copy. Typography settles the real spaces.
_UNSPACED_WORD = re.compile(rf"(?:^|(?<=[{HAN}{WIDE_MARKS}(])|(?<=\s[\"']))(?=[A-Za-zÀ-ɏ])")
_ODD_SPACING = re.compile(r"\s{2,}|[^\S ]")
_PLAIN_ENGLISH = str.maketrans("‘’“”‐‑", "''\"\"--", "\xad\u200b\u200c\u200d\u200e\u200f\u2060")
_STRAY_BYTES = re.compile(f"[\0-\x1f\x7f-\x9f\u2028\u2029\ufffd-\uffff{MASKS}]")
_WORD_ALONE = re.compile("([A-Z][a-z]+)[.:!?]?")
_CAPITALS = re.compile(r"[A-Z][A-Z']+")


def spell_english(text: str) -> str:
    """English as the vocabulary spells it."""
    return spell_chinese(text if text.isascii() else text.translate(_PLAIN_ENGLISH))


def spell_chinese(text: str) -> str:
    """Chinese as the vocabulary spells it."""
    return _UNSPACED_WORD.sub(" ", _ODD_SPACING.sub(" ", text.rstrip()))


class Vocabulary:
    """A SentencePiece model whose first ids are the `markers`."""

    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        self._processor = SentencePieceProcessor(model_proto=serialized)

    def __len__(self) -> int:
        return int(self._processor.get_piece_size())

    def encode_english(self, text: str) -> list[int]:
        return self._processor.encode(spell_english(text))

    def encode_chinese(self, text: str) -> list[int]:
        return self._processor.encode(spell_chinese(text))

    def decode(self, ids: list[int]) -> str:
        text: str = self._processor.decode(ids)
        return _STRAY_BYTES.sub("", text)

    def soften_capitals(self, text: str) -> str:
        """Lower the words of a sentence in capitals, but for those likelier to be acronyms.

        A word alone is lowered too if only that spells it whole, or it would pass for a name.
        """
        if word := _WORD_ALONE.fullmatch(text):
            lengths = [len(self.encode_english(each)) for each in (word[1].lower(), word[1])]
            return text.lower() if lengths[0] == 1 < lengths[1] else text

        def likelier(found: re.Match[str]) -> str:
            return max(found[0], found[0].lower(), found[0].capitalize(), key=self._likelihood)

        return _CAPITALS.sub(likelier, text) if text.isupper() else text

    def _likelihood(self, word: str) -> tuple[int, float]:
        ids = self.encode_english(word)
        return -len(ids), sum(map(self._processor.get_score, ids))

    @cached_property
    def texts(self) -> list[str]:
        """The text of each id, with a word's leading space. Markers and bytes have none."""
        first = BYTES.stop
        pieces = self._processor.id_to_piece(list(range(first, len(self))))
        return [""] * first + [piece.replace(_WORD_START, " ") for piece in pieces]

    def matching(self, pattern: str) -> NDArray[np.bool_]:
        """For each id, whether a regular expression is found in its text."""
        return np.fromiter(map(bool, map(re.compile(pattern).search, self.texts)), np.bool_)
