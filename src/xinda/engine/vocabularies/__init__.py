"""The kinds of vocabulary, and the file that holds any of them."""

import json
from base64 import b64decode

from xinda.engine.vocabularies.base import Vocabulary
from xinda.engine.vocabularies.marian import MarianVocabulary
from xinda.engine.vocabularies.subwords import SubwordVocabulary
from xinda.engine.vocabularies.words import Cutter, WordVocabulary

__all__ = ["Vocabulary", "read_vocabulary"]


def read_vocabulary(serialized: bytes) -> Vocabulary:
    """Subwords are stored as SentencePiece stores them, and the other kinds as JSON."""
    if not serialized.startswith(b"{"):
        return SubwordVocabulary(serialized)
    fields = json.loads(serialized)
    if fields["kind"] == "words":
        cutter = Cutter(fields["by_character"], fields["lower_case"])
        return WordVocabulary(cutter, fields["english"], fields["chinese"])
    source, target = b64decode(fields["source"]), b64decode(fields["target"])
    return MarianVocabulary(fields["pieces"], source, target, fields["has_markers"])
