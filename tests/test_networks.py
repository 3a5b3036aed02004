"""Each architecture learns, exports, and keeps the guarantee."""

from pathlib import Path

import numpy as np
import pytest
import torch

from xinda import Glossary, Translator, XindaError
from xinda.corpus.preparation import Preparer
from xinda.corpus.subwords import learn_subwords
from xinda.engine import markers
from xinda.engine.folder import ModelFolder
from xinda.engine.runtime import Decoding, Runtime
from xinda.engine.shortlist import Shortlist
from xinda.training.beginnings import begin
from xinda.training.heat_map import draw_attention
from xinda.training.networks import read_shape
from xinda.training.networks.base import Sizes
from xinda.training.publishing import export_model
from xinda.training.settings import read_settings
from xinda.training.summary import summarise

from conftest import STORED_MODEL
from toy import NOUNS, QUICK, TINY, count_right, tiny_settings, toy_pairs, train

RECIPES = Path(__file__).parents[1] / "recipes"
SHAPES = [
    TINY | {"decoder_layers": 2},
    TINY | {"decoder_layers": 2, "decoder": "attention"},
    {"architecture": "conv", "width": 16, "kernel": 4},
    {"architecture": "gru", "width": 16, "encoder_layers": 1},
    {
        "architecture": "lstm",
        "width": 16,
        "bidirectional": False,
        "source_embedding": 6,
        "target_embedding": 10,
    },
]


@pytest.mark.parametrize("fields", SHAPES)
def test_the_exported_step_agrees_with_the_training_pass(fields, tmp_path):
    torch.manual_seed(0)
    stored, shape = ModelFolder(STORED_MODEL), read_shape(fields)
    network = shape.build(Sizes.of(stored.vocabulary)).eval().requires_grad_(False)
    for part in network.parameters():
        torch.nn.init.normal_(part, std=0.3)
    export_model(network, shape, stored.vocabulary, Shortlist.read(stored), "float32", []).write(
        tmp_path
    )
    source, previous = (
        torch.tensor([[5, 6, 7, 9, 2], [8, 2, 0, 0, 0]]),
        torch.randint(1, 100, (2, 6)),
    )
    offered = torch.arange(markers.END, 300)
    wanted = network.score(network(source, previous), offered).log_softmax(2)
    decoding = Decoding(
        Runtime(ModelFolder(tmp_path)), source.numpy(), offered.repeat(2, 1).numpy()
    )
    steps = [decoding.step(previous[:, [n]].numpy(), n) for n in range(6)]
    np.testing.assert_allclose(np.concatenate(steps, 1), wanted, atol=2e-4)
    # Two hypotheses each, of which the second takes over the first's place at the next step.
    decoding = Decoding(
        Runtime(ModelFolder(tmp_path)), source.numpy(), offered.repeat(2, 1).numpy()
    )
    decoding.step(previous[:, :1].numpy(), 0)
    decoding.reorder(np.array([0, 0, 1, 1]))
    for n in range(1, 6):
        scores = decoding.step(np.stack([np.full(2, 9), previous[:, n]], 1), n)
        np.testing.assert_allclose(scores[:, 1], wanted[:, n], atol=2e-4)
        decoding.reorder(np.array([1, 1, 3, 3]))
    unpadded = network(source[1:, :2], previous[1:])
    torch.testing.assert_close(unpadded, network(source, previous)[1:], atol=1e-4, rtol=0)


@pytest.mark.parametrize("architecture", ["transformer", "lstm", "gru", "conv"])
def test_each_learns_unseen_sentences_and_places_terms(architecture, corpus, tmp_path):
    train(corpus, model := tmp_path / "m", 200, settings=tiny_settings(architecture, **QUICK))
    assert count_right(model, toy_pairs()[230:]) >= 18
    assert b"/xinda/" not in (model / "decoder.onnx").read_bytes()

    translator = Translator(model, glossary={noun: "𠀀" + NOUNS[noun] for noun in NOUNS})
    sources = [
        f"{english[:-1]} and the {noun} %s." for english, _ in toy_pairs()[:9] for noun in NOUNS
    ]
    together = translator.translate(sources)
    assert all(each.text.count("𠀀") == 2 and "%s" in each.text for each in together)
    assert together == list(map(translator.translate, sources))

    arguments = ModelFolder(model), "Open the old file.", Glossary(), tmp_path / "a.svg"
    if architecture == "gru":
        with pytest.raises(XindaError, match="no attention"):
            draw_attention(*arguments)
    else:
        assert draw_attention(*arguments) == "打开旧的文件。"
        assert ">文件</text>" in (tmp_path / "a.svg").read_text("utf-8")


def test_the_lstm_recipe_has_the_tutorials_size():
    sizes = Sizes(total=3260 + 2504 - markers.FIRST_TEXT_ID, source=3260, target=2504)
    network = read_settings(RECIPES / "tutorial-lstm.toml").network.build(sizes)
    assert network.size == 3_119_720
    rows = [row.split() for row in summarise(network).splitlines()[1:]]
    assert sum(int(row[-1].replace(",", "")) for row in rows[:-1]) == 3_119_720
    assert "source_embedding Embedding 3260 × 96 source × 96 312,960".split() in rows


def test_an_english_word_starts_near_its_translation():
    corpus = Preparer(Glossary(), 1, print).prepare([toy_pairs()], "toy", learn_subwords)
    network = read_shape(TINY | {"width": 256}).build(Sizes.of(corpus.vocabulary))
    begin(network, corpus, tiny_settings())
    table, texts = network.embedding.weight, corpus.vocabulary.texts
    english, chinese = (
        table[[texts.index(word) for word in words]]
        for words in ([f" {noun}" for noun in NOUNS], NOUNS.values())
    )
    assert (english @ network.source_for(chinese).T).argmax(1).tolist() == list(range(len(NOUNS)))
