"""What each setting does, and which are refused."""

from pathlib import Path

import pytest
import safetensors.torch
import torch

from xinda import Glossary, XindaError
from xinda.corpus.preparation import Corpus
from xinda.engine import markers
from xinda.training.batches import Batch
from xinda.training.keeper import Keeper
from xinda.training.loss import predict
from xinda.training.networks.base import Sizes
from xinda.training.run import Run
from xinda.training.run_folder import RunFolder
from xinda.training.settings import read_settings
from xinda.training.trainer import read_progress

from toy import tiny_settings, toy_pairs, train, write_pairs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[network]\nwdth = 3", "network.wdth: no such setting"),
        ("[network]\nwidth = 30", "multiple of twice 4 heads"),
        ("[network]\narchitecture = 'rnn'", "choose from transformer, lstm, gru, conv"),
        ("[network]\narchitecture = 'gru'\nheads = 2", "network.heads: no such setting"),
        ("[network]\narchitecture = 'lstm'\nsource_embedding = 8", "both source_embedding and"),
        ("network = 3", "network"),
        ("[learning]\ndropout = 2", "learning.dropout"),
        ("[learning]\nrate = -1", "learning.rate"),
        ("[learning]\nbatch_tokens = 9\nbatch_sentences = 9", "not both"),
        ("[learning]\ncompile = true", "needs a fixed dropout"),
        ("[learning]\nteacher = 'big'\nteacher_forcing = 0.5", "needs teacher_forcing = 1"),
        ("[data]\nlower_case = true", 'need tokens = "words"'),
        ("[data]\nsplit = [1, 1]", r"data.split: it takes \[train, dev, test\]"),
        ("width", "not valid TOML"),
    ],
)
def test_bad_settings_are_refused(tmp_path, text, message):
    (tmp_path / "run.toml").write_text(text)
    with pytest.raises(XindaError, match=message):
        read_settings(tmp_path / "run.toml")


def test_arch_may_not_contradict_a_recipe():
    with pytest.raises(XindaError, match="leave out --arch conv"):
        read_settings(Path(__file__).parents[1] / "recipes/tutorial-gru.toml", "conv")


@pytest.mark.parametrize(("tokens", "file"), [("words", ["文件"]), ("characters", ["文", "件"])])
def test_a_word_list_is_capped_but_holds_every_term(tmp_path, no_export, tokens, file):
    corpus = write_pairs(tmp_path / "a.tsv", [*toy_pairs(), ("Open the zebra.", "打开斑马。")])
    data = {"tokens": tokens, "lower_case": True, "min_frequency": 2, "vocabulary_size": 45}
    train(
        corpus,
        tmp_path / "m",
        1,
        settings=tiny_settings(data=data),
        glossary=Glossary({"Yak": "牦"}),
    )
    vocabulary = Corpus.load(tmp_path / "m/run/data").vocabulary
    english = vocabulary.encode_english("OPEN the yak zebra")
    assert [vocabulary.texts[n] for n in english] == [" open", " the", " yak", ""]
    assert [vocabulary.texts[n] for n in vocabulary.encode_chinese("文件，牦")][: len(file)] == file
    assert vocabulary.decode(vocabulary.encode_chinese("牦")) == "牦"
    assert (
        vocabulary.target_size <= markers.FIRST_TEXT_ID + 46
        and min(english[:3]) >= vocabulary.target_size
    )


def test_epochs_of_capped_pairs_in_batches_of_sentences(corpus, tmp_path, no_export):
    settings = tiny_settings(data={"max_pairs": 100}, stopping={"epochs": 2})
    settings = settings.model_copy(
        update={"learning": settings.learning.model_copy(update={"batch_sentences": 8})}
    )
    assert len(train(corpus, tmp_path / "m", settings=settings).losses) == 2 * 12  # of 90 pairs


