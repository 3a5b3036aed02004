"""Training, stopping and resuming."""

import json
import math
import shutil

import pytest
import safetensors.torch
import torch

from xinda import XindaError
from xinda.cli import training_monitor
from xinda.corpus.preparation import Corpus
from xinda.training import loop, trainer
from xinda.training.loss import Loss
from xinda.training.machine import Machine
from xinda.training.muon import orthogonalise
from xinda.training.run_folder import RunFolder
from xinda.training.schedule import Progress

from conftest import STORED_MODEL
from toy import QUICK, tiny_settings, toy_pairs, train, write_pairs


def weights(folder):
    return safetensors.torch.load_file(RunFolder(folder).checkpoint)


def same_weights(one, other):
    one, other = weights(one), weights(other)
    return one.keys() == other.keys() and all(torch.equal(one[name], other[name]) for name in one)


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


def test_metrics_hold_each_step_once_after_a_resume(corpus, tmp_path, no_export):
    train(corpus, tmp_path / "m", 30)
    train(corpus, tmp_path / "m", 40)
    rows = list(map(json.loads, (tmp_path / "m" / "metrics.jsonl").read_text().splitlines()))
    assert [row["step"] for row in rows if "loss" in row] == [1, 10, 20, 30, 40]
    assert {"validation_loss", "bleu", "epoch", "tokens", "seconds"} <= rows[-1].keys()
    assert (tmp_path / "m" / "loss.png").read_bytes().startswith(b"\x89PNG")


def test_no_held_out_source_is_trained_on(corpus, tmp_path, no_export):
    train(corpus, tmp_path / "m", 1, settings=tiny_settings(data={"split": [6, 2, 2]}))
    stored = Corpus.load(tmp_path / "m/run/data")
    sources = {
        stored.vocabulary.decode(stored.examples.sources[n].tolist()).strip() for n in range(138)
    }
    assert (len(stored.examples), len(stored.dev), len(stored.test)) == (138, 46, 46)
    assert sources | {english for english, _ in (*stored.dev, *stored.test)} == set(
        dict(toy_pairs()[:230])
    )


def test_two_aligned_files_are_one_corpus(xinda, tmp_path):
    (tmp_path / "a.en").write_text("One.\nTwo.\nThree.\n")
    (tmp_path / "a.zh").write_text("一。\n二。\n", "utf-8")
    assert "a.zh has 2 lines and a.en has 3" in xinda("train", "a.en", "a.zh", "-o", "m").stderr


def poison(monkeypatch, is_poisoned):
    calls, real = iter(range(1000)), Loss.forward
    monkeypatch.setattr(
        Loss,
        "forward",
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


def test_the_stored_run_folder_resumes(tmp_path, no_export):
    shutil.copytree(STORED_MODEL, tmp_path / "m")
    corpus = write_pairs(tmp_path / "toy.tsv", toy_pairs())
    recorder = train(corpus, tmp_path / "m", 305)
    assert recorder.said("Resuming from step 300") and not recorder.said("Cleaning")
    assert recorder.losses[-1] < 1.2


def test_the_stored_run_is_finished_and_left_as_it_is(tmp_path):
    shutil.copytree(STORED_MODEL, tmp_path / "m")
    corpus = write_pairs(tmp_path / "toy.tsv", toy_pairs())
    assert train(corpus, tmp_path / "m", 300).said("already reached its limit")
    assert (tmp_path / "m/model.json").read_bytes() == (STORED_MODEL / "model.json").read_bytes()


def test_a_bad_dev_file_does_not_leave_the_next_run_without_validation(corpus, tmp_path, no_export):
    with pytest.raises(XindaError, match="no usable pairs"):
        train(corpus, tmp_path / "m", 1, dev=write_pairs(tmp_path / "bad.tsv", [("Hi.", "Hi.")]))
    assert train(corpus, tmp_path / "m", 1).said("23 held-out pairs")


def test_another_run_or_model_is_never_overwritten(corpus, tmp_path, no_export):
    train(corpus, tmp_path / "m", 2)
    with pytest.raises(XindaError, match="holds a run with another corpus"):
        train(write_pairs(tmp_path / "other.tsv", toy_pairs()[:99]), tmp_path / "m", 4)
    shutil.copytree(STORED_MODEL, tmp_path / "model", ignore=shutil.ignore_patterns("run"))
    with pytest.raises(XindaError, match=r"already holds model\.json"):
        train(corpus, tmp_path / "model", 2)
    with pytest.raises(XindaError, match="architecture is transformer, not lstm"):
        train(corpus, tmp_path / "m", 4, settings=tiny_settings("lstm"))
    (tmp_path / "loss.png").write_text("mine")
    with pytest.raises(XindaError, match=r"already holds loss\.png"):
        train(corpus, tmp_path, 2)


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


def test_bfloat16_learns_too(corpus, tmp_path, no_export, monkeypatch):
    machine = Machine(torch.device("cpu"), torch.bfloat16, 1)
    monkeypatch.setattr(Machine, "choose", lambda threads: machine)
    losses = train(corpus, tmp_path / "m", 60, settings=tiny_settings(**QUICK)).losses
    assert losses[-1] < 0.7 * losses[0]


def test_speed_and_time_left_forget_a_faster_machine(capsys, monkeypatch):
    monkeypatch.setattr(training_monitor, "_SECONDS_BETWEEN_LOG_LINES", -1)
    with training_monitor.TerminalMonitor() as monitor:
        monitor.show(0.50, Progress(steps=50, tokens=50_000, seconds=5), 1)
        monitor.show(0.51, Progress(steps=51, tokens=51_000, seconds=7), 1)
    assert capsys.readouterr().err.endswith(" 500 tokens/s, 51% done, 0:01:38 left\n")


def test_muon_brings_singular_values_near_one():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(
        orthogonalise(torch.randn(2, 64, 16) * torch.logspace(0, -1.5, 16))
    )
    assert values.min() > 0.5 and values.max() < 1.3
