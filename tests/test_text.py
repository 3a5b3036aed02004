"""Protected spans, sentences, typography and numbers."""

from decimal import Decimal

import pytest

from xinda.text.copies import drop_doubled_terms, mend_copies
from xinda.text.numbers import missing_values
from xinda.text.protect import find_spans
from xinda.text.scripts import is_chinese, to_script, to_simplified
from xinda.text.sentences import join_sentences, split_sentences
from xinda.text.spans import Kind, Span, mask, text_of, unmask
from xinda.text.typography import fill, punctuate, space_scripts


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Use `a b`, $x^2$ or <code>c d</code>.", ["`a b`", "$x^2$", "<code>c d</code>"]),
        (
            "See example.org/a, www.a.com and (https://a.b/c_(d)).",
            ["example.org/a", "www.a.com", "https://a.b/c_(d)"],
        ),
        (
            r"Edit /etc/hosts, C:\Temp\a.txt and src/main.rs.",
            ["/etc/hosts", r"C:\Temp\a.txt", "src/main.rs"],
        ),
        (
            "Call max_size, getName(), a.b.c or --dry-run.",
            ["max_size", "getName()", "a.b.c", "--dry-run"],
        ),
        ("Hi %(name)s, {0}, %1 and $HOME", ["%(name)s", "{0}", "%1", "$HOME"]),
        ("It is 50% off, 100% sure, and costs $15 or $20.", []),
        ("Yes and/or no, e.g. in the U.S. at 5 p.m.", []),
        ("2 * 3 < 7 and a > b", []),
        ("Order 1234567 on 2024-01-02 👍🏽", ["1234567", "2024-01-02", "👍🏽"]),
        ("See HTTP://A.ORG/São_Paulo/中国?a[]=1.", ["HTTP://A.ORG/São_Paulo/中国?a[]=1"]),
        ("Ask josé@a.org for /home/josé/a.txt", ["josé@a.org", "/home/josé/a.txt"]),
        ("It is $10 per token and US$ 5 per key, 100%done.", []),
        (
            "Get 9fceb02d0a from 12306.cn as v1.2.3-beta.1",
            ["9fceb02d0a", "12306.cn", "v1.2.3-beta.1"],
        ),
        ("550e8400-e29b-41d4-a716-446655440000", ["550e8400-e29b-41d4-a716-446655440000"]),
        ("See Listing 6-6, Table B-8 and Figure 1-2-3 in 5-10 s.", ["6-6", "B-8", "1-2-3"]),
        ("Exercise 3-5 times a week.", []),
        ("It failed.The log says that ast.If and mail.To work.", ["ast.If", "mail.To"]),
        ("Tom &amp; Jerry", ["&amp;"]),
    ],
)
def test_protected_spans(line, expected):
    assert [span.source for span in find_spans(line)] == expected


def test_crossed_tags_do_not_pair():
    kinds = [span.kind for span in find_spans("<b>a <i>b</b> c</i>")]
    assert kinds == [Kind.OPENING, Kind.MARKUP, Kind.CLOSING, Kind.MARKUP]


@pytest.mark.parametrize(
    ("line", "targets"),
    [
        ("4.2 billion", ["42亿"]),
        ("3 to 4 million", ["300万", "400万"]),
        ("$1.5M", ["150万"]),
        ("between 3 and 4 million", ["300万", "400万"]),
        ("He is 18 and 20 million watch", ["2000万"]),
        ("in 2019 to 3000 million", ["30亿"]),
        ("by .5 million or 3/4 million", []),
    ],
)
def test_scaled_amounts(line, targets):
    assert [span.target for span in find_spans(line)] == targets


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("- One. Two?", ["One.", "Two?"]),
        ("Use v1.2, i.e. the old one. Go.", ["Use v1.2, i.e. the old one.", "Go."]),
        (
            "It failed.The log says why.You can ask.",
            ["It failed.", "The log says why.", "You can ask."],
        ),
        ("Call Parallel.For or f().On first.", ["Call Parallel.For or f().On first."]),
        ("| Name | Old size |", ["Name", "Old size"]),
        ("Name\tOld size", ["Name", "Old size"]),
        ("Go <b>now. Or</b> never.", ["Go <b>now. </b>", "<b>Or</b> never."]),
        ("<li>One</li><li>Two</li>", ["One", "Two"]),
    ],
)
def test_sentences(line, expected):
    masked, spans = mask(line, find_spans(line))
    sentences = split_sentences(masked, spans, lambda text: True)
    assert [unmask(each.text, spans) for each in sentences if each.text] == expected
    assert (
        unmask(join_sentences(sentences, [each.text for each in sentences], spans), spans) == line
    )


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ('他说: "好" , 对吗?', "他说：“好”，对吗？"),
        ("比例是3:1(大约).", "比例是 3:1（大约）。"),
        ("使用Python 3编写", "使用 Python 3 编写"),
    ],
)
def test_typography(raw, expected):
    assert space_scripts(punctuate(raw)) == expected


