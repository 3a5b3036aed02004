"""Word documents, read back with python-docx."""

import io
import re
import zipfile
from collections import Counter

import docx
import pytest
from docx.oxml import parse_xml
from lxml import etree

from xinda import XindaError, translate_file

from rewriting import as_term, rewrite, texts_of, unchanged

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def make(tmp_path, content):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {W}>{content}</w:p>"))
    document.save(tmp_path / "a.docx")
    return tmp_path / "a.docx"


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(code, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{run(result)}{end}"


def first_paragraph(data):
    return docx.Document(io.BytesIO(data)).paragraphs[0]


def test_a_sentence_over_three_runs_is_translated_as_one(translator, tmp_path):
    spelling = '<w:proofErr w:type="spellStart"/>'
    path = make(
        tmp_path, run("Delete the o") + spelling + run("ld fi", "<w:noProof/>") + run("le.")
    )
    assert texts_of(path) == ["Delete the old file."]
    translate_file(translator, path, tmp_path / "b.docx")
    (paragraph,) = docx.Document(tmp_path / "b.docx").paragraphs
    assert paragraph.text == translator.translate("Delete the old file.").text


def test_formats_follow_their_words(tmp_path):
    code = '<w:rFonts w:ascii="Consolas"/>'
    path = make(tmp_path, run("Please run the ") + run("new ", "<w:b/>") + run("make all", code))
    assert texts_of(path) == ["Please run the <b>new</b> `make all`"]
    runs = [(each.text, bool(each.bold)) for each in first_paragraph(rewrite(path)).runs]
    assert runs == [("PLEASE RUN THE ", False), ("NEW", True), (" ", False), ("make all", False)]


def test_a_word_is_whole_whatever_its_first_letter_looks_like(tmp_path):
    assert texts_of(make(tmp_path, run("T", '<w:sz w:val="60"/>') + run("he end"))) == ["The end"]


def test_links_fields_and_bookmarks_survive(tmp_path):
    content = (
        f'{run("see ")}<w:bookmarkStart w:id="1" w:name="x"/><w:hyperlink w:anchor="x">'
        f"{run('this')}"
        f'</w:hyperlink><w:bookmarkEnd w:id="1"/>{run(" in ")}{field("REF y", "Table one")}'
        f"{run(' or ')}{field('HYPERLINK z', 'that')}"
    )
    path = make(tmp_path, content)
    assert texts_of(path) == ["see <a>this</a> in <field/> or <a>that</a>"]
    paragraph = first_paragraph(rewrite(path))
    assert paragraph.text == "SEE THIS IN Table one OR THAT"
    assert [link.text for link in paragraph.hyperlinks] == ["THIS"]
    assert structure(rewrite(path)) == structure(path.read_bytes())


def test_a_cited_bookmark_stays_narrow_and_an_index_entry_parts_no_term(tmp_path):
    caption = f'<w:bookmarkStart w:id="1" w:name="_Ref1"/>{run("Figure")}<w:bookmarkEnd w:id="1"/>'
    path = make(tmp_path, caption + run(": a load ") + field("XE load", "") + run("balancer"))
    assert texts_of(path) == ["<span>Figure</span>: a load balancer<field/>"]
    assert structure(rewrite(path)) == structure(path.read_bytes())


def test_tables_headers_and_footers_are_translated(tmp_path):
    document = docx.Document()
    document.add_table(1, 1).cell(0, 0).text = "cell"
    document.sections[0].header.paragraphs[0].text = "top"
    document.sections[0].footer.paragraphs[0].text = "bottom"
    document.save(tmp_path / "a.docx")
    written = docx.Document(io.BytesIO(rewrite(tmp_path / "a.docx", as_term("<甲&>"))))
    parts = written.tables[0].cell(0, 0), written.sections[0].header, written.sections[0].footer
    assert [part.paragraphs[0].text for part in parts] == ["<甲&>"] * 3


def structure(data):
    """How many of each element each part has, but for runs and their formats."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {
        name: Counter(
            element.tag
            for element in etree.fromstring(archive.read(name)).xpath(
                "//*[not(ancestor-or-self::*[local-name()='rPr'])]"
            )
            if etree.QName(element).localname not in ("r", "t", "proofErr")
        )
        if name.endswith(".xml")
        else archive.read(name)
        for name in archive.namelist()
    }


def test_real_documents_keep_their_structure(translator, data, tmp_path):
    paths = sorted(data.glob("formats/docx/*.docx"))
    assert len(paths) == 8
    for path in paths:
        results = translate_file(translator, path, tmp_path / "b.docx")
        wanted = structure(path.read_bytes())
        assert (
            structure((tmp_path / "b.docx").read_bytes())
            == wanted
            == structure(rewrite(path, unchanged))
        )
        written, texts = texts_of(tmp_path / "b.docx"), [result.text for result in results]
        assert re.sub("<.*?>", "", "".join(written)) == re.sub("<.*?>", "", "".join(texts))


def test_a_file_that_is_no_document_is_refused(tmp_path):
    (tmp_path / "a.docx").write_text("text")
    with pytest.raises(XindaError, match=r"a\.docx is damaged"):
        texts_of(tmp_path / "a.docx")
