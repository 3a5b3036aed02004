"""A Marian model's vocabulary: a SentencePiece model for each language, and one list of pieces."""

import json
from base64 import b64encode
from functools import cached_property
from typing import Self

from sentencepiece import SentencePieceProcessor

from xinda.engine import markers
from xinda.engine.vocabularies.base import WORD_START, Vocabulary

# A model with several target languages must be told which to write.
_CHINESE_TAGS = (">>cmn_Hans<<", ">>zho_Hans<<", ">>cmn<<", ">>zho<<", ">>zh_CN<<", ">>zh<<")


class MarianVocabulary(Vocabulary):
    """`pieces` follow the markers. SentencePiece's own ids mean nothing to the model.

    Text is also encoded from the middle of a sentence, so neither model may add or drop a space.
    """

    target_prefix = " "

    def __init__(self, pieces: list[str], source: bytes, target: bytes, has_markers: bool) -> None:
        self._pieces, self._models, self.has_markers = pieces, (source, target), has_markers
        self._ids = {piece: n for n, piece in enumerate(pieces, markers.FIRST_TEXT_ID)}
        self._source, self._target = (SentencePieceProcessor(model_proto=m) for m in self._models)
        self.source_prefix = [self._ids[tag] for tag in _CHINESE_TAGS if tag in self._ids][:1]

    @cached_property
    def serialized(self) -> bytes:  # type: ignore[override]
        source, target = (b64encode(model).decode() for model in self._models)
        fields = {"kind": "marian", "has_markers": self.has_markers, "pieces": self._pieces}
        return json.dumps(fields | {"source": source, "target": target}).encode()

    def with_markers(self) -> Self:
        return type(self)(self._pieces, *self._models, has_markers=True)

    def encode_english(self, text: str) -> list[int]:
        return self._encode(self._source, text)

    def encode_chinese(self, text: str) -> list[int]:
        return self._encode(self._target, text)

    def _encode(self, processor: SentencePieceProcessor, text: str) -> list[int]:
        text = " " * text[:1].isspace() + " ".join(text.split())
        pieces = processor.encode(text.rstrip(), out_type=str)
        return [self._ids.get(piece, markers.UNKNOWN) for piece in pieces]

    def target_ids(self) -> list[int]:
        """The ids that the model has seen in translations, the commonest first."""
        numbers = sorted(range(len(self._target)), key=self._target.get_score, reverse=True)
        return [
            self._ids[piece] for piece in self._target.id_to_piece(numbers) if piece in self._ids
        ]

    @cached_property
    def texts(self) -> list[str]:
        return [""] * markers.FIRST_TEXT_ID + [
            piece.replace(WORD_START, " ") for piece in self._pieces
        ]