@pytest.mark.parametrize(
    ("stopping", "kept"),
    [({}, [2]), ({"average": 2}, [2, 4]), ({"keep": "last", "average": 2}, [4, 5])],
)
def test_patience_ends_a_run_with_the_weights_to_keep(
    corpus, tmp_path, monkeypatch, stopping, kept
):
    losses, seen, exported = iter([5, 3, 4, 3.5, 6, 0]), [], {}
    consider = Keeper.consider

    def consider_scripted(self, loss, bleu):
        seen.append(self.trainer.network.output_bias.detach().clone())
        consider(self, next(losses), bleu)

    def export(self, is_final):
        self._keeper.load_kept(print)
        exported["bias"] = self._trainer.network.output_bias.detach()

    monkeypatch.setattr(Keeper, "consider", consider_scripted)
    monkeypatch.setattr(Run, "_export", export)
    settings = tiny_settings(stopping={"patience": 3, **stopping}, batch_tokens=100)
    assert train(corpus, tmp_path / "m", 999, settings=settings).said("Stopping early")
    assert len(seen) == 5 and round(read_progress(RunFolder(tmp_path / "m").checkpoint).epochs) == 5
    torch.testing.assert_close(exported["bias"], torch.stack([seen[n - 1] for n in kept]).mean(0))
    assert len(list(RunFolder(tmp_path / "m").snapshots.iterdir())) == len(kept)


def test_more_steps_find_the_best_weights_from_before_the_decay(corpus, tmp_path, monkeypatch):
    losses, kept, consider = iter([1, 3, 0.5, 3, 3, 3, 3]), [], Keeper.consider
    monkeypatch.setattr(Keeper, "consider", lambda self, *_: consider(self, next(losses), 0))
    monkeypatch.setattr(
        Run, "_export", lambda self, is_final: kept.append(self._keeper.load_kept(print))
    )
    for steps in (30, 40):
        train(corpus, tmp_path / "m", steps, settings=tiny_settings(stopping={"keep": "best"}))
    assert kept == [[30], [10]]


def test_without_teacher_forcing_the_decoder_reads_only_its_own_guesses():
    network = tiny_settings("gru").network.build(Sizes(100, 100, 100))
    one, other = (Batch.pad([([90, 2], target)]) for target in ([81, 82, 2], [83, 84, 2]))
    assert torch.equal(predict(network, one, 0)[0], predict(network, other, 0)[0])
    assert not torch.equal(predict(network, one, 1)[0], predict(network, other, 1)[0])


@pytest.mark.parametrize(
    "learning", [{"optimiser": "adam"}, {"label_smoothing": 0.2}, {"clip": 1e-9}, {"dropout": 0.5}]
)
def test_each_learning_setting_changes_the_run(corpus, tmp_path, no_export, learning):
    plain = train(corpus, tmp_path / "plain", 4).losses
    assert train(corpus, tmp_path / "m", 4, settings=tiny_settings(**learning)).losses != plain


def vector_settings(tmp_path, text, frozen=True):
    (tmp_path / "en.vec").write_text(text, "utf-8")
    return tiny_settings(
        "lstm",
        {"source_embedding": 3, "target_embedding": 4},
        {"tokens": "words"},
        vectors={"english": tmp_path / "en.vec", "frozen": frozen},
    )


@pytest.mark.parametrize(("header", "frozen"), [("", True), ("3 3\r\n", False)])
def test_word_vectors_are_frozen_or_trained_on(corpus, tmp_path, no_export, header, frozen):
    settings = vector_settings(tmp_path, f"{header}open 3 0 4 \r\n. . . 1 1 1\nyak 1 2 3\n", frozen)
    train(corpus, tmp_path / "m", minutes=5, settings=settings, stop_after=2)
    train(corpus, tmp_path / "m", minutes=5, settings=settings, stop_after=2)
    table = safetensors.torch.load_file(RunFolder(tmp_path / "m").checkpoint)[
        "network/source_embedding.weight"
    ]
    distance = (table - torch.tensor([0.6, 0, 0.8])).norm(dim=1).min()
    assert distance < 1e-6 if frozen else 1e-4 < distance < 0.1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("open 1 2\n", r"width 2.*set network\.source_embedding = 2"),
        ("yak 1 2 3\nopen 1 x 3\n", "line 2: 'open' is not followed by 3 numbers"),
        ("牦 1 2 3\n", "no word of the corpus"),
        ("", "no word vectors"),
    ],
)
def test_bad_word_vectors_are_refused(corpus, tmp_path, text, message):
    with pytest.raises(XindaError, match=message):
        train(corpus, tmp_path / "m", 1, settings=vector_settings(tmp_path, text))
