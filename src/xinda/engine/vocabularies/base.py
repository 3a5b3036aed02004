"""Text to ids and back, with one run of ids for both languages."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xinda.engine import markers
from xinda.text.spans import MASKS
from xinda.text.typography import HAN, WIDE_MARKS

WORD_START = "▁"

# A Latin word follows a space wherever it stands, so that it has the same ids in both languages
# and is easy to copy. Typography settles the real spaces.
_UNSPACED_WORD = re.compile(rf"(?:^|(?<=[{HAN}{WIDE_MARKS}(])|(?<=\s[\"']))(?=[A-Za-zÀ-ɏ])")
_ODD_SPACING = re.compile(r"\s{2,}|[^\S ]")
_PLAIN_ENGLISH = str.maketrans("‘’“”‐‑", "''\"\"--", "\xad\u200b\u200c\u200d\u200e\u200f\u2060")
_STRAY_BYTES = re.compile(f"[\0-\x1f\x7f-\x9f\u2028\u2029\ufffd-\uffff{MASKS}]")
_WORD_ALONE = re.compile("([A-Z][a-z]+)[.:!?]?")
_CAPITALS = re.compile(r"[A-Z][A-Z']+")


def spell_english(text: str) -> str:
    """English as our own vocabularies spell it."""
    return spell_chinese(text if text.isascii() else text.translate(_PLAIN_ENGLISH))


def spell_chinese(text: str) -> str:
    """Chinese as our own vocabularies spell it."""
    return _UNSPACED_WORD.sub(" ", _ODD_SPACING.sub(" ", text.rstrip()))


class Vocabulary(ABC):
    """Its first ids are the `markers`."""

    serialized: bytes
    has_markers = True  # False where its model never saw one, and needs its slots spelt out
    first_safe_id = markers.FIRST_TEXT_ID  # no lower id is offered as text
    source_prefix: Sequence[int] = ()  # stands before every source
    target_prefix = ""  # stands before the text of every translation

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def target_size(self) -> int:
        """Any ids from here on are for English alone."""
        return len(self)

    @property
    def source_size(self) -> int:
        return len(self)

    @abstractmethod
    def encode_english(self, text: str) -> list[int]: ...

    @abstractmethod
    def encode_chinese(self, text: str) -> list[int]: ...

    @cached_property
    @abstractmethod
    def texts(self) -> list[str]:
        """The text of each id, with a word's leading space. Markers and bytes have none."""

    def decode(self, ids: list[int]) -> str:
        return _STRAY_BYTES.sub("", self._join(ids))

    def _join(self, ids: list[int]) -> str:
        return "".join(map(self.texts.__getitem__, ids))

    def matching(self, pattern: str) -> NDArray[np.bool_]:
        """For each id, whether a regular expression is found in its text."""
        return np.fromiter(map(bool, map(re.compile(pattern).search, self.texts)), np.bool_)

    def knows(self, word: str) -> bool:
        """Whether an English word is common enough to have an id to itself."""
        return len(self.encode_english(f" {word}")) == 1

    def soften_capitals(self, text: str) -> str:
        """Lower the words of a sentence in capitals, but for those likelier to be acronyms.

        A word alone is lowered too if only that spells it whole, or it would pass for a name.
        """
        if word := _WORD_ALONE.fullmatch(text):
            return text.lower() if self.knows(word[1].lower()) > self.knows(word[1]) else text

        def likelier(found: re.Match[str]) -> str:
            return min(found[0], found[0].lower(), found[0].capitalize(), key=self._rarity)

        return _CAPITALS.sub(likelier, text) if text.isupper() else text

    def _rarity(self, word: str) -> tuple[bool, int, int]:
        """Every kind of vocabulary numbers its commonest tokens first."""
        ids = self.encode_english(f" {word}")
        return markers.UNKNOWN in ids, len(ids), sum(ids)
