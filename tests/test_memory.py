"""The translation memory, and forbidden targets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from xinda import Glossary, Memory, Translator, translate_file

PAST = {
    "Delete the token.": "把token删掉,谢谢",
    "It rained. We left.": "天下雨，我们便走了。",
    "Read the <b>guide</b>.": "请看<b>指南</b>。",
}


@pytest.fixture(scope="module")
def remembering():
    return Translator(memory=PAST)


def test_an_exact_match_is_reused_to_the_letter(remembering):
    for english, chinese in PAST.items():
        result = remembering.translate(f"  {english.replace(' ', '  ')}")
        assert (result.text, result.from_memory, result.confidence) == (f"  {chinese}", True, None)


def test_a_sentence_is_reused_inside_a_paragraph(remembering, translator):
    result = remembering.translate("- Read the <b>guide</b>. Open the file.")
    assert result.text == f"- 请看<b>指南</b>。{translator.translate('Open the file.').text}"


def test_a_match_is_still_checked_against_the_glossary(remembering):
    result = remembering.translate("Delete the token.", glossary={"token": "词元"})
    assert result.text == PAST["Delete the token."]
    assert [problem.kind for problem in result.problems] == ["term"]


def test_a_match_fills_a_documents_own_markup_or_is_not_used(tmp_path):
    (tmp_path / "a.html").write_text("<p>Read the <b>guide</b>.</p><p>Open <i>it</i>.</p><p>A</p>")
    memory = PAST | {"Open <i>it</i>.": "打开它。", "A": "<甲>"}
    results = translate_file(Translator(memory=memory), tmp_path / "a.html", tmp_path / "b.html")
    assert [result.from_memory for result in results] == [True, False, True]
    page = (tmp_path / "b.html").read_text("utf-8")
    assert page.startswith("<p>请看<b>指南</b>。</p>") and "<i>" in page and "&lt;甲&gt;" in page


def test_a_source_with_two_senses_is_not_reused(tmp_path):
    entries = [("verb", "Open", "打开"), ("shop", "Open", "营业中"), ("verb", "Close", "关闭")]
    text = "".join('msgctxt "{}"\nmsgid "{}"\nmsgstr "{}"\n'.format(*entry) for entry in entries)
    (tmp_path / "a.po").write_text(text, "utf-8")
    memory = Memory(tmp_path / "a.po")
    assert (memory.recall("Open"), memory.recall("Close")) == (None, "关闭")


@given(*[st.lists(st.text("abé中", min_size=1, max_size=8), max_size=20)] * 2)
def test_no_close_match_is_missed(sources, texts):
    memory = Memory(dict.fromkeys(sources, "译"))
    for text in texts:
        best = max((Levenshtein.normalized_similarity(text, each) for each in sources), default=0)
        found = memory.find_close(text)
        assert (found.similarity if found else None) == (int(100 * best) if best >= 0.75 else None)


def test_close_matches():
    memory = Memory(PAST)
    assert memory.find_close("Delete the tokens.") == (
        "Delete the token.",
        PAST["Delete the token."],
        94,
    )
    assert memory.find_close("Something else entirely.") is None


@pytest.mark.parametrize("beam", [1, 4])
def test_a_forbidden_target_is_never_used(tmp_path, beam):
    translator, source = Translator(beam=beam), "Please delete the file."
    assert "文件" in translator.translate(source).text
    (tmp_path / "a.csv").write_text("source,target,status\nfile,文件,forbidden\n", "utf-8")
    result = translator.translate(source, glossary=Glossary(tmp_path / "a.csv"))
    assert "文件" not in result.text and result.problems == ()


def test_each_script_has_its_own_column_and_forbidden_words(tmp_path):
    rows = "en,zh-CN,zh-TW,status\ntoken,词元,權杖,\nsoftware,软体,軟體,forbidden\n"
    (tmp_path / "a.csv").write_text(rows, "utf-8")
    translator, source = Translator(glossary=tmp_path / "a.csv"), "This software needs a token."
    assert all(word in translator.translate(source).text for word in ("软件", "词元"))
    text = translator.translate(source, to="zh-TW").text
    assert "權杖" in text and "軟體" not in text


@pytest.mark.parametrize(
    ("name", "text", "english", "recalled"),
    [
        ("a.csv", "source,target,status\nHi,嗨,rejected\nGo,走,\n", "Hi", None),
        ("a.csv", "# Exported, today\nsource,target\n# of items,项目数\n", "# of items", "项目数"),
        ("a.csv", "source,target,status\nHi,嗨,ｒｅｊｅｃｔｅｄ\nGo,走,\n", "Hi", None),
        ("a.json", '{"en": "Hi", "zh": "嗨"}', "Hi", "嗨"),
        ("a.json", '[["Hi", "嗨\ufeff呀"]]', "Hi", "嗨\ufeff呀"),
        (
            "a.xlf",
            '<xliff version="1.2"><file><trans-unit><source>&amp;Open</source>'
            "<target>打开(&amp;O)</target></trans-unit></file></xliff>",
            "Open",
            "打开",
        ),
    ],
)
def test_what_a_file_gives_a_memory(tmp_path, name, text, english, recalled):
    (tmp_path / name).write_text(text, "utf-8")
    assert Memory(tmp_path / name).recall(english) == recalled
