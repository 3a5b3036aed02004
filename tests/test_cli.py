"""The commands, as real processes."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from xinda.formats.files import read_lines

from conftest import STORED_MODEL
from toy import toy_pairs


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "terms.tsv").write_text("token\t词元\n", "utf-8")
    (tmp_path / "in.txt").write_text("Delete the old token.\n\nThanks\n")
    (tmp_path / "ref.txt").write_text("删除旧的词元。\n\n谢谢\n", "utf-8")


def test_each_line_read_gives_one_line(xinda):
    result = xinda("translate", "-g", "terms.tsv", stdin="A token\r\n\nOne\u2028two\x0cthree\rfour")
    lines = result.stdout.split("\n")
    assert (result.returncode, len(lines), lines[1]) == (0, 4, "")
    assert "词元" in lines[0]


@pytest.mark.parametrize("env", [{"LC_ALL": "C", "PYTHONUTF8": "0"}, {"PYTHONIOENCODING": "gbk"}])
def test_the_locale_does_not_matter(xinda, env):
    result = xinda("translate", "-g", "terms.tsv", stdin="The token of 𠮷", env=env)
    assert "词元" in result.stdout and "𠮷" in result.stdout


def test_a_typed_line_is_answered_at_once():
    command = [sys.executable, "-m", "xinda", "translate", "-m", STORED_MODEL]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        for english, chinese in [("Open the old file.", "打开旧的文件。"), ("é", "é")]:
            process.stdin.write(f"{english}\n".encode())
            assert process.stdout.readline().decode() == f"{chinese}\n"


def test_translating_imports_nothing_from_the_extras():
    code = "import sys, xinda.cli\ntry: xinda.cli.main()\nfinally: print(*sys.modules)"
    command = [sys.executable, "-c", code, "translate"]
    modules = subprocess.check_output(command, input="Hi", encoding="utf-8").split()
    assert "onnxruntime" in modules
    assert {"torch", "pydantic", "onnx", "rjieba", "sacrebleu"}.isdisjoint(modules)


def test_the_report_has_a_row_for_each_line(xinda, tmp_path):
    xinda("translate", "in.txt", "-g", "terms.tsv", "-o", "out.txt", "--report", "r.jsonl")
    rows = [json.loads(row) for row in (tmp_path / "r.jsonl").read_text("utf-8").splitlines()]
    assert [row["translation"] for row in rows] == (tmp_path / "out.txt").read_text(
        "utf-8"
    ).splitlines()
    assert rows[0]["terms"] == [{"source": "token", "target": "词元", "placed": True}]
    assert (rows[0]["source"], rows[0]["problems"]) == ("Delete the old token.", [])
    assert [row["source_tokens"] for row in rows] == [5, 0, 1]
    assert rows[0]["target_tokens"] > rows[2]["target_tokens"] > rows[1]["target_tokens"]


def test_strict_exits_1_when_a_check_fails(xinda):
    command = ("translate", "-m", STORED_MODEL, "--beam", 1)
    assert xinda(*command, "--strict", stdin="Open the old file.").returncode == 0
    lenient, strict = (
        xinda(*command, *flag, stdin="Open 4321 files.") for flag in ((), ["--strict"])
    )
    assert (lenient.returncode, strict.returncode) == (0, 1)
    assert "line 1: number: 4321 is missing" in strict.stderr and strict.stdout == lenient.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("translate absent.txt", "cannot read absent.txt"),
        ("translate in.txt ref.txt -o .", "would overwrite the input in.txt"),
        ("translate binary.bin", "binary.bin"),
        ("translate long.txt", "long.txt, line 2: 100,001 characters"),
        ("translate in.txt -g long.txt", "long.txt, line 2"),
        ("translate in.txt -m .", "not a model folder"),
        ("translate in.txt -o link.txt", "would overwrite the input in.txt"),
        ("translate in.txt -g terms.tsv --report terms.tsv", "would overwrite the input terms.tsv"),
        ("translate in.txt -o absent/out.txt", "cannot write absent/out.txt"),
        ("translate in.txt --encoding klingon", "unknown encoding"),
        ("evaluate in.txt terms.tsv", "terms.tsv has 1 lines and in.txt has 3"),
        ("train absent.tsv -o m", "cannot read absent.tsv"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_changes_nothing(
    xinda, tmp_path, arguments, message
):
    (tmp_path / "binary.bin").write_bytes(bytes(range(256)) * 9)
    (tmp_path / "long.txt").write_text("Hi\n" + "a" * 100_001)
    (tmp_path / "link.txt").symlink_to("in.txt")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = xinda(*arguments.split())
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_input_is_not_appended_to(xinda, tmp_path):
    with (tmp_path / "in.txt").open("ab") as same:
        assert "would overwrite the input" in xinda("translate", "in.txt", stdout=same).stderr


def test_utf_8_may_follow_a_megabyte_of_ascii(tmp_path):
    (tmp_path / "a.txt").write_text("plain\n" * 200_000 + "It’s a café.", "utf-8")
    assert list(read_lines(tmp_path / "a.txt"))[-1] == "It’s a café."


def test_a_failed_write_keeps_the_old_output(xinda, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    result = xinda("translate", "in.txt", "-o", "ref.txt", preexec_fn=limit_file_size)
    assert result.returncode == 2 and "cannot write ref.txt" in result.stderr
    assert (tmp_path / "ref.txt").read_text("utf-8") == "删除旧的词元。\n\n谢谢\n"
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_standard_output_exits_2(xinda):
    with Path("/dev/full").open("wb") as full:
        result = xinda("translate", "in.txt", "--report", "r.jsonl", stdout=full)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "cannot write the output: no space left" in result.stderr


def test_evaluate_scores_a_model_or_a_file(xinda, tmp_path):
    def scores(*options):
        command = ("evaluate", "in.txt", "ref.txt", "-g", "terms.tsv", "--json")
        return json.loads(xinda(*command, *options).stdout)

    perfect = scores("--hypothesis", "ref.txt")
    assert (round(perfect["bleu"]), perfect["chrf"], perfect["term_rate"]) == (100, 100, 1)
    assert "tok:zh" in perfect["signature"]
    untranslated = scores("--hypothesis", "in.txt")
    assert (untranslated["bleu"], untranslated["term_rate"]) == (0, 0)
    assert scores()["term_rate"] == 1


def test_evaluate_tests_the_difference_between_two_systems(xinda, tmp_path):
    lines = [chinese for _, chinese in toy_pairs()[:60]]
    worse = [line[:4] if number % 2 else line for number, line in enumerate(lines)]
    for name, text in (("good", lines), ("bad", worse), ("source", ["a"] * 60)):
        (tmp_path / name).write_text("\n".join(text), "utf-8")
    command = ("evaluate", "source", "good", "--hypothesis", "bad", "--against")
    facts = json.loads(xinda(*command, "good", "--json").stdout)
    assert (
        facts["bleu"] + facts["bleu_margin"] < facts["against"]["bleu"] and facts["bleu_margin"] > 1
    )
    assert max(facts["p_values"].values()) < 0.01
    assert "p = 1.000 for BLEU" in xinda(*command, "bad").stdout


def test_info_describes_the_model(xinda):
    facts = json.loads(xinda("info", "-m", STORED_MODEL, "--json").stdout)
    assert facts["architecture"] == "transformer"
    assert (facts["encoder_layers"], facts["decoder_layers"]) == (1, 1)
    assert (facts["width"], facts["feed_forward"]) == (32, 64)
    assert facts["parameters"] > 32 * facts["source_vocabulary"] == 32 * facts["target_vocabulary"]
    assert "encoder layers" in xinda("info").stdout


def test_ctrl_c_exits_130_and_leaves_no_output(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-m", "xinda", "translate", "--report", "out.jsonl"]
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        process.stdin.write(b"Thanks\n")
        process.stdin.flush()
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")
    assert not list(tmp_path.glob("*out.jsonl*"))


def test_the_help_lists_every_command_and_a_slip_gets_a_hint(xinda):
    listed = xinda("--help").stdout.partition("Commands:")[2].strip().splitlines()
    assert {line.split()[0] for line in listed} == set(
        "translate check glossary evaluate serve train corpus attention import info".split()
    )
    slip = xinda("tranlate")
    assert slip.returncode == 2
    assert "'translate'" in slip.stderr


@pytest.mark.parametrize(
    ("arguments", "status"),
    [("check bad.tsv", 1), ("check many.tsv", 1), ("translate in.txt", 0), ("info", 0)],
)
def test_a_closed_pipe_does_not_change_the_exit_status(xinda, tmp_path, arguments, status):
    (tmp_path / "bad.tsv").write_text("Take 5.\t拿 6。\n", "utf-8")
    (tmp_path / "many.tsv").write_text("Take 5.\t拿 6。\n" * 2000, "utf-8")
    reader, writer = os.pipe()
    os.close(reader)
    for buffering in ("", "1"):
        result = xinda(*arguments.split(), stdout=writer, env={"PYTHONUNBUFFERED": buffering})
        assert result.returncode == status
    os.close(writer)


def test_a_thread_may_outlive_the_main_one():
    code = """import threading, xinda
def work():
    threading.main_thread().join()
    print(xinda.Translator(glossary={"token": "x1"}).translate("A token.").text)
threading.Thread(target=work).start()"""
    assert b"x1" in subprocess.check_output([sys.executable, "-c", code])
