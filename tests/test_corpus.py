"""Cleaning pairs, and mining them."""

import gzip
from collections import Counter

import pytest

from xinda import Glossary
from xinda.corpus.cleaning import Cleaner, clean_pair
from xinda.corpus.preparation import Preparer
from xinda.corpus.subwords import learn_subwords
from xinda.engine import markers
from xinda.formats.pairs import read_pairs
from xinda.text.spans import unmask

from toy import NOUNS, toy_pairs


def cleaned(english, chinese):
    return [
        found
        if isinstance(found, str)
        else (unmask(found.english, found.spans), unmask(found.chinese, found.spans))
        for found in clean_pair(english, chinese)
    ]


@pytest.mark.parametrize(
    ("english", "chinese", "reason"),
    [
        ("Hello.", "", "one side empty"),
        ("Hello.", "こんにちは。", "wrong language"),
        ("Hello there.", "Bonjour.", "wrong language"),
        ("Yes.", "我们明天早上要一起去公园散步。", "length ratio"),
        ("Run `make` now.", "现在运行。", "markup on one side"),
        ("Wait 15 days.", "等待 20 天。", "numbers on one side"),
        ("word " * 20_000, "词" * 20_000, "too long"),
    ],
    ids=lambda value: value[:20],
)
def test_faulty_pairs_are_left_out(english, chinese, reason):
    assert cleaned(english, chinese) == [reason]


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (("Is it software?", "這是 軟體 嗎?"), [("Is it software?", "这是软件吗？")]),
        (("It rains.", "下雨了"), [("It rains.", "下雨了。")]),
        (("(Laughter) It rains.", "（笑聲）下雨了。"), [("It rains.", "下雨了。")]),
        (("&Open", "打开(&O)"), [("Open", "打开")]),
        (("Open **it** now.", "现在打开它。"), [("Open it now.", "现在打开它。")]),
        (
            ("It rains. We go.", "下雨了。我们走。"),
            [("It rains.", "下雨了。"), ("We go.", "我们走。")],
        ),
    ],
)
def test_good_pairs_are_mended(pair, expected):
    assert cleaned(*pair) == expected


def test_duplicates_are_found_across_files_and_scripts():
    cleaner = Cleaner()
    assert len(list(cleaner.clean([("A book.", "一本书。")]))) == 1
    assert list(cleaner.clean([("A book.", "一本書。")])) == []
    assert cleaner.left_out == {"duplicate": 1}


def test_pair_files_may_be_compressed_swapped_and_have_credits(tmp_path):
    text = "你好。\tHi.\tCC-BY\r\n\r\n跑！\tRun!\tCC-BY\r\n"
    (tmp_path / "pairs.tsv.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    assert list(read_pairs(tmp_path / "pairs.tsv.gz")) == [("Hi.", "你好。"), ("Run!", "跑！")]


def test_a_spreadsheets_quotes_are_undone_and_those_of_speech_are_kept(tmp_path):
    rows = '"Run, now!"\t快跑！\r"Say ""hi""."\t说“嗨”。\r"Hi."\t“嗨。”'
    (tmp_path / "a.tsv").write_bytes(rows.encode())
    english = [pair[0] for pair in read_pairs(tmp_path / "a.tsv")]
    assert english == ["Run, now!", 'Say "hi".', '"Hi."']


def prepare(glossary=()):
    preparer = Preparer(Glossary(glossary), 1, print)
    corpus = preparer.prepare([toy_pairs()], "toy", learn_subwords, dev_share=0)
    return corpus.vocabulary, corpus.examples


def test_mining_finds_each_nouns_translation():
    vocabulary, examples = prepare()
    mined = Counter(
        (
            vocabulary.decode(examples.sources[n][start:end].tolist()).strip(),
            vocabulary.decode(examples.targets[n][target_start:target_end].tolist()),
        )
        for n in range(len(examples))
        for start, end, target_start, target_end in examples.phrases[n]
    )
    assert {pair for pair in mined if pair[0] in NOUNS} == set(NOUNS.items())


def test_a_glossarys_terms_become_slots_on_both_sides():
    _, examples = prepare({"folder": "目录", "page": "页码"})
    in_sources, in_targets = (
        [markers.TERMS[0] in side[n] for n in range(len(examples))]
        for side in (examples.sources, examples.targets)
    )
    assert in_sources == in_targets
    assert 10 < sum(in_sources) <= 25  # most of the 25 with "folder"; "page" is never 页码
