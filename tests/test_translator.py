"""The Python API."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest

from xinda import Glossary, Term, Translator, XindaError
from xinda.engine.search import Hypothesis
from xinda.formats.files import read_lines
from xinda.lines import Line, search_and_retry
from xinda.text.segments import Segment
from xinda.translator import MAX_LINE_CHARACTERS


def test_the_first_example():
    result = Translator(glossary={"token": "词元"}).translate("Delete the old token.")
    assert result.text in ("删除旧词元。", "删除旧的词元。")
    assert result.terms == (Term("token", "词元", placed=True),)
    assert result.problems == ()


def test_a_list_gives_a_list_in_order(translator):
    sources = ["Open the file.", "", "Thanks", "Open the file."]
    assert translator.translate(sources) == [translator.translate(text) for text in sources]
    assert translator.translate([]) == []


def test_a_stop_without_its_space_reads_like_one_with_it(translator):
    spaced, unspaced = translator.translate(
        ["We found a virus. The log says why.", "We found a virus.The log says why."],
        glossary={"virus": "毒株", "log": "记录簿"},
    )
    assert unspaced.text == spaced.text


def test_line_breaks_and_indentation_are_kept(translator):
    first, second = (translator.translate(text).text for text in ("Open it.", "Close it."))
    assert translator.translate("Open it.\r\n\n  Close it.\n").text == f"{first}\r\n\n  {second}\n"


@pytest.mark.parametrize(
    ("sentence", "read"),
    [
        ("Wear a mask.", "wear a mask."),
        ("Patients wait.", "patients wait."),
        ("“Tighten it,” he said.", "“tighten it,” he said."),
        ("Open the file.", None),
        ("Sir Richard came.", None),
        ("Biden won the election.", None),
        ("Gates founded Microsoft.", None),
        ("Vault stores secrets.", None),
        ("Use the Honor policy.", None),
    ],
)
def test_a_first_word_is_lowered_if_its_capital_would_break_it(translator, sentence, read):
    assert translator.model.vocabulary.soften_capitals(sentence) == (read or sentence)


def test_a_calls_glossary_replaces_the_translators():
    translator = Translator(glossary={"token": "词元"})
    assert "代符" in translator.translate("Delete the token.", glossary={"token": "代符"}).text
    assert translator.translate("Delete the token.", glossary={}).terms == ()
    assert "词元" in translator.translate("Delete the token.").text


def test_traditional_output_leaves_targets_and_code_as_written(translator):
    source = "This software deletes 200 million tokens in `发展`."
    text = translator.translate(source, glossary={"token": "词元"}, to="zh-TW").text
    assert all(part in text for part in ("軟體", "2億", "词元", "`发展`"))


@pytest.mark.parametrize(
    "call",
    [
        lambda translator: translator.translate("Hi", to="ja"),
        lambda translator: translator.translate(None),
        lambda translator: translator.translate(["Hi", 3]),
        lambda translator: translator.translate(b"Hi"),
        lambda translator: translator.translate("a" * (MAX_LINE_CHARACTERS + 1)),
        lambda _: Translator(beam=0),
        lambda _: Translator(threads=0),
        lambda _: Translator("nowhere"),
    ],
)
def test_bad_arguments_raise_our_error(translator, call):
    with pytest.raises(XindaError):
        call(translator)


def test_a_sentence_translates_alike_alone_in_a_batch_and_on_any_thread(translator, data):
    sources = list(read_lines(data / "dev/flores/source.en"))[:100]
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(translator.translate, sources))
    assert translator.translate(sources) == alone


def test_real_xml_keeps_its_tags(translator, data):
    sources = [line for line in read_lines(data / "dev/salesforce-xml/source.en") if "<" in line]
    for result in translator.translate(sources[:200]):
        source, translation = (
            sorted(element.tag for element in ElementTree.fromstring(f"<r>{text}</r>").iter())
            for text in (result.source, result.text)
        )
        assert translation == source


def test_sentences_that_differ_only_inside_their_slots_are_searched_once():
    translator = Translator(threads=2)
    search, searched = translator.model.search_batch, []
    translator.model.search_batch = lambda batch: (searched.extend(batch.requests), search(batch))[
        1
    ]
    results = translator.translate([f"Delete the file_{n} folder." for n in range(50)])
    assert len(searched) == 1
    assert [result.text for result in results] == [
        results[0].text.replace("file_0", f"file_{n}") for n in range(50)
    ]


def test_the_encoding_of_a_glossary_can_be_named(tmp_path):
    (path := tmp_path / "terms.tsv").write_text("token\t鑫词\n", "euc_cn")
    with pytest.raises(XindaError, match="cannot be decoded"):
        Translator(glossary=path, encoding="utf-8")
    assert "鑫词" in Translator(glossary=path, encoding="gb2312").translate("A token.").text


@pytest.mark.parametrize(
    ("source", "first", "is_kept"),
    [
        ("He is in self-isolation.", "他在自慰。", False),
        ("A shady business.", "阴道。", False),
        ("Stay in touch during self-isolation.", "自慰时保持联系。", False),
        ("Middlesex self-isolation", "米德尔塞克斯自慰", False),
        ("Grapes.", "强奸。", False),
        ("Bury it in obscurity.", "把它埋在淫秽中。", False),
        ("It is obscene.", "这很淫秽。", True),
        ("She was a call girl.", "她当过妓女。", True),
        ("He consoled them.", "他亲自慰问了他们。", True),
        ("He had a penectomy.", "他做了阴茎切除术。", True),
        ("He was masturbating.", "他在自慰。", True),
        ("A shady avenue.", "林阴道。", True),
    ],
)
@pytest.mark.parametrize("script", ["zh-Hans", "zh-TW"])
def test_an_obscene_word_needs_a_cause_in_the_source(translator, script, source, first, is_kept):
    vocabulary = translator.model.vocabulary
    line = Line(Segment(source), translator.glossary, vocabulary, script=script)
    (draft,) = line.drafts
    found = [Hypothesis(0, vocabulary.encode_chinese(text), 1) for text in (first, "他在家。")]
    draft.consider(found, vocabulary)
    assert draft.text == (first if is_kept else "他在家。")
    assert bool(draft.request.banned) != is_kept


def test_an_unprompted_obscenity_is_searched_away(translator):
    vocabulary = translator.model.vocabulary
    (draft,) = Line(Segment("Stay at home."), translator.glossary, vocabulary).drafts
    obscene = Hypothesis(0, vocabulary.encode_chinese("在家自慰。"), 1)
    model = Mock(vocabulary=vocabulary)
    model.search_each.side_effect = lambda jobs, options: [
        (job, translator.model.search([request], options)[0] if request.banned else [obscene])
        for job, request in jobs
    ]
    search_and_retry(model, [draft], translator.options)
    assert draft.text == translator.translate("Stay at home.").text


def test_a_whole_copy_is_preferred_to_a_mended_one(translator):
    vocabulary = translator.model.vocabulary
    garbled, whole = (
        Hypothesis(0, vocabulary.encode_chinese(text), 1)
        for text in ("看 Velaptor。", "看迅猛龙。")
    )
    for hypotheses, wanted in (([garbled, whole], "看迅猛龙。"), ([garbled], "看 Velociraptor。")):
        line = Line(Segment("See Velociraptor."), translator.glossary, vocabulary)
        (draft,) = line.drafts
        draft.consider(hypotheses, vocabulary)
        assert (line.finish().text, line.finish().problems) == (wanted, ())


@pytest.mark.parametrize(
    ("target", "first", "wanted"),
    [
        ("调度器", "器", "调度器将运行。"),
        ("功能", "能", "功能能运行。"),
        ("节点", "点击", "节点点击运行。"),
    ],
)
def test_a_term_whose_end_is_written_again_loses_to_another(translator, target, first, wanted):
    vocabulary = translator.model.vocabulary
    line = Line(Segment("The widget runs."), Glossary({"widget": target}), vocabulary)
    (draft,) = line.drafts
    rest = vocabulary.encode_chinese("运行。")
    starts = ([*draft.source.slots, *vocabulary.encode_chinese(word)] for word in (first, "将"))
    draft.consider([Hypothesis(0, start + rest, 1) for start in starts], vocabulary)
    assert line.finish().text == wanted
