"""`xinda check`, `xinda glossary`, and translating folders."""

import csv
import json

import pytest

from xinda import Glossary
from xinda.formats.documents import Unit
from xinda.quality.audit import audit_all

from toy import NOUNS, toy_pairs, write_pairs

TERMS = "source,target,status\ntoken,词元,\ntoken,令牌,forbidden\nAPI server,API 服务器,\n"


@pytest.fixture(autouse=True)
def terms(tmp_path):
    (tmp_path / "terms.csv").write_text(TERMS, "utf-8")
    return tmp_path / "terms.csv"


@pytest.mark.parametrize(
    ("english", "chinese", "expected"),
    [
        ("The API server has 1,250 tokens.", "API服务器有1250个词元。", []),
        ("Sales hit 4.2 billion in [Q3].", "【第三季度】销售额达 42 亿。", []),
        ("Copy %d to %s", "向 %2$s 复制 %1$d", []),
        ('<a href="x" title="Go">Go</a> &amp; see', '<a href="x" title="去">去</a>看看', []),
        ("{n, plural, one {# file} other {# files}}", "{n, plural, other {# 个文件}}", []),
        ("Use 100% of the CPU for $5.", "花 5 美元使用100%CPU。", []),
        ("{} of {}", "{1} 中的 {0}", []),
        ('A <span translate="no">token</span>', '一个 <span translate="no">token</span>', []),
        ("%d of %s", "%1$s 的 %2$d", ["placeholder"]),
        ('<a href="x">Go</a>', '<a href="y">去</a>', ["tag", "tag"]),
        ("A token", "一个令牌", ["term", "forbidden"]),
        ("Sales hit 4.2 billion.", "销售额达 4.2 亿。", ["number"]),
        ("Hi {name}", "你好 {名字}", ["placeholder", "placeholder"]),
        ("Copy %d to %s", "向 %s 复制 %d", ["placeholder"]),
        ("Run `make`", "运行 `制作`", ["placeholder"]),
        ("<b>a <i>b</i></b>", "<b>甲<i>乙</b></i>", ["tag"]),
        ("Go", "<b>走</b>", ["tag", "tag"]),
        ("Go", " ", ["omission"]),
        ("Take 0.005 mg.", "服用 5 毫克。", ["number"]),
        ("%s of %s", "%1$s / %1$s", ["placeholder"] * 2),
        ("%s of %s", "%1$s / %7$s", ["placeholder"] * 3),
    ],
)
def test_an_audit_finds_faults_and_allows_freedom(terms, english, chinese, expected):
    (result,) = audit_all([Unit(1, english, chinese)], Glossary(terms))
    assert [problem.kind for problem in result.problems] == expected


@pytest.mark.parametrize(
    ("chinese", "doubts"),
    [
        ("请打开这个旧文件，然后阅读每一行，再把它关闭。", []),
        ("请打开这个旧文件。阅读每一行。", ["omission"]),
        ("打开旧文件。阅读每一行，阅读每一行。然后关闭它。", ["repetition"]),
    ],
)
def test_a_lost_sentence_or_a_doubled_clause_is_a_doubt(chinese, doubts):
    english = "Please open the old file. Read every line. Then close it."
    (result,) = audit_all([Unit(1, english, chinese)], Glossary())
    assert [(each.kind, each.is_failure) for each in result.problems] == [
        (kind, False) for kind in doubts
    ]


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"a.txt": "Open\nA token\nOpen\n", "b.txt": "打开\n一个词元\n开启\n"}, 3),
        ({"a.md": "# Open\n\nA\ntoken\n\n- Open\n", "b.md": "# 打开\n\n一个词元\n\n- 开启\n"}, 5),
        (
            {
                "a.json": '{"a": "Open", "b": "A token", "c": "Open"}',
                "b.json": '{"b": "一个词元", "a": "打开",\n"c": "开启"}',
            },
            2,
        ),
        ({"a.tsv": "Open\t打开\nA token\t一个词元\nOpen\t开启\n"}, 3),
        ({"a.po": 'msgid "&Open"\nmsgstr "打开(&O)"\n\nmsgid "Open"\nmsgstr "开启"\n'}, 4),
    ],
)
def test_check_reads_aligned_or_bilingual_files_and_fails_ci(xinda, tmp_path, files, line):
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    result = xinda("check", *files, "-g", "terms.csv")
    assert result.returncode == 1
    assert (
        result.stdout == f"{name}, line {line}: inconsistent: the same source is “打开” at line 1\n"
    )
    (tmp_path / name).write_text(text.replace("开启", "打开"), "utf-8")
    assert xinda("check", *files, "-g", "terms.csv").returncode == 0


