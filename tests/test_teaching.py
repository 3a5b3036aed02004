"""Learning from a teacher, and from a text encoder's embeddings."""

import pytest
import safetensors.torch
import torch
from tokenizers import Tokenizer, models

from xinda import XindaError
from xinda.engine.folder import ModelFolder
from xinda.training.pretrained import borrow_embeddings
from xinda.training.settings import Settings

from toy import QUICK, count_right, tiny_settings, toy_pairs, train, write_pairs


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    settings = tiny_settings(network={"width": 48, "decoder": "attention"}, **QUICK)
    train(write_pairs(folder / "toy.tsv", toy_pairs()), folder / "model", 200, settings=settings)
    return folder / "model"


def test_a_teacher_outweighs_mistakes_in_the_corpus(teacher, tmp_path):
    pairs = toy_pairs()
    faulty = [
        (en, zh if n % 4 == 0 else zh.replace("关闭", "打开")) for n, (en, zh) in enumerate(pairs)
    ]
    corpus = write_pairs(tmp_path / "faulty.tsv", faulty)
    closings = [pair for pair in pairs if pair[0].startswith("Close")]
    right = {}
    for share in (0, 0.8):
        settings = tiny_settings(teacher=teacher, teacher_share=share, **QUICK)
        train(corpus, tmp_path / str(share), 200, settings=settings)
        right[share] = count_right(tmp_path / str(share), closings) / len(closings)
    assert right[0] < 0.5
    assert right[0.8] > 0.9


def test_a_teacher_must_share_the_vocabulary(teacher, corpus, tmp_path):
    with pytest.raises(XindaError, match="different vocabularies"):
        settings = Settings(learning={"teacher": teacher})
        train(corpus, tmp_path / "m", 1, settings=settings, parent=ModelFolder())
    with pytest.raises(XindaError, match="a teacher's tokens are kept"):
        settings = tiny_settings(data={"tokens": "words"}, teacher=teacher)
        train(corpus, tmp_path / "m", 1, settings=settings)
    with pytest.raises(XindaError, match="not a model folder"):
        train(corpus, tmp_path / "m", 1, settings=tiny_settings(teacher=tmp_path / "absent"))


@pytest.mark.parametrize("width", [8, 64])
def test_borrowed_embeddings_keep_synonyms_together(tmp_path, width):
    words = ["?", "cat", "猫", "dog", "狗", "sun", "sea"]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "?"))
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    table = torch.eye(16)[[0, 1, 1, 2, 2, 3, 4]]
    safetensors.torch.save_file({"word_embeddings.weight": table}, tmp_path / "model.safetensors")
    borrowed = borrow_embeddings(torch.zeros(7, width), words, str(tmp_path))
    cat, mao, dog, *_ = borrowed[1:]
    assert cat @ mao == pytest.approx(1)
    assert cat @ dog < 0
    assert not borrowed[0].any()
