"""One SentencePiece model for both languages."""

import re
from functools import cached_property

from sentencepiece import SentencePieceProcessor

from xinda.engine import markers
from xinda.engine.vocabularies.base import WORD_START, Vocabulary, spell_chinese, spell_english

BYTES = range(markers.FIRST_TEXT_ID, markers.FIRST_TEXT_ID + 256)
"""The ids that spell, in UTF-8, any character that the vocabulary lacks."""

# A short first word may be a name, such as Gates or Vault. One is taken for a common word only if
# an object follows it, or if it is long and inflected.
_OBJECT_STARTS = "the|an?|this|these|those|your|my|our|its|their|all|any|each|every|it|them|me|of"
_COMMON_FIRST_WORD = re.compile(
    rf"""^["'“‘(]?([A-Z][a-z]+(?= (?:{_OBJECT_STARTS})\b)"""
    r"|[A-Z][a-z]{6,}(?:(?<=s)|(?<=ing)|(?<=ed|ly))\b(?![ -][A-Z]))"
)
_ENDINGS = {"", "s", "es", "d", "ed", "en", "ing", "ly"}  # all that may follow a word's stem


class SubwordVocabulary(Vocabulary):
    first_safe_id = BYTES[0x80]

    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        self._processor = SentencePieceProcessor(model_proto=serialized)

    def __len__(self) -> int:
        return int(self._processor.get_piece_size())

    def encode_english(self, text: str) -> list[int]:
        return self._processor.encode(spell_english(text))

    def encode_chinese(self, text: str) -> list[int]:
        return self._processor.encode(spell_chinese(text))

    def soften_capitals(self, text: str) -> str:
        """Lower a sentence's first word too, where its capital would break it into pieces."""
        return _COMMON_FIRST_WORD.sub(self._lower_if_better, super().soften_capitals(text))

    def _lower_if_better(self, found: re.Match[str]) -> str:
        word = found[1]
        lowered = self.encode_english(word.lower())
        has_whole_stem = "".join(self.texts[piece] for piece in lowered[1:]) in _ENDINGS
        is_better = has_whole_stem and len(lowered) < len(self.encode_english(word))
        return found[0].lower() if is_better else found[0]

    def _join(self, ids: list[int]) -> str:
        return self._processor.decode(ids)

    @cached_property
    def texts(self) -> list[str]:
        first = BYTES.stop
        pieces = self._processor.id_to_piece(list(range(first, len(self))))
        return [""] * first + [piece.replace(WORD_START, " ") for piece in pieces]
