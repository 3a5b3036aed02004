"""Plain text, Markdown, HTML, subtitles and JSON: only prose changes."""

import json

import pytest
from markdown_it import MarkdownIt

from xinda import XindaError, translate_file
from xinda.formats.opening import read_segments

from rewriting import as_term, rewrite, rewrite_text, shouted, texts_of, unchanged

WRAPPED = "This sentence was wrapped by an editor at a fixed\nwidth, and it goes on here.\n"
JOINED = "THIS SENTENCE WAS WRAPPED BY AN EDITOR AT A FIXED WIDTH, AND IT GOES ON HERE.\n"

CASES = [
    (
        "a.md",
        "{{< highlight go >}}\nfor i\n\nin x\n{{< /highlight >}}\n\n\\[\n\\text{a}\n\\]\n",
        "=",
    ),
    ("a.md", "import {\n  a\n} from 'b'\n\n<Tabs id=\"a\" values={[\n  'b c',\n]}>\n", "="),
    (
        "a.md",
        "> [!note] read\n> it :tada:\n\nterm\n: sense\n",
        "> [!note] READ\n> IT :tada:\n\nTERM\n: SENSE\n",
    ),
    (
        "a.md",
        '!!! tip "a"\n\n    b\n\n=== "c"\n\n    - d\n',
        '!!! tip "A"\n\n    B\n\n=== "C"\n\n    - D\n',
    ),
    ("a.md", "!!! note\n    a\n\n:::tip b\nc\n:::\n", "!!! note\n    A\n\n:::tip B\nC\n:::\n"),
    ("a.md", "{% if a %} b {% endif %}", "{% if a %} B {% endif %}"),
    ("a.html", "<ul><li class=notranslate>a</ul><p>b", "<ul><li class=notranslate>a</ul><p>B"),
    ("a.html", '<p>a <?php if ($b->c) echo "d"; ?> e', '<p>A <?php if ($b->c) echo "d"; ?> E'),
    ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n \nhi\n", None),
    ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\na --> b\n", None),
    ("a.json", '{"a": "$t(b) :name %H:%M %n", "type": "link"}', "="),
    ("a.txt", f"Title\n\n{WRAPPED}\n  last", f"TITLE\n\n{JOINED}\n  LAST"),
    ("a.en", WRAPPED, WRAPPED.upper()),
    ("a.txt", "could not open the file for reading\ncould not write\n", None),
    ("a.md", "# Title {#top}\n\nSet\next\n===\n", "# TITLE {#top}\n\nSET EXT\n===\n"),
    ("a.md", "> - [x] one\n>   *two* `c d`  \n>   e\n", "> - [x] ONE *TWO* `c d`  \n>   E\n"),
    (
        "a.md",
        "```\ncode\n```\n\n    code\n\n$$\nx\n$$\n\nif $a*b*c$ so\n",
        "```\ncode\n```\n\n    code\n\n$$\nx\n$$\n\nIF $a*b*c$ SO\n",
    ),
    ("a.md", "| a | a |\n|--|--|\n| b \\| c | `d` |\n", "| A | A |\n|--|--|\n| B \\| C | `d` |\n"),
    ("a.md", '[a](b "c") ![d *e*](f) <http://g.h>\n', '[A](b "c") ![D *E*](f) <http://g.h>\n'),
    ("a.md", "[ref] [b][ref]\n\n[ref]: /url\n", "[REF][ref] [B][ref]\n\n[ref]: /url\n"),
    ("a.md", "a[^n]\n\n[^n]: note\n", "A[^n]\n\n[^n]: NOTE\n"),
    (
        "a.md",
        "---\ntitle: Hi there\nslug: hi\n---\ntext\n",
        '---\ntitle: "HI THERE"\nslug: hi\n---\nTEXT\n',
    ),
    (
        "a.md",
        "> [!tip]\n> text\n\n{{< note >}}\ntext\n{{< /note >}}\n",
        "> [!tip]\n> TEXT\n\n{{< note >}}\nTEXT\n{{< /note >}}\n",
    ),
    (
        "a.md",
        '<div class="x">\nsome <b>text</b>\n</div>\n\na <kbd>b</kbd>\n',
        '<div class="x">\nSOME <b>TEXT</b>\n</div>\n\nA <kbd>b</kbd>\n',
    ),
    (
        "a.html",
        "<p class=x>\n  one\n  <b>two</b> &amp; <code>c</code>\n<p>3 &lt; x",
        "<p class=x>\n  ONE <b>TWO</b> &amp; <code>c</code>\n<p>3 &lt; X",
    ),
    ("a.html", "<script>if (a<b) go()</script><pre>x</pre><p translate=no>y</p><!-- z -->", "="),
    (
        "a.html",
        "<p>see <img src=a alt='a \"b\"'> {{ a | b }}</p>",
        '<p>SEE <img src=a alt="A &quot;B&quot;"> {{ a | b }}</p>',
    ),
    (
        "a.srt",
        "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}one\ntwo\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\n- <i>a</i>\n- b\n",
        "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}ONE TWO\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\n- <i>A</i>\n- B\n",
    ),
    (
        "a.vtt",
        "WEBVTT\n\nNOTE a\n\nid\n00:01.000 --> 00:02.000 line:0\n<v Al>hi\n\nNOTE b\nc\n",
        "WEBVTT\n\nNOTE a\n\nid\n00:01.000 --> 00:02.000 line:0\n<v Al>HI\n\nNOTE b\nc\n",
    ),
    (
        "a.json",
        '{ "a": {"b" : ["x {n}", 1.50, "y\\nz"]}, "@a": {"type": "t"} }',
        '{ "a": {"b" : ["X {n}", 1.50, "Y\\nZ"]}, "@a": {"type": "t"} }',
    ),
    (
        "a.json",
        '{"a": {"message": "hi", "description": "note"}}',
        '{"a": {"message": "HI", "description": "note"}}',
    ),
    (
        "a.json",
        '["got {n, plural, one {# file} other {# files}} now"]',
        '["GOT {n, plural, one {# FILE} other {# FILES}} NOW"]',
    ),
]


