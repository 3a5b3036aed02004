"""PO, XLIFF and TMX."""

import gettext
import shutil
import subprocess

import pytest
from lxml import etree

from xinda import XindaError, translate_file
from xinda.formats.pairs import read_units

from rewriting import as_term, rewrite, rewrite_text, shouted, texts_of, unchanged

HEADER = """msgid ""
msgstr ""
"Language: zh_CN\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=1; plural=0;\\n"

"""


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (
            '#: a.c:1\nmsgctxt "menu"\nmsgid "a \\"b\\""\nmsgstr ""\n',
            '#: a.c:1\n#, fuzzy\nmsgctxt "menu"\nmsgid "a \\"b\\""\nmsgstr "A \\"B\\""\n',
        ),
        (
            '#, c-format\nmsgid "%d a"\nmsgid_plural "%d as"\nmsgstr[0] ""\nmsgstr[1] ""\n',
            '#, fuzzy, c-format\nmsgid "%d a"\nmsgid_plural "%d as"\nmsgstr[0] "%d AS"\n',
        ),
        (
            'msgid ""\n"a\\n"\n"b\\n"\nmsgstr ""\n',
            '#, fuzzy\nmsgid ""\n"a\\n"\n"b\\n"\nmsgstr ""\n"A\\n"\n"B\\n"\n',
        ),
        (
            'msgid "Save &as..."\nmsgstr ""\n',
            '#, fuzzy\nmsgid "Save &as..."\nmsgstr "SAVE AS(&A)..."\n',
        ),
        ('msgid "_Open a_b"\nmsgstr ""\n', '#, fuzzy\nmsgid "_Open a_b"\nmsgstr "OPEN a_b(_O)"\n'),
        ('#| msgid "b"\nmsgid "a"\nmsgstr ""\n', '#, fuzzy\n#| msgid "b"\nmsgid "a"\nmsgstr "A"\n'),
        (
            'msgid "_OK"\nmsgstr ""\n\nmsgid "Zoom i_n"\nmsgstr ""\n',
            '#, fuzzy\nmsgid "_OK"\nmsgstr "_OK"\n\n'
            '#, fuzzy\nmsgid "Zoom i_n"\nmsgstr "ZOOM IN(_N)"\n',
        ),
        ('msgid "translator-credits"\nmsgstr ""\n', None),
        ('msgid "R&D team"\nmsgstr ""\n', '#, fuzzy\nmsgid "R&D team"\nmsgstr "R&D TEAM"\n'),
        ('msgid "a"\nmsgstr  "甲"\n\n#, fuzzy\n#~ msgid "b"\n#~ msgstr ""\n', None),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_po_changes_only_in_empty_translations_and_flags(tmp_path, entry, expected, newline):
    text, expected = ((HEADER + each).replace("\n", newline) for each in (entry, expected or entry))
    assert rewrite_text(tmp_path, "a.po", text) == expected


@pytest.mark.parametrize("escaped", [r"\303\251", r"\xc3\xa9", r"\351"])
def test_numbered_escapes_are_the_bytes_of_a_letter(tmp_path, escaped):
    text = HEADER + f'msgid "a caf{escaped}"\nmsgstr ""\n'
    assert rewrite_text(tmp_path, "a.po", text).endswith('msgstr "A CAFÉ"\n')


def test_a_percent_sign_in_a_target_is_no_placeholder(tmp_path):
    text = HEADER + '#, c-format\nmsgid "all"\nmsgstr ""\n'
    assert rewrite_text(tmp_path, "a.po", text, as_term("100%")).endswith('msgstr "100%%"\n')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('msgid "a"\nmsgstr "b\n', "line 2: expected msgid_plural or msgstr"),
        ('msgid "a"\nmsgstr ""\n\nmsgid "b"\n', "line 4: this entry has no msgstr"),
        (HEADER.replace("zh_CN", "de"), "is a translation into de"),
    ],
)
def test_a_bad_po_file_is_refused(tmp_path, text, message):
    with pytest.raises(XindaError, match=message):
        rewrite_text(tmp_path, "a.po", text)


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext's msgfmt")
@pytest.mark.parametrize("name", ["wtforms.pot", "zh-wtforms.po", "zh_CN-humanize.po"])
def test_translated_po_files_compile(translator, data, tmp_path, name):
    source, output = data / "formats/po" / name, tmp_path / "zh.po"
    translate_file(translator, source, output)
    subprocess.run(["msgfmt", "-c", "--use-fuzzy", "-o", tmp_path / "zh.mo", output], check=True)
    catalogue = gettext.GNUTranslations((tmp_path / "zh.mo").open("rb"))
    assert catalogue.info()["plural-forms"].startswith("nplurals=")
    assert [unit[1:] for unit in read_units(output)] == [unit[1:] for unit in read_units(source)]
    assert texts_of(source) and not texts_of(output)