def test_markdown_emphasis_gets_the_spaces_that_it_needs():
    line = "a _b_ **c** `d`"
    _, spans = mask(line, find_spans(line))
    pieces = fill("很{}重要{}的{}注意：{}运行{}吧".format(*spans), spans)
    assert "".join(map(text_of, pieces)) == "很 _重要_ 的**注意：** 运行 `d` 吧"


@pytest.mark.parametrize(
    ("english", "chinese", "missing"),
    [
        ("3 files", "三个文件", []),
        ("25,000 people", "2.5万人", []),
        ("in the 1990s", "20世纪90年代", []),
        ("15 files", "51 个文件", [15]),
    ],
)
def test_numbers_compare_by_value(english, chinese, missing):
    assert missing_values(english, chinese) == set(map(Decimal, missing))


def test_scripts():
    assert to_script("“软件”里面", "zh-Hant") == "「軟件」裏面"
    assert to_script("软件里面", "zh-TW") == "軟體裡面"
    assert to_simplified("這個軟體") == "这个软件"
    assert to_simplified("著名的乾隆") == "著名的乾隆"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("运行 kubectl get pods 命令", True),
        ("使用 for 循环遍历列表中的每一个元素。", True),
        ("The word 你好世界 means hello.", False),
        ("Click 确定.", False),
    ],
)
def test_chinese_lines_are_told_from_english_ones(line, expected):
    assert is_chinese(line) is expected


@pytest.mark.parametrize(
    ("english", "chinese", "mended"),
    [
        ("the Subcommittee met", "Subcommit 开会", "Subcommittee 开会"),
        ("in Auckland", "在 uckland", "在 Auckland"),
        ("a Velociraptor", "一只 Velaptor", "一只 Velociraptor"),
        ("two Futures", "两个 Futureures", "两个 Futures"),
        ("Run Pip first", "先运行 pip", None),
        ("two Pods", "两个 Pod", None),
        ("it is committed", "已 commit", None),
        ("the application's website", "App 的 Web 站点", None),
        ("an identifier", "一个 ID", None),
        ("five kilograms", "5 kg", None),
        ("you must", "Rust 必须", None),
        ("", "Rust", None),
        ("as a nonroot user", "以非 root 用户", None),
        ("we Dockerized subshells", "Docker 化了子 shell", None),
        ("WiFi for Nodejs", "Node.js 的 Wi-Fi", None),
        ("HTML and phosphate", "5 ml 和 pH", None),
    ],
)
def test_a_word_copied_in_part_is_spelt_whole(english, chinese, mended):
    assert mend_copies(english, chinese, {"App", "Web"}.__contains__) == (mended or chinese)


@pytest.mark.parametrize(
    ("target", "written", "mended"),
    [
        ("调度器", "@调度器将运行", "@将运行"),
        ("调度器", "用调度器@", "用@"),
        ("点", "@点击", "@点击"),
    ],
)
def test_a_term_beside_its_own_slot_is_dropped(target, written, mended):
    slot, spans = mask("x", [Span(0, "x", target, Kind.TERM)])
    assert drop_doubled_terms(written.replace("@", slot), spans) == mended.replace("@", slot)
