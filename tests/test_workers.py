"""Training under `torchrun`."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from toy import TINY

CONFIG = "[network]\n" + "".join(f"{name} = {value}\n" for name, value in TINY.items())
CONFIG += "[learning]\ndropout = 0\nbatch_tokens = 300\ndecay_share = 0\n"
# Exporting is tested elsewhere, and a kill should not wait 90 seconds for a checkpoint.
PROGRAM = """
from xinda.cli import main
from xinda.training import loop, run
run.Run._export, loop._CHECKPOINT_SECONDS = lambda self, is_final: None, 0.2
main()
"""


@pytest.fixture
def command(corpus, tmp_path):
    (tmp_path / "run.toml").write_text(CONFIG)
    (tmp_path / "train.py").write_text(PROGRAM)
    return [
        tmp_path / "train.py",
        "train",
        corpus,
        "--config",
        tmp_path / "run.toml",
        "--threads=1",
    ]


def torchrun(*options):
    return [sys.executable, "-m", "torch.distributed.run", *options]


def losses(folder):
    rows = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return {row["step"]: row["loss"] for row in rows if "loss" in row}


def test_any_number_of_workers_gives_the_same_loss_and_resumes_the_others_run(command, tmp_path):
    two = torchrun("--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2")
    for launcher, name, steps in (
        (two, "two", 20),
        ([sys.executable], "two", 40),
        ([sys.executable], "one", 40),
    ):
        subprocess.run(
            [*launcher, *command, "-o", tmp_path / name, f"--steps={steps}"],
            check=True,
            timeout=300,
        )
        if launcher is two:
            early = losses(tmp_path / "two")
    alone = losses(tmp_path / "one")
    assert [early[1], early[10]] == pytest.approx([alone[1], alone[10]], abs=2e-3)
    assert losses(tmp_path / "two")[40] == pytest.approx(alone[40], abs=2e-3)


@pytest.fixture
def two_machines():
    """Network namespaces joined by a virtual cable, and by nothing else."""
    names = [f"xinda{os.getpid()}{end}" for end in "ab"]
    steps = [f"netns add {name}" for name in names]
    steps.append(f"-n {names[0]} link add cable type veth peer name cable netns {names[1]}")
    for number, name in enumerate(names, 1):
        steps += f"-n {name} addr add 192.0.2.{number}/24 dev cable", f"-n {name} link set cable up"
        steps.append(f"-n {name} link set lo up")
    try:
        for step in steps:
            subprocess.run(["ip", *step.split()], check=True, capture_output=True)
    except OSError, subprocess.CalledProcessError:
        pytest.skip("needs the right to make network namespaces")
    else:
        yield [["ip", "netns", "exec", name, "env", "GLOO_SOCKET_IFNAME=cable"] for name in names]
    finally:
        for name in names:
            with suppress(OSError):
                found = subprocess.run(["ip", "netns", "pids", name], capture_output=True)
                for pid in found.stdout.split():
                    os.kill(int(pid), signal.SIGKILL)
                subprocess.run(["ip", "netns", "delete", name], capture_output=True)


def test_a_run_on_two_machines_survives_a_killed_worker(two_machines, command, tmp_path):
    def start(rank):
        launcher = torchrun(
            "--nnodes=2", f"--node-rank={rank}", "--master-addr=192.0.2.1", "--max-restarts=2"
        )
        own = [*command, "-o", tmp_path / f"on-{rank}", "--steps=150"]
        return subprocess.Popen(
            [*two_machines[rank], *launcher, *own], stderr=subprocess.PIPE, text=True
        )

    leader, other = start(0), start(1)
    while not (tmp_path / "on-0/run/checkpoint.safetensors").exists():
        assert leader.poll() is None
        time.sleep(0.02)
    os.kill(int(Path(f"/proc/{other.pid}/task/{other.pid}/children").read_text()), signal.SIGKILL)
    said = leader.communicate(timeout=200)[1]
    assert "lost contact" in said and "Resuming from step" in said
    assert (leader.returncode, other.wait(60)) == (0, 0)
    assert list(losses(tmp_path / "on-0")) == [1, *range(10, 151, 10)]
    assert not (tmp_path / "on-1").exists()
