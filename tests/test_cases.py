"""Faults that users of other translators report, each with its right result from our model."""

import re
from xml.etree import ElementTree

import pytest

from xinda import Glossary
from xinda.quality.slot_checks import find_placed_terms
from xinda.quality.wording_checks import check_wording
from xinda.text.protect import find_spans
from xinda.text.sentences import split_english
from xinda.text.typography import HAN_CHARACTER


def matched(translation):
    assert all(term.placed for term in translation.terms)
    return [term.source for term in translation.terms]


class TestGlossary:
    def test_every_occurrence_is_placed(self, translator):
        result = translator.translate(
            "Ledger entries stay in the ledger.", glossary={"ledger": "台账"}
        )
        assert result.text.count("台账") == 2

    def test_a_term_alone_is_exactly_its_target(self, translator):
        assert translator.translate("zone7", glossary={"zone7": "七区"}).text == "七区"

    def test_only_whole_words_match(self, translator):
        text = "Export the report, then close the port."
        result = translator.translate(text, glossary={"port": "端口"})
        assert matched(result) == ["port"]
        assert result.text.count("端口") == 1

    def test_neighbouring_terms_leave_no_marker(self, translator):
        glossary = {"Nimbus": "Nimbus", "gateway": "网关"}
        text = translator.translate("Restart the Nimbus gateway.", glossary=glossary).text
        assert "Nimbus" in text and "网关" in text
        assert re.fullmatch("[\u4e00-\u9fff 。]+", text.replace("Nimbus", ""))

    def test_the_first_target_is_used_and_any_passes(self, translator, tmp_path):
        (tmp_path / "terms.tsv").write_text("policy\t策略\npolicy\t政策\n", "utf-8")
        glossary, source = Glossary(tmp_path / "terms.tsv"), "Two policies expired."
        result = translator.translate(source, glossary=glossary)
        assert matched(result) == ["policies"]
        assert "策略" in result.text
        matches = glossary.find_terms(source, [])
        assert find_placed_terms(matches, "两项政策已过期。")[0].placed
        assert not find_placed_terms(matches, "两项方针已过期。")[0].placed

    def test_the_longest_term_wins(self, translator):
        glossary = {"load": "负载", "load balancer": "负载均衡器"}
        text = translator.translate("The load-balancer's load is low.", glossary=glossary).text
        assert (text.count("负载均衡器"), text.count("负载")) == (1, 2)

    def test_an_empty_target_keeps_the_source(self, translator):
        text = translator.translate("Open Redwood Sync.", glossary={"Redwood Sync": ""}).text
        assert "Redwood Sync" in text and HAN_CHARACTER.search(text)

    def test_an_acronym_matches_only_as_written(self, translator):
        result = translator.translate("Ask IT about it.", glossary={"IT": "信息技术"})
        assert matched(result) == ["IT"]
        assert result.text.count("信息技术") == 1

    def test_a_name_does_not_match_a_function_word(self, translator):
        glossary = {"Will": "威尔", "snake": "蛇"}
        result = translator.translate("Tell Will that the snake will leave.", glossary=glossary)
        assert matched(result) == ["Will", "snake"]
        assert result.text.count("威尔") == 1

    def test_a_target_outside_the_vocabulary_is_exact(self, translator):
        result = translator.translate("We ate at the diner.", glossary={"diner": "𠮷野家"})
        assert "𠮷野家" in result.text

    def test_stock_phrases_and_compounds_do_not_match(self, translator):
        glossary = {"example": "样例", "proxy": "代理"}
        result = translator.translate(
            "For example, kube-proxy is in this example.", glossary=glossary
        )
        assert matched(result) == ["example"]
        assert result.text.count("样例") == 1

    def test_code_holds_no_terms(self, translator):
        text = translator.translate(
            "Run `node app.js` on each node.", glossary={"node": "节点"}
        ).text
        assert "`node app.js`" in text
        assert text.count("节点") == 1


