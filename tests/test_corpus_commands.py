"""`xinda corpus`, and the formats that it reads."""

import json

import pytest

from xinda import XindaError
from xinda.corpus.splitting import parse_ratios, split_pairs
from xinda.formats.pairs import read_aligned, read_pairs

from toy import toy_pairs, write_pairs


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", '中文,英文\r\n嗨,"Hi, you"\r\n'),
        ("a.tsv", "id\ten\tzh\n7\tHi, you\t嗨\n"),
        ("a.json", '[["嗨", "Hi, you"]]'),
        ("a.json", '{"Hi, you": "嗨"}'),
        ("a.jsonl", '\n{"id": "7", "translation": {"zh": "嗨", "en": "Hi, you"}}\n'),
        ("a.jsonl", '{"id": "7", "src": "Hi, you", "tgt": "嗨"}'),
    ],
)
def test_every_format_gives_the_same_pairs(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    assert list(read_pairs(tmp_path / name)) == [("Hi, you", "嗨")]


@pytest.mark.parametrize(("bad", "message"), [("{", "not valid JSON"), ('["a"]', "expected two")])
def test_a_bad_json_line_is_named(tmp_path, bad, message):
    (tmp_path / "a.jsonl").write_text(f'["a", "甲"]\n{bad}\n', "utf-8")
    with pytest.raises(XindaError, match=f"line 2: {message}"):
        list(read_pairs(tmp_path / "a.jsonl"))


def test_aligned_files_in_either_order_must_match(tmp_path):
    english, chinese = tmp_path / "a.en", tmp_path / "a.zh"
    english.write_text("Hi\n\nGo\n")
    chinese.write_text("嗨\n\n走", "utf-8")
    assert list(read_aligned(chinese, english, None)) == [("Hi", "嗨"), ("Go", "走")]
    english.write_text("Hi\n")
    with pytest.raises(XindaError, match="line for line"):
        read_aligned(english, chinese, None)


def test_clean_writes_what_it_keeps_and_shows_what_it_drops(xinda, tmp_path):
    pairs = [
        ("Run `make` in Linux.", "在Linux裡執行`make`"),
        ("Hi.", "Bonjour."),
        ("Go.", "走。"),
        ("Go.", "走。"),
    ]
    write_pairs(tmp_path / "raw.tsv", pairs)
    said = xinda("corpus", "clean", "raw.tsv", "-o", "clean.tsv").stdout
    assert "1 left out: wrong language\n    Hi. | Bonjour.\n1 left out: duplicate" in said
    assert list(read_pairs(tmp_path / "clean.tsv")) == [
        ("Run `make` in Linux.", "在 Linux 里执行 `make`。"),
        pairs[2],
    ]


@pytest.mark.parametrize(("pairs", "sizes"), [(100, [60, 20, 20]), (10_000, [9800, 100, 100])])
def test_the_default_ratios_follow_the_size(pairs, sizes):
    rows = [(f"a{number}", "甲") for number in range(pairs)]
    assert list(map(len, split_pairs(rows, None, 0, lambda row: row[0]))) == sizes


@pytest.mark.parametrize("text", ["1:1", "a:b:c", "0:1:1", "1:-1:1", "1:nan:1"])
def test_bad_ratios_are_refused(text):
    with pytest.raises(XindaError, match="train:dev:test"):
        parse_ratios(text)


def test_split_loses_nothing_and_puts_no_source_in_two_parts(xinda, tmp_path):
    pairs = toy_pairs() + [(english.upper().rstrip("."), "另译") for english, _ in toy_pairs()]
    write_pairs(tmp_path / "all.tsv", pairs)
    xinda("corpus", "split", "all.tsv", "-o", "parts", "--ratios", "8:1:1")
    parts = [list(read_pairs(tmp_path / f"parts/{name}.tsv")) for name in ("train", "dev", "test")]
    assert list(map(len, parts)) == [400, 50, 50]
    assert sorted(pair for part in parts for pair in part) == sorted(pairs)
    assert sum(len({english.lower().rstrip(".") for english, _ in part}) for part in parts) == 250


def test_stats_counts_and_draws(xinda, tmp_path):
    write_pairs(tmp_path / "a.tsv", [("Open the file.", "打开文件。"), ("Don't open it", "别打开")])
    facts = json.loads(xinda("corpus", "stats", "a.tsv", "--json", "-o", "a.png").stdout)
    english, characters = facts["English words"], facts["Chinese characters"]
    assert (facts["pairs"], english["tokens"], english["distinct"], english["seen_once"]) == (
        2,
        6,
        5,
        4,
    )
    assert (characters["tokens"], characters["longest"]) == (7, 4)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_two_files_without_tabs_are_aligned_whatever_blank_lines_end_them(xinda, tmp_path):
    (tmp_path / "a.en").write_text("Open it.\n\nGo now.\n")
    (tmp_path / "a.zh").write_text("打开它。\n\n现在走。\n \n\n", "utf-8")
    xinda("corpus", "clean", "a.zh", "a.en", "-o", "out.tsv")
    assert list(read_pairs(tmp_path / "out.tsv")) == [
        ("Open it.", "打开它。"),
        ("Go now.", "现在走。"),
    ]
