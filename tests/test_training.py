"""Training, stopping, resuming and going on from a model."""

import json
import math
import shutil

import pytest
import safetensors.torch
import torch

from xinda import Translator, XindaError
from xinda.engine.folder import ModelFolder
from xinda.training import job, loop, trainer
from xinda.training.machine import Machine
from xinda.training.muon import orthogonalise
from xinda.training.networks.transformer import Transformer, TransformerShape
from xinda.training.run_folder import RunFolder
from xinda.training.settings import read_settings

from conftest import STORED_MODEL
from toy import TINY, tiny_settings, toy_pairs, train, write_pairs

QUICK = {"matrix_rate": 0.01, "embedding_rate": 0.01, "dropout": 0}


@pytest.fixture
def corpus(tmp_path):
    return write_pairs(tmp_path / "toy.tsv", toy_pairs()[:230])


@pytest.fixture
def no_export(monkeypatch):
    """Exporting takes seconds, and tests of the loop read only its checkpoint."""
    monkeypatch.setattr(job, "_export", lambda *arguments: None)


def weights(folder):
    return safetensors.torch.load_file(RunFolder(folder).checkpoint)


def same_weights(one, other):
    one, other = weights(one), weights(other)
    return one.keys() == other.keys() and all(torch.equal(one[name], other[name]) for name in one)


def count_right(model, pairs):
    translations = Translator(model).translate([english for english, _ in pairs])
    return sum(
        found.text == chinese for found, (_, chinese) in zip(translations, pairs, strict=True)
    )


@pytest.mark.parametrize("decoder", ["ssru", "attention"])
def test_a_model_learns_to_translate_unseen_sentences(corpus, tmp_path, decoder):
    train(corpus, tmp_path / "m", 200, settings=tiny_settings({"decoder": decoder}, **QUICK))
    assert count_right(tmp_path / "m", toy_pairs()[230:]) >= 18
    assert b"/xinda/" not in (tmp_path / "m" / "decoder.onnx").read_bytes()


@pytest.mark.parametrize("decoder", ["ssru", "attention"])
def test_decoding_steps_agree_with_the_training_pass(decoder):
    torch.manual_seed(0)
    network = Transformer(100, TransformerShape(**TINY | {"decoder_layers": 2}, decoder=decoder))
    for part in network.parameters():
        torch.nn.init.normal_(part, std=0.3)
    source, previous = torch.tensor([[5, 6, 7, 2], [8, 2, 0, 0]]), torch.randint(1, 100, (2, 6))
    memory = network.encode(source)
    state, steps = network.start(memory), []
    for position in range(6):
        output, state = network.step(
            previous[:, [position]], torch.tensor([position]), memory, state
        )
        steps.append(output)
    torch.testing.assert_close(torch.cat(steps, 1), network(source, previous), atol=1e-4, rtol=0)
    torch.testing.assert_close(
        network(source[1:, :2], previous[1:]), network(source, previous)[1:], atol=1e-4, rtol=0
    )


def test_stopping_and_resuming_gives_the_same_weights(corpus, tmp_path, no_export):
    def run(name, steps, **options):
        return train(corpus, tmp_path / name, steps, **options)

    run("whole", 20)
    run("extended", 10)
    assert not same_weights(tmp_path / "whole", tmp_path / "extended")
    run("extended", 20)
    assert same_weights(tmp_path / "whole", tmp_path / "extended")
    assert run("stopped", 20, stop_after=10).said("the same command resumes")
    assert run("stopped", 20).said("Resuming from step 10")
    assert same_weights(tmp_path / "whole", tmp_path / "stopped")


def test_more_steps_never_go_back_to_an_older_runs_checkpoint(corpus, tmp_path, no_export):
    train(corpus, tmp_path / "m", 4)
    train(corpus, tmp_path / "m", minutes=5, stop_after=20)
    train(corpus, tmp_path / "m", 26)
    assert train(corpus, tmp_path / "m", 28).said("Resuming from step 26")


def test_minutes_are_summed_over_resumes(corpus, tmp_path, no_export):
    train(corpus, tmp_path / "m", minutes=0.02, stop_after=3)
    assert 0 < trainer.read_progress(RunFolder(tmp_path / "m").checkpoint).seconds < 1.2
    train(corpus, tmp_path / "m", minutes=0.02)
    assert trainer.read_progress(RunFolder(tmp_path / "m").checkpoint).seconds >= 1.2
    assert train(corpus, tmp_path / "m", minutes=0.02).losses == []


def poison(monkeypatch, is_poisoned):
    calls, real = iter(range(1000)), trainer.summed_loss
    monkeypatch.setattr(
        trainer,
        "summed_loss",
        lambda *arguments: (
            real(*arguments)
            * (math.nan if torch.is_grad_enabled() and is_poisoned(next(calls)) else 1)
        ),
    )


def test_a_step_whose_loss_is_nan_is_skipped(corpus, tmp_path, no_export, monkeypatch):
    poison(monkeypatch, lambda call: call in (3, 7))
    assert train(corpus, tmp_path / "m", 8).said("Step 4 is skipped")
    assert all(part.isfinite().all() for part in weights(tmp_path / "m").values())


