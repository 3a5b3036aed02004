"""Learn a vocabulary of subwords from clean pairs."""

import io
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import rjieba
from sentencepiece import SentencePieceTrainer

from xinda.corpus.marking import Pair
from xinda.engine import markers
from xinda.engine.vocabularies.base import spell_chinese, spell_english
from xinda.engine.vocabularies.subwords import BYTES, SubwordVocabulary
from xinda.text.spans import MASK, MASKS
from xinda.text.typography import HAN

_MAX_SAMPLE_PAIRS = 1_000_000
_MAX_WORDS = 300_000
# Contractions are words of their own, so that "don't" is not cut at its apostrophe.
_WORD = re.compile(rf" ?[A-Za-zÀ-ɏ]+|'[a-z]{{1,2}}\b|\.\.\.|——|……| ?[^\s0-9{HAN}{MASKS}]|[0-9 ]")
_HAN_RUN = re.compile(f"[{HAN}]+")


def _default_size(pairs: int) -> int:
    """Small corpora need small vocabularies, for each subword to be seen often enough."""
    return min(32_000, max(2000, round(30 * pairs**0.5)))


def learn_subwords(
    pairs: Sequence[Pair], size: int | None = None, threads: int = 1
) -> SubwordVocabulary:
    """Learn about `size` subwords: fewer if the corpus has fewer, more if its characters need it.

    No subword crosses a word boundary in either language, so a term is always whole subwords.
    """
    size = size or _default_size(len(pairs))
    words = _count_words(pairs[:: len(pairs) // _MAX_SAMPLE_PAIRS + 1])
    characters = len(set("".join(words)))
    model = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        counts = Path(folder, "words.tsv")
        rows = (f"{word}\t{count}\n" for word, count in words.most_common(_MAX_WORDS))
        counts.write_text("".join(rows), encoding="utf-8")
        SentencePieceTrainer.train(
            input=counts,
            input_format="tsv",
            model_writer=model,
            model_type="bpe",
            vocab_size=max(size, BYTES.stop + min(characters + 500, 10_000)),
            hard_vocab_limit=False,
            character_coverage=0.99995,
            byte_fallback=True,
            split_digits=True,
            split_by_unicode_script=False,
            max_sentencepiece_length=20,
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            pad_id=markers.PAD,
            bos_id=markers.START,
            eos_id=markers.END,
            unk_id=markers.UNKNOWN,
            control_symbols=[f"<{marker}>" for marker in range(markers.AS, markers.FIRST_TEXT_ID)],
            num_threads=threads,
            minloglevel=2,
        )
    return SubwordVocabulary(_without_input_path(model.getvalue()))


def _count_words(pairs: Sequence[Pair]) -> Counter[str]:
    words: Counter[str] = Counter()
    for chunk in batched(pairs, 1000, strict=False):
        english = spell_english(" " + " ".join(pair.english for pair in chunk))
        chinese = spell_chinese("。".join(pair.chinese for pair in chunk))
        words.update(_WORD.findall(MASK.sub("", english)) + _WORD.findall(chinese))
        words.update(rjieba.cut(" ".join(_HAN_RUN.findall(chinese)), False))
    return words


def _without_input_path(serialized: bytes) -> bytes:
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    model = ModelProto.FromString(serialized)
    model.trainer_spec.ClearField("input")
    return model.SerializeToString()