def test_glossary_check_lists_each_kind_of_fault(xinda, tmp_path):
    assert xinda("glossary", "check", "terms.csv").returncode == 0
    rows = (
        "Token\t代币\nnode\t节点\nnode\t节点\nuse\t使用\nIT\t信息技术\nlamb\t我们吃的是一只小羊羔\n"
    )
    (tmp_path / "more.tsv").write_text(rows, "utf-8")
    result = xinda("glossary", "check", "terms.csv", "more.tsv")
    assert result.returncode == 1
    assert [line.split(": ")[:2] for line in result.stdout.splitlines()] == [
        ["more.tsv, line 1", "conflict"],
        ["more.tsv, line 3", "duplicate"],
        ["more.tsv, line 4", "common word"],
        ["more.tsv, line 6", "clause"],
    ]


def test_glossary_convert(xinda, tmp_path, terms):
    assert xinda("glossary", "convert", "terms.csv", "-o", "terms.tbx").returncode == 0
    assert list(Glossary(tmp_path / "terms.tbx")) == list(Glossary(terms))
    assert xinda("glossary", "convert", "terms.csv", "-o", "terms.pdf").returncode == 2


def test_glossary_extract_proposes_pairs_from_a_corpus(xinda, tmp_path):
    pairs = [(en.replace(" old", ""), zh.replace("旧的", "")) for en, zh in toy_pairs()]
    write_pairs(tmp_path / "pairs.tsv", pairs)
    assert xinda("glossary", "extract", "pairs.tsv", "-o", "found.csv").returncode == 0
    found = {entry.source: entry.targets[0] for entry in Glossary(tmp_path / "found.csv")}
    assert NOUNS.items() <= found.items()
    assert not any(source.startswith(("new", "Open")) for source in found)


def test_glossary_extract_proposes_terms_from_documents(xinda, tmp_path):
    (tmp_path / "docs").mkdir()
    text = "The admission controller is fast. Each admission controller has a way.\n\n"
    (tmp_path / "docs/a.md").write_text(text + "Use the admission controllers in `the code`.")
    rows = list(
        csv.reader(xinda("glossary", "extract", "docs").stdout.splitlines(), delimiter="\t")
    )
    assert rows == [["source", "target", "occurrences"], ["admission controller", "", "3"]]


def test_a_folder_gives_a_folder_and_one_bad_file_stops_no_other(xinda, tmp_path):
    files = {
        "bad.json": "{", "guide/a.md": "# The token", "guide/logo.png": "PNG", "z.txt": "Thanks",
        "package.json": '{"name": "token"}', ".git/config.txt": "hidden",
    }  # fmt: skip
    for name, text in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(text)
    (tmp_path / "past.tsv").write_text("Thanks\t多谢\nThe tokens\t那些词元\n", "utf-8")
    command = ("translate", "in", "-o", "in/zh", "-g", "terms.csv", "--memory", "past.tsv")
    for _ in range(2):  # the second run must not translate the first one's output
        result = xinda(*command, "--report", "r.jsonl")
    assert result.returncode == 2 and "bad.json, line 1" in result.stderr
    out = tmp_path / "in/zh"
    written = {str(path.relative_to(out)): path.read_text("utf-8") for path in out.rglob("*.*")}
    assert "词元" in written.pop("guide/a.md")
    assert written == {
        "guide/logo.png": "PNG",
        "z.txt": "多谢",
        "package.json": files["package.json"],
    }
    rows = [json.loads(row) for row in (tmp_path / "r.jsonl").read_text("utf-8").splitlines()]
    assert [(row["file"], row["from_memory"]) for row in rows] == [
        ("in/guide/a.md", False),
        ("in/z.txt", True),
    ]
    assert rows[0]["close_match"]["translation"] == "那些词元"


@pytest.mark.parametrize(
    ("chinese", "is_placed"),
    [
        ("用AI吧", True),
        ("两个 AIs", True),
        (r"第一行\nAI", True),
        ("OpenAI", False),
        ("AIDS", False),
    ],
)
def test_a_latin_target_must_stand_whole(chinese, is_placed):
    (result,) = audit_all([Unit(1, "Use AI", chinese)], Glossary({"AI": ""}))
    assert [term.placed for term in result.terms] == [is_placed]