def test_a_run_that_stays_nan_stops_and_keeps_its_checkpoint(
    corpus, tmp_path, no_export, monkeypatch
):
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", 0)
    poison(monkeypatch, lambda call: call >= 5)
    with pytest.raises(XindaError, match=r"not finite.*checkpoint is kept"):
        train(corpus, tmp_path / "m", 100)
    assert trainer.read_progress(RunFolder(tmp_path / "m").checkpoint).steps == 5
    assert all(part.isfinite().all() for part in weights(tmp_path / "m").values())


def test_ruined_weights_never_replace_a_good_checkpoint(corpus, tmp_path, no_export):
    train(corpus, tmp_path / "m", minutes=5, stop_after=3)
    with pytest.raises(XindaError, match="checkpoint is kept"):
        train(corpus, tmp_path / "m", 4, settings=tiny_settings(matrix_rate=1e36))
    assert train(corpus, tmp_path / "m", 5).said("Resuming from step 3")


def test_an_enormous_line_is_left_out_and_counted(tmp_path, no_export):
    pairs = [("word " * 20_000, "词" * 20_000), *toy_pairs()[:60]]
    corpus, dev = write_pairs(tmp_path / "a.tsv", pairs), write_pairs(tmp_path / "b.tsv", pairs[:9])
    recorder = train(corpus, tmp_path / "m", 2, dev=dev)
    assert recorder.said("Training on 60 pairs (left out: 1 too long)")
    assert recorder.said("Validating on 8 pairs (left out: 1 too long)")
    assert recorder.said("validation loss")


def test_fifty_pairs_train_from_the_command_line_and_say_when_they_are_done(xinda, tmp_path):
    write_pairs(tmp_path / "fifty.tsv", toy_pairs()[:50])
    command = ("train", "fifty.tsv", "-o", "model", "--steps", 3, "--threads", 1)
    assert xinda(*command).returncode == 0
    assert json.loads(xinda("info", "-m", "model", "--json").stdout)["target_vocabulary"] < 1000
    assert xinda("translate", "-m", "model", stdin="Open %s.").stdout.count("%s") == 1
    again = xinda(*command)
    assert again.returncode == 0 and "already reached its limit of 3 steps" in again.stderr


def test_going_on_from_a_model_keeps_its_skill_and_learns_new_words(tmp_path):
    new = [(en.replace("page", "pane"), zh.replace("页面", "窗格")) for en, zh in toy_pairs()]
    corpus = write_pairs(tmp_path / "new.tsv", new)
    panes = [pair for pair in new if "pane" in pair[0]]
    assert count_right(STORED_MODEL, panes) == 0
    parent = ModelFolder(STORED_MODEL)
    recorder = train(corpus, tmp_path / "m", 120, settings=tiny_settings(**QUICK), parent=parent)
    assert recorder.losses[0] < 2
    assert count_right(tmp_path / "m", panes) >= 20
    assert len(ModelFolder(tmp_path / "m").manifest.stages) == 2


def test_the_stored_run_folder_resumes(tmp_path, no_export):
    shutil.copytree(STORED_MODEL, tmp_path / "m")
    corpus = write_pairs(tmp_path / "toy.tsv", toy_pairs())
    recorder = train(corpus, tmp_path / "m", 305)
    assert recorder.said("Resuming from step 300") and not recorder.said("Cleaning")
    assert recorder.losses[-1] < 1.2


def test_another_run_or_model_is_never_overwritten(corpus, tmp_path, no_export):
    train(corpus, tmp_path / "m", 2)
    with pytest.raises(XindaError, match="holds a run with another corpus"):
        train(write_pairs(tmp_path / "other.tsv", toy_pairs()[:99]), tmp_path / "m", 4)
    shutil.copytree(STORED_MODEL, tmp_path / "model", ignore=shutil.ignore_patterns("run"))
    with pytest.raises(XindaError, match=r"already holds model\.json"):
        train(corpus, tmp_path / "model", 2)


def test_two_processes_cannot_share_a_run(corpus, tmp_path):
    with RunFolder(tmp_path / "m").claim({}), pytest.raises(XindaError, match="another process"):
        train(corpus, tmp_path / "m", 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no usable pairs"), ("Hi.\tHi.\n", "1 wrong language"), ("Hi. 你好。\n", "no tab")],
)
def test_an_unusable_corpus_is_refused(tmp_path, text, message):
    (tmp_path / "bad.tsv").write_text(text, "utf-8")
    with pytest.raises(XindaError, match=f"bad.tsv.*{message}"):
        train(tmp_path / "bad.tsv", tmp_path / "m", 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[network]\nwdth = 3", "network.wdth: no such setting"),
        ("[network]\nwidth = 30", "multiple of twice 4 heads"),
        ("[learning]\ndropout = 2", "learning.dropout"),
        ("width", "not valid TOML"),
    ],
)
def test_bad_settings_are_refused(tmp_path, text, message):
    (tmp_path / "run.toml").write_text(text)
    with pytest.raises(XindaError, match=message):
        read_settings(tmp_path / "run.toml")


def test_bfloat16_learns_too(corpus, tmp_path, no_export, monkeypatch):
    machine = Machine(torch.device("cpu"), torch.bfloat16, 1)
    monkeypatch.setattr(Machine, "choose", lambda threads: machine)
    losses = train(corpus, tmp_path / "m", 60, settings=tiny_settings(**QUICK)).losses
    assert losses[-1] < 0.7 * losses[0]


def test_muon_brings_singular_values_near_one():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(
        orthogonalise(torch.randn(2, 64, 16) * torch.logspace(0, -1.5, 16))
    )
    assert values.min() > 0.5 and values.max() < 1.3
