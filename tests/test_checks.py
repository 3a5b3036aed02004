"""Each check fails a faulty translation, and passes a good one."""

import pytest

from xinda import Glossary
from xinda.engine.search import Hypothesis
from xinda.lines import Line
from xinda.quality.slot_checks import check_spans, check_terms, find_placed_terms
from xinda.quality.wording_checks import check_stranded, check_wording, count_short_repeats
from xinda.text.protect import find_spans
from xinda.text.segments import Segment
from xinda.text.spans import Kind, Span, mask

GLOSSARY = Glossary({"load": "负载", "load balancer": "负载均衡器", "mount": "挂载"})


def kinds(english, chinese):
    matches = GLOSSARY.find_terms(english, find_spans(english))
    problems = [
        *check_terms(matches, find_placed_terms(matches, chinese), chinese),
        *check_spans(matches.spans, chinese),
    ]
    return [problem.kind for problem in problems + check_wording(english, chinese)]


@pytest.mark.parametrize(
    ("kind", "english", "good", "bad"),
    [
        ("term", "The load balancer has no load.", "负载均衡器没有负载。", "负载均衡器没有负荷。"),
        ("near_miss", "It is mounted.", "它已挂载。", "它已安装。"),
        ("number", "Wait 15 days.", "等待十五天。", "等待 5 天。"),
        ("placeholder", "Hello {name}", "你好 {name}", "你好"),
        ("placeholder", "Copy %d to %s", "将 %d 复制到 %s", "向 %s 复制 %d"),
        ("placeholder", "Copy it", "复制它", "复制 %s"),
        ("tag", "Go <b>now</b>", "<b>现在</b>走", "<b>现在走"),
        ("repetition", "Open the file now.", "立即打开文件。", "立即打开文件文件文件。"),
        ("repetition", "Open it, and wait.", "打开它，然后等待。", "打开它，然后等待，然后等待。"),
        (
            "omission",
            "Open the file, read every line in it, and tell me what you think.",
            "打开文件，阅读其中的每一行，然后告诉我你的想法。",
            "打开文件。",
        ),
        ("untranslated", "Please open the old file.", "请打开旧文件。", "请 open the old file。"),
    ],
)
def test_checks(kind, english, good, bad):
    assert kinds(english, good) == []
    assert set(kinds(english, bad)) == {kind}


def test_a_term_after_the_full_stop_is_reported():
    masked, spans = mask("Open the gate.", [Span(9, "gate", "门", Kind.TERM)])
    (gate,) = spans
    assert [problem.kind for problem in check_stranded(masked, f"打开。{gate}。", spans)] == [
        "omission"
    ]
    assert list(check_stranded(masked, f"打开{gate}。", spans)) == []


def test_terms_alone_may_translate_a_sentence():
    name, volume = "\U000f0000", "\U000f0001"
    assert check_wording(f"{name} of the {volume}", volume + name) == []


def test_the_next_candidate_replaces_one_that_fails_a_check(translator):
    vocabulary = translator.model.vocabulary
    line = Line(Segment("Wait 15 days."), Glossary(), vocabulary)
    wrong, right = (
        Hypothesis(0, vocabulary.encode_chinese(text), 0.5) for text in ("等5天。", "等15天。")
    )
    (draft,) = line.drafts
    draft.consider([wrong], vocabulary)
    assert [problem.kind for problem in line.finish().problems] == ["number"]
    draft.consider([wrong, right], vocabulary)
    assert line.finish().text == "等 15 天。"
    assert line.finish().problems == ()


@pytest.mark.parametrize(
    ("english", "chinese", "repeats"),
    [
        ("It looks like a shooting star.", "它看起来像一颗流星流星。", 1),
        ("She won in Atlanta.", "在亚特兰大，她在亚特兰大获胜。", 1),
        ("She won in Atlanta.", "她在亚特兰大获胜。", 0),
        ("A pod starts other pods.", "容器集合启动其他容器集合。", 0),
        ("Carbon monoxide and dioxide are gases.", "一氧化碳和二氧化碳是气体。", 0),
    ],
)
def test_short_repeats_that_the_source_lacks(english, chinese, repeats):
    assert count_short_repeats(english, chinese) == repeats


def test_a_short_repeat_is_searched_again_but_not_reported(translator):
    vocabulary = translator.model.vocabulary
    doubled, single = (
        Hypothesis(0, vocabulary.encode_chinese(text), 1) for text in ("看流星流星。", "看流星。")
    )
    (draft,) = Line(Segment("See the shooting star."), Glossary(), vocabulary).drafts
    draft.consider([doubled], vocabulary)
    assert draft.repeats_itself
    assert not draft.problems
    draft.consider([doubled, single], vocabulary)
    assert (draft.text, draft.repeats_itself) == ("看流星。", False)
