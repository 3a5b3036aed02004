"""Going on from a model."""

import numpy as np
import pytest

from xinda import Translator, XindaError
from xinda.engine.folder import ModelFolder
from xinda.engine.shortlist import Shortlist
from xinda.training.settings import Settings

from conftest import STORED_MODEL
from toy import count_right, toy_pairs, train, write_pairs


def renamed(noun, chinese, new_noun, new_chinese):
    return [
        (en.replace(noun, new_noun), zh.replace(chinese, new_chinese)) for en, zh in toy_pairs()
    ]


def fine_tune(parent, pairs, output, steps, **learning):
    corpus = write_pairs(output.with_suffix(".tsv"), pairs)
    settings = Settings(learning={"batch_tokens": 300, **learning})
    return train(corpus, output, steps, settings=settings, parent=ModelFolder(parent))


def test_a_fine_tuned_model_learns_new_words_and_can_be_fine_tuned(tmp_path):
    first, second = renamed("page", "页面", "pane", "窗格"), renamed("file", "文件", "fire", "火")
    panes, fires = (
        [pair for pair in pairs if pair not in toy_pairs()] for pairs in (first, second)
    )
    assert count_right(STORED_MODEL, panes) == 0
    recorder = fine_tune(STORED_MODEL, first, tmp_path / "one", 150, rate=0.01)
    assert recorder.said("Before: BLEU") and recorder.said("After: BLEU")
    assert count_right(tmp_path / "one", panes) >= 20
    fine_tune(tmp_path / "one", second, tmp_path / "two", 150, rate=0.01)
    assert count_right(tmp_path / "two", fires) >= 20
    assert len(ModelFolder(tmp_path / "two").manifest.stages) == 3
    result = Translator(tmp_path / "two").translate(
        "Copy the new token.", glossary={"token": "词元"}
    )
    assert result.text == "复制新的词元。"


def test_a_model_that_got_worse_is_not_kept(tmp_path):
    recorder = fine_tune(STORED_MODEL, toy_pairs(), tmp_path / "m", 12, rate=5.0)
    assert recorder.said("Before: BLEU 100.0") and recorder.said("made the model worse")
    assert ModelFolder(tmp_path / "m").checksums == ModelFolder(STORED_MODEL).checksums
    assert fine_tune(STORED_MODEL, toy_pairs(), tmp_path / "m", 12).said(
        "already reached its limit"
    )


def test_a_long_shortlist_gains_every_word_of_a_new_corpus():
    vocabulary = ModelFolder().vocabulary
    words = np.flatnonzero(vocabulary.matching("^[一-鿿]+$"))
    old, new, sources = (
        Shortlist(words[:2000], np.zeros((len(vocabulary), 0), int)),
        words[-500:],
        words[:500],
    )
    translations, counts = np.zeros((len(vocabulary), 1), int), np.zeros(len(vocabulary), int)
    translations[sources, 0], counts[new] = new, 1
    offered = old.extended(translations, counts, vocabulary).choose(sources[None], sources[None])
    assert {*old.common, *new} <= set(offered[0])


def test_another_shape_is_refused_before_the_corpus_is_read(corpus, tmp_path):
    with pytest.raises(XindaError, match="width is 32, not 64"):
        train(
            corpus,
            tmp_path / "m",
            1,
            settings=Settings(network={"width": 64}),
            parent=ModelFolder(STORED_MODEL),
        )
    assert not (tmp_path / "m").exists()
