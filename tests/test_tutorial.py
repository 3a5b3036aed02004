"""The tutorial's commands, as written, on small files and for a few steps."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from toy import toy_pairs, write_pairs

ROOT = Path(__file__).parents[1]


def commands_by_part(name):
    parts = (ROOT / "docs" / name).read_text("utf-8").split("\n## ")[1:]
    return ["".join(re.findall("```sh\n(.*?)```", part, re.DOTALL)) for part in parts]


def test_both_languages_give_the_same_commands():
    assert commands_by_part("tutorial.zh.md") == commands_by_part("tutorial.md")


@pytest.mark.parametrize(
    ("part", "results"),
    [
        (0, ["stats.png", "lstm/loss.png", "attention.svg", "classic.zh"]),
        (1, ["submit.txt", "gru/loss.png"]),
    ],
)
def test_the_commands_run(tmp_path, part, results):
    pairs, held_out = toy_pairs()[:60], toy_pairs()[60:66]
    write_pairs(
        tmp_path / "cmn.txt", [(english, f"{chinese}\tCC-BY 2.0") for english, chinese in pairs]
    )
    write_pairs(tmp_path / "train.txt", pairs)
    write_pairs(tmp_path / "en-zh.dic", [("old", "陈旧"), ("yak", "牦牛")])
    for name, side in (("dev_en", 0), ("dev_zh", 1), ("test_en", 0)):
        (tmp_path / f"{name}.txt").write_text(
            "".join(f"{pair[side]}\n" for pair in held_out), "utf-8"
        )
    (tmp_path / "recipes").symlink_to(ROOT / "recipes")
    script = re.sub(
        r"--minutes \d+", "--steps 3 --threads 1", commands_by_part("tutorial.md")[part]
    )
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True
    )
    assert all((tmp_path / name).stat().st_size for name in results)
    if part:
        submitted = (tmp_path / "submit.txt").read_text("utf-8").splitlines()
        assert ["陈旧" in line for line in submitted] == [
            "old " in english for english, _ in held_out
        ]