@pytest.mark.parametrize(("name", "text", "expected"), CASES)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_prose_changes(tmp_path, name, text, expected, mark, newline):
    expected = {None: text.upper(), "=": text}.get(expected, expected)
    text, expected = (mark + each.replace("\n", newline) for each in (text, expected))
    assert rewrite_text(tmp_path, name, text) == expected
    assert rewrite_text(tmp_path, name, text, unchanged) == text


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_come_out_as_utf_8(tmp_path, encoding):
    (tmp_path / "a.md").write_bytes("The café’s “best” crème brûlée\n".encode(encoding))
    assert rewrite(tmp_path / "a.md").decode() == "THE CAFÉ’S “BEST” CRÈME BRÛLÉE\n"


@pytest.mark.parametrize(
    ("name", "text", "target", "expected"),
    [
        ("a.md", "| a |\n|--|\n", "*<b>|[x]", "| \\*\\<b>\\|\\[x\\] |\n|--|\n"),
        ("a.md", "a", "1. 甲", "1\\. 甲"),
        ("a.html", '<p title="a">a', '<b>&"', '<p title="&lt;b&gt;&amp;&quot;">&lt;b&gt;&amp;"'),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000\na",
            "<&",
            "WEBVTT\n\n00:01.000 --> 00:02.000\n&lt;&amp;",
        ),
        ("a.json", '["a"]', '"\\', '["\\"\\\\"]'),
    ],
)
def test_a_target_stays_text(tmp_path, name, text, target, expected):
    assert rewrite_text(tmp_path, name, text, as_term(target)) == expected


@pytest.mark.parametrize(
    ("head", "expected"),
    [("", '<meta charset="utf-8"/>'), ("<meta charset=iso-8859-1>", "<meta charset=utf-8>")],
)
def test_a_page_declares_its_new_language_and_encoding(tmp_path, head, expected):
    page = rewrite_text(tmp_path, "a.html", f"<html lang=en><head>{head}<title>a</title></head>")
    assert page == f'<html lang="zh-CN"><head>{expected}<title>A</title></head>'


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{\n"a": "b",\n}', "line [23]: not valid JSON"),
        ("a.json", "[" * 100_000, "line 1: nested more than 256 deep"),
        ("a.html", "<div>\n" * 100_000, "line 257: nested more than 256 deep"),
        ("a.md", "\n" + ">" * 500 + " a", "line 2: nested more than 100 deep"),
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n00:00:03 -> 4\nb",
            "line 6: expected a time",
        ),
        ("a.srt", "Just text.", "line 1: expected a time"),
        ("a.vtt", "00:01.000 --> 00:02.000\na", "line 1: .* must start with WEBVTT"),
        ("a.pdf", "%PDF", "save it as"),
    ],
    ids=lambda value: value[:12],
)
def test_a_malformed_file_is_refused_with_its_line(tmp_path, name, text, message):
    with pytest.raises(XindaError, match=f"{name}.*{message}"):
        rewrite_text(tmp_path, name, text)


