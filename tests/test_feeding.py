"""What keeps a GPU busy changes nothing that is learnt."""

import os
import subprocess
import sys

import pytest
import torch
from torch._dynamo.testing import CompileCounter

from xinda.engine.folder import BUNDLED
from xinda.training.in_turn import InTurn
from xinda.training.machine import Machine

from toy import tiny_settings, train


def number_and_maker(number):
    return number, os.getpid()


@pytest.mark.parametrize("processes", [0, 2])
def test_things_come_as_they_are_asked_for(processes):
    in_turn, asked = InTurn(number_and_maker, processes), [3, 3, 4, 5, 5, 1, 2, 9]
    numbers, makers = zip(*map(in_turn, asked), strict=True)
    assert list(numbers) == asked
    assert (os.getpid() in makers) == (processes == 0)


def test_makers_outlive_a_request_to_stop_their_group():
    program = """if True:
        import os, signal, time
        from xinda.training.in_turn import InTurn

        in_turn = InTurn(str, 1)
        in_turn(0)
        signal.signal(signal.SIGTERM, lambda *_: None)
        os.killpg(0, signal.SIGTERM)
        time.sleep(0.5)
        print(*map(in_turn, range(4)))
    """
    output = subprocess.check_output([sys.executable, "-c", program], start_new_session=True)
    assert output == b"0 1 2 3\n"


def test_batches_made_ahead_are_the_same(corpus, tmp_path, no_export, monkeypatch):
    plain = train(corpus, tmp_path / "plain", 30)
    monkeypatch.setattr(Machine, "batch_makers", 2)
    assert train(corpus, tmp_path / "ahead", 30).losses == plain.losses


@pytest.mark.parametrize("is_taught", [False, True])
def test_a_compiled_run_learns_the_same(corpus, tmp_path, no_export, monkeypatch, is_taught):
    torch.compiler.reset()
    counter, compile_ = CompileCounter(), torch.compile
    monkeypatch.setattr(
        torch, "compile", lambda code, **options: compile_(code, backend=counter, **options)
    )
    learning = {"dropout": 0, "teacher": BUNDLED if is_taught else None}
    plain, compiled = (
        train(corpus, tmp_path / str(on), 25, settings=tiny_settings(compile=on, **learning))
        for on in (False, True)
    )
    assert compiled.losses == pytest.approx(plain.losses, abs=0.02)
    assert 3 <= counter.frame_count <= 8, "once for each kind of layer, and not for each batch"