class TestTextThatMustSurvive:
    @pytest.mark.parametrize(
        ("source", "kept"),
        [
            ("Thanks %1$s, you have %2$d alerts.", ["%1$s", "%2$d"]),
            (
                "Ship {{order.id}} to {user} via ${CARRIER}.",
                ["{{order.id}}", "{user}", "${CARRIER}"],
            ),
            ("Build passed ✅ nice work", ["✅"]),
        ],
    )
    def test_each_span_is_kept_once(self, translator, source, kept):
        text = translator.translate(source).text
        assert [text.count(span) for span in kept] == [1] * len(kept)
        assert HAN_CHARACTER.search(text)

    def test_unnumbered_placeholders_keep_their_order(self, translator):
        text = translator.translate("Copied %d files to %s").text
        assert re.findall("%.", text) == ["%d", "%s"]

    def test_a_pair_may_span_sentences(self, translator):
        text = translator.translate("<b>Stop. Wait.</b> Then go.").text
        assert re.fullmatch("<b>[^<>。！]+[。！][^<>。！]+[。！]</b>[^<>。！]+[。！]", text)

    def test_tags_are_balanced_and_not_empty(self, translator):
        text = translator.translate("<p>Read the <em>safety</em> <b>guide</b> first.</p>").text
        paragraph = ElementTree.fromstring(text)
        assert sorted(child.tag for child in paragraph) == ["b", "em"]
        assert all(HAN_CHARACTER.search(child.text) for child in paragraph)
        assert text.count("。") == 1

    def test_markdown_keeps_its_structure(self, translator):
        text = translator.translate("## Run `make all` and see [notes](a_b.md)").text
        assert text.startswith("## ") and "`make all`" in text
        assert re.search(r"\[\w+\]\(a_b\.md\)", text)

    def test_addresses_are_unchanged_and_the_stop_is_outside(self, translator):
        text = translator.translate("Mail ops@example.org or see https://example.org/a_b?x=1.").text
        assert "ops@example.org" in text and "https://example.org/a_b?x=1" in text
        assert text.endswith("。") and "x=1." not in text

    def test_a_scaled_amount_is_converted(self, translator):
        source = "Sales hit 4.2 billion yuan."
        assert "42亿" in translator.translate(source).text
        assert [problem.kind for problem in check_wording(source, "销售额达到4.2亿元。")] == [
            "number"
        ]
        assert check_wording(source, "销售额达到42亿元。") == []

    def test_punctuation_is_chinese_but_not_inside_numbers(self, translator):
        text = translator.translate("At 9:30, we paid 1,250.50, right?").text
        assert "9:30" in text and "1,250.50" in text
        assert "，" in text and text.endswith("？")

    @pytest.mark.parametrize("symbol", ["</s>", "<s>", "<32>", "<unk>", "⟨", "▁", "\U000f0000"])
    def test_the_models_own_symbols_are_text(self, translator, symbol):
        result = translator.translate(
            f"Type {symbol} before the token.", glossary={"token": "词元"}
        )
        assert result.text.count(symbol) == 1
        assert result.text.count("词元") == 1


class TestLoopsOmissionsAndInventions:
    @pytest.mark.parametrize(
        ("word", "core"), [("Cancel", "取消"), ("Woman", "女"), ("Thanks", "谢")]
    )
    def test_one_word_gets_one_short_rendering(self, translator, word, core):
        text = translator.translate(word).text
        assert re.fullmatch("[\u4e00-\u9fff]{1,3}", text) and core in text

    def test_a_source_that_repeats_may_repeat(self, translator):
        result = translator.translate("No, no, no.")
        assert HAN_CHARACTER.search(result.text) and len(result.text) <= 12
        assert check_wording("No, no, no.", "不，不，不。") == []

    def test_every_sentence_is_translated(self, translator):
        text = translator.translate("It rained. We left. The shop was shut. Nobody called.").text
        assert len(re.findall("[\u4e00-\u9fff]。", text)) == 4

    def test_a_very_long_sentence_is_split_at_clauses(self, translator):
        things = "pump filter cable sensor switch motor battery screen tank pipe fan lamp".split()
        clauses = [
            f"a new {thing} that the workers must check and clean every week" for thing in things
        ]
        source = f"The kit contains {', '.join(clauses)}, and a valve marked Q9."
        assert len(source.split()) >= 150
        result = translator.translate(
            source, glossary={thing: f"部件{n}号" for n, thing in enumerate(things)}
        )
        assert "Q9" in result.text and matched(result) == things
        plain = translator.translate(source)
        assert "Q9" in plain.text
        assert len(plain.text) > 150 or "omission" in [problem.kind for problem in plain.problems]

    @pytest.mark.parametrize("source", ["where do you live", "WHERE DO YOU LIVE"])
    def test_any_case_is_translated(self, translator, source):
        text = translator.translate(source).text
        assert "住" in text and not re.search("[A-Za-z]", text)

    def test_abbreviations_end_no_sentence(self, translator):
        source = "Dr. Wu arrives on Feb. 21. Bring Fig. 3."
        assert find_spans(source) == []
        assert split_english(source, {}) == ["Dr. Wu arrives on Feb. 21. ", "Bring Fig. 3."]
        assert translator.translate(source).text.count("。") == 2

    @pytest.mark.parametrize(
        "line",
        ["", "  ", "12345", "---", "这一行已经是中文了。", "请先安装 Python 和 pip, 再运行。"],
    )
    def test_a_line_without_english_is_returned_as_it_is(self, translator, line):
        assert translator.translate(line).text == line