def test_a_button_is_part_of_a_sentence_and_a_row_of_links_is_none(tmp_path):
    (tmp_path / "a.html").write_text("<p>Click <button>Go</button> now<p><a>Home</a> <a>Help</a>")
    texts = [text.strip() for text in texts_of(tmp_path / "a.html")]
    assert texts == ["Click <button>Go</button> now", "<a>Home</a>", "<a>Help</a>"]


def test_real_subtitles_come_back_byte_for_byte(data):
    paths = [*data.glob("formats/srt/*.srt"), *data.glob("formats/vtt/*.vtt")]
    assert len(paths) == 8
    for path in paths:
        assert rewrite(path, unchanged) == path.read_bytes() != rewrite(path, shouted)


def skeleton(markdown):
    """The blocks in order, and within each paragraph its code, links and breaks."""

    def inline(tokens):
        for token in tokens or ():
            if token.type in (
                "code_inline",
                "link_open",
                "image",
                "hardbreak",
            ):
                yield (
                    token.type,
                    token.content * (token.type == "code_inline"),
                    token.attrs.get("href") or token.attrs.get("src") or "",
                )
            yield from inline(token.children)

    return [
        (
            token.type,
            token.tag,
            token.content * (token.tag == "code"),
            sorted(inline(token.children)),
        )
        for token in MarkdownIt().parse(markdown)
    ]


def test_the_commonmark_examples_keep_their_structure(translator, data, tmp_path):
    examples = json.loads((data / "formats/commonmark/commonmark.json").read_text("utf-8"))
    source, output, broken = tmp_path / "a.md", tmp_path / "b.md", {}
    for example in examples:
        source.write_bytes(example["markdown"].encode())
        assert rewrite(source, unchanged) == source.read_bytes()
        translate_file(translator, source, output)
        if skeleton(translated := output.read_bytes().decode()) != skeleton(example["markdown"]):
            broken[example["markdown"]] = translated
    assert (len(examples), broken) == (652, {})


@pytest.mark.parametrize(
    ("name", "text", "segments"),
    [
        ("a.html", "<p><span>Read <a>the guide</a> first.</span></p>", 1),
        ("a.html", "<label>I accept the <a>terms</a> of use</label>", 1),
        ("a.html", "<span><a>Home</a> | <a>About</a></span>", 2),
        ("a.html", "<p>Type <code>{{</code></p><p>Then go.</p><script>f({a:{b:1}})</script>", 2),
        ("a.md", "You can\nimport the user's data\nfrom a file.\n", 1),
        ("a.md", '```js\nimport a from "a"\n```\nThen go.\n', 1),
        ("a.md", 'import A, {b} from "a"\nimport "c"\n\nThen go.\n', 1),
    ],
)
def test_prose_is_found_whole_among_code(tmp_path, name, text, segments):
    (tmp_path / name).write_text(text)
    found = [segment.text for segment in read_segments(tmp_path / name, None)]
    assert len(found) == segments
    assert "from a file" in found[0] or "from a file" not in text


def test_a_null_character_in_markdown_is_refused(tmp_path):
    (tmp_path / "a.md").write_text(f"{'Some text. ' * 50}\n\n<div>\0\n")
    with pytest.raises(XindaError, match="line 3: it holds a null"):
        list(read_segments(tmp_path / "a.md", "utf-8"))


def test_a_line_that_the_parser_saw_changed_does_not_hide_its_html_block(tmp_path):
    (tmp_path / "a.md").write_text('<div>\n<p>Open the page.</p>\n<p>Go.</p>\n=== "Tab"\n')
    found = [segment.text.strip() for segment in read_segments(tmp_path / "a.md", None)]
    assert found == ["Open the page.", "Go."]