XLIFF_1 = """<?xml version="1.0" encoding="UTF-8"?>
<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
  <file original="a" source-language="en" datatype="plaintext"{language}><body>
    <trans-unit id="1">
      <source>a <g id="1">b <x id="2"/></g> &amp; <bpt id="3">&lt;b&gt;</bpt>c<ept id="3">&lt;/b&gt;</ept></source>{target}
      <note>keep</note>
    </trans-unit>
    <trans-unit id="2"><source>d</source><target state="final">丁</target></trans-unit>
    <group translate="no"><trans-unit id="3"><source>e</source></trans-unit></group>
  </body></file>
</xliff>
"""  # noqa: E501
XLIFF_2 = """<?xml version="1.0" encoding="UTF-8"?>
<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"{language}>
  <file id="f"><unit id="1"><segment{state}><source>a <pc id="1">b</pc><ph id="2"/></source>{target}</segment></unit></file>
</xliff>
"""  # noqa: E501


def test_xliff_1_gets_targets_marked_for_review(tmp_path):
    target = (
        '\n      <target state="needs-review-translation" state-qualifier="mt-suggestion">'
        'A <g id="1">B <x id="2"/></g> &amp; <bpt id="3">&lt;b&gt;</bpt>C'
        '<ept id="3">&lt;/b&gt;</ept></target>'
    )
    written = rewrite_text(tmp_path, "a.xlf", XLIFF_1.format(language="", target=""))
    assert written == XLIFF_1.format(language=' target-language="zh-CN"', target=target)


def test_xliff_2_gets_targets_marked_for_review(tmp_path):
    written = rewrite_text(tmp_path, "a.xlf", XLIFF_2.format(language="", state="", target=""))
    assert written == XLIFF_2.format(
        language=' trgLang="zh-CN"',
        state=' state="translated" subState="xinda:needs-review"',
        target='<target>A <pc id="1">B</pc><ph id="2"/></target>',
    )


def test_an_angular_plural_keeps_its_syntax(tmp_path):
    source = '{N, plural, =1 {one <x id="A"/>} other {<x id="B"/> days}}'
    unit = f"<trans-unit><source>{source}</source></trans-unit>"
    text = f'<xliff version="1.2"><file>{unit}</file></xliff>'
    expected = '>{N, plural, =1 {ONE <x id="A"/>} other {<x id="B"/> DAYS}}</target>'
    assert expected in rewrite_text(tmp_path, "a.xlf", text)


def test_real_xliff_files_keep_every_inline_element(translator, data, tmp_path):
    def inline(element):
        return sorted((each.tag, each.items()) for each in element.iterdescendants())

    for path in sorted(data.glob("formats/xliff/v*.xl*")):
        tree = etree.parse(path)
        for element in list(tree.iter()):
            if (
                etree.QName(element).localname == "target"
                if isinstance(element.tag, str)
                else False
            ):
                element.getparent().remove(element)
            elif element.attrib.pop("trgLang", None) or element.attrib.pop("target-language", None):
                with pytest.raises(XindaError, match="is a translation into"):
                    rewrite(path, unchanged)
        tree.write(tmp_path / "a.xlf")
        assert translate_file(translator, tmp_path / "a.xlf", tmp_path / "b.xlf")
        for target in etree.parse(tmp_path / "b.xlf").iter("{*}target"):
            assert inline(target) == inline(target.getprevious())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<xliff>\n<a></xliff>", "line 2: not valid XML"),
        ("<a>" * 300, "nested more than 256"),
        ("<a/>", "expected <xliff>"),
    ],
    ids=["unclosed", "deep", "other"],
)
def test_bad_xml_is_refused(tmp_path, text, message):
    with pytest.raises(XindaError, match=message):
        rewrite_text(tmp_path, "a.xlf", text, shouted)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_tmx_gives_the_wanted_kind_of_chinese(tmp_path, encoding):
    (tmp_path / "a.tmx").write_text(
        f"""<?xml version="1.0" encoding="{encoding}"?><tmx><body><tu>
        <tuv xml:lang="zh-TW"><seg>軟體</seg></tuv><tuv xml:lang="ZH-CN"><seg>软件</seg></tuv>
        <tuv xml:lang="EN-US"><seg><bpt i="1">&lt;b></bpt>Software</seg></tuv></tu></body></tmx>""",
        encoding,
    )
    assert list(read_units(tmp_path / "a.tmx")) == [(1, "<b>Software", "软件", "")]
    assert next(read_units(tmp_path / "a.tmx", script="zh-TW")).target == "軟體"
