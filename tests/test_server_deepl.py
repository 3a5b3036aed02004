"""DeepL's own client, and the calls of tools that speak its protocol, against a real server."""

import io
import time
from xml.etree import ElementTree

import deepl
import docx
import pytest
from deepl import TranslationCustomizations as Customizations
from deepl.api_data import MultilingualGlossaryDictionaryEntries as Dictionary

from xinda.formats.documents import SourceText
from xinda.formats.tagged_text import TagRules, read_tagged_text

WITH_GLOSSARY = {"source_lang": "EN", "target_lang": "ZH"}


@pytest.fixture
def client(server):
    return deepl.DeepLClient("any", server_url=server.url, send_platform_info=False)


def test_texts_are_translated_as_the_library_does(client, translator):
    texts = ["Open the ledger.", " ", "First line.\nSecond line."]
    results = client.translate_text(texts, target_lang="ZH", formality="prefer_more", context="x")
    expected = translator.translate(texts, glossary={"ledger": "鑫账"})
    assert [each.text for each in results] == [each.text for each in expected]
    assert (results[0].detected_source_lang, results[0].billed_characters) == ("EN", 16)
    assert "這" in client.translate_text("This is a book.", target_lang="ZH-HANT").text


def test_languages_and_usage(client, server):
    assert [each.code for each in client.get_source_languages()] == ["EN"]
    assert {"ZH", "ZH-HANS", "ZH-HANT"} <= {each.code for each in client.get_target_languages()}
    for pair in client.get_glossary_languages():
        made = client.create_glossary("any", pair.source_lang, pair.target_lang, {"a b": "甲"})
        client.delete_glossary(made)
    pairs = server.get("/v2/glossary-language-pairs").json()["supported_languages"]
    assert pairs == [{"source_lang": "en", "target_lang": "zh"}]
    before = client.get_usage()
    client.translate_text("Hello.", target_lang="ZH")
    assert client.get_usage().character.count == before.character.count + 6
    assert not before.character.limit_reached


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target_lang": "DE"}, "target language 'DE' is not supported"),
        ({"source_lang": "FR"}, "source language 'FR' is not supported"),
        ({"formality": "more"}, "'formality' is not supported"),
        ({"tag_handling": "rtf"}, "tag_handling"),
        ({"style_profile": "x"}, "'style_profile_id' is not supported"),
        ({"extra_body_parameters": {"custom_instructions": ["Be brief"]}}, "is not supported"),
        ({"customizations": Customizations(style_rule="x")}, "'style_rule_id' is not supported"),
        ({"customizations": Customizations(glossary_ids=["absent"])}, "glossary not found"),
    ],
)
def test_what_cannot_be_honoured_is_refused(client, options, message):
    with pytest.raises(deepl.DeepLException, match=message) as caught:
        client.translate_text("Hello.", **{"target_lang": "ZH"} | options)
    assert caught.value.http_status_code in (400, 404)


def test_xml_keeps_its_tags_entities_and_ignored_content(client):
    text = (
        '<doc><title>Old files</title><p>Open the <g id="1">ledger</g> for Q&amp;A and type '
        "<keep>this <keep>very</keep> text</keep>.\nIs 1 &lt; 2?<x/></p></doc>"
    )
    result = client.translate_text(text, target_lang="ZH", tag_handling="xml", ignore_tags="keep")
    root = ElementTree.fromstring(result.text)
    assert "文件" in root.findtext("title") and "鑫账" in root.findtext("p/g")
    assert "<keep>this <keep>very</keep> text</keep>" in result.text
    assert "&lt;" in result.text and "\n" in result.text and "<x/>" in result.text


def test_html_keeps_code_and_translates_attributes(client):
    text = '<p>Run <code>open the file</code> on the <a href="/x" title="Old files">ledger</a>.</p>'
    result = client.translate_text(text, target_lang="ZH", tag_handling="html").text
    link = ElementTree.fromstring(result).find("a")
    assert "<code>open the file</code>" in result
    assert "鑫账" in link.text and "文件" in link.get("title")


def test_lines_are_joined_on_request(client):
    joined = client.translate_text(
        "Open the\nfile.", target_lang="ZH", split_sentences="nonewlines"
    )
    assert joined.text == client.translate_text("Open the file.", target_lang="ZH").text


def test_lines_are_not_joined_in_code_nor_sentences_cut_at_inline_tags(client):
    def translate(text, markup="xml"):
        options = {"tag_handling": markup, "ignore_tags": "pre", "split_sentences": "nonewlines"}
        return client.translate_text(text, target_lang="ZH", **options).text

    assert all(
        "<pre>cd a\nrm b</pre>" in translate("Run\n<pre>cd a\nrm b</pre>", each)
        for each in ("xml", "html")
    )
    runs = '<g id="1">Delete the </g><g id="2">selected</g><g id="3"> files</g><ph>user name</ph>'
    assert len(read_tagged_text(SourceText(runs, ""), TagRules()).segments) == 1
    assert "<ph>user name</ph>" in translate(runs)


def test_a_dictionary_for_another_script_replaces_nothing(client, server):
    made = client.create_multilingual_glossary(
        "x", [Dictionary("EN", "ZH", {"a b": "甲", "中": "乙"})]
    )
    other = {"source_lang": "en", "target_lang": "zh-Hant", "entries": "c\t丙"}
    answer = server.request("PUT", f"/v3/glossaries/{made.glossary_id}/dictionaries", json=other)
    assert "make another glossary" in answer.json()["message"]
    assert client.get_glossary_entries(made.glossary_id) == {"a b": "甲", "中": "乙"}


def test_version_2_glossaries(client):
    entries = {"token": "词元（甲）", "C#": "C#"}
    glossary = client.create_glossary("名 <b>", "EN", "ZH", entries)
    assert (glossary.name, glossary.entry_count, glossary.ready) == ("名 <b>", 2, True)
    assert client.get_glossary(glossary.glossary_id).creation_time == glossary.creation_time
    assert glossary.glossary_id in [each.glossary_id for each in client.list_glossaries()]
    assert client.get_glossary_entries(glossary) == entries
    result = client.translate_text(
        "Add the token to the ledger.",
        target_lang="ZH-HANT",
        customizations=Customizations(glossary_ids=[glossary]),
    )
    assert "词元（甲）" in result.text and "鑫账" in result.text
    client.delete_glossary(glossary)
    with pytest.raises(deepl.NotFoundException):
        client.get_glossary(glossary.glossary_id)
    from_csv = client.create_glossary_from_csv("csv", "EN", "ZH", '"a, b",甲,en,zh\r\nc,D,en,de\n')
    assert client.get_glossary_entries(from_csv) == {"a, b": "甲"}
    with pytest.raises(deepl.DeepLException, match="entry 2"):
        client.create_glossary_from_csv("csv", "EN", "ZH", "a,甲\nport,端口,noun,network")


def test_version_3_glossaries(client):
    def translate():
        with pytest.deprecated_call():
            text = "Add the token to the ledger."
            return client.translate_text(text, glossary=id, **WITH_GLOSSARY).text

    def entries():
        return client.get_multilingual_glossary_dictionary_entries(id, "EN", "ZH").entries

    made = client.create_multilingual_glossary("v3", [Dictionary("EN", "ZH", {"token": "词元"})])
    id = made.glossary_id
    assert "词元" in translate()
    assert client.update_multilingual_glossary_name(id, "new").name == "new"
    client.update_multilingual_glossary_dictionary(id, Dictionary("EN", "ZH", {"ledger": "总簿"}))
    assert entries() == {"token": "词元", "ledger": "总簿"} and "总簿" in translate()
    replaced = client.replace_multilingual_glossary_dictionary(
        id, Dictionary("EN", "ZH", {"token": "符节"})
    )
    assert replaced.entry_count == 1 and "符节" in translate() and "鑫账" in translate()
    assert "new" in [each.name for each in client.list_multilingual_glossaries()]
    client.delete_multilingual_glossary_dictionary(id, source_lang="EN", target_lang="ZH")
    assert client.get_multilingual_glossary(id).dictionaries == []
    client.delete_multilingual_glossary(id)
    with pytest.raises(deepl.NotFoundException):
        entries()


@pytest.mark.parametrize("entries", ["", "a", "a\t甲\tb", "a\t", "a\t甲\na\t乙", "中\t甲", "a\t\0"])
def test_bad_entries_are_refused(server, entries):
    answer = server.post("/v2/glossaries", data={"name": "x", "entries": entries, **WITH_GLOSSARY})
    assert answer.status_code == 400 and "entr" in answer.json()["message"]


def finish(client, handle):
    while (status := client.translate_document_get_status(handle)).ok and not status.done:
        time.sleep(0.05)
    return status


def test_a_word_document_is_translated_with_a_glossary(client):
    document, saved, result = docx.Document(), io.BytesIO(), io.BytesIO()
    document.add_paragraph("Delete the token.")
    document.save(saved)
    glossary = client.create_glossary("document", "EN", "ZH", {"token": "词元"})
    handle = client.translate_document_upload(
        saved.getvalue(),
        filename="../报告.docx",
        glossary=glossary,
        formality="default",
        **WITH_GLOSSARY,
    )
    assert finish(client, handle).billed_characters == 17
    client.translate_document_download(handle, result)
    assert "词元" in docx.Document(result).paragraphs[0].text
    with pytest.raises(deepl.DeepLException, match="not found"):
        client.translate_document_get_status(deepl.DocumentHandle(handle.document_id, "wrong"))


def test_a_bad_document_is_named_as_its_sender_knows_it(client):
    handle = client.translate_document_upload(b"junk", filename="mine.docx", target_lang="ZH")
    assert finish(client, handle).error_message.startswith("mine.docx is damaged")
    with pytest.raises(deepl.DeepLException, match=r"cannot translate a\.pdf"):
        client.translate_document_upload(b"junk", filename="a.pdf", target_lang="ZH")


def test_weblates_calls(server):
    def translate(glossary):
        request = {
            "text": ['Delete <x id="7"></x> tokens from &quot;<x id="30"></x>&quot;.'],
            "source_lang": "EN",
            "target_lang": "ZH-HANS",
            "formality": "default",
            "tag_handling": "xml",
            "ignore_tags": ["x"],
            "glossary_id": glossary,
        }
        return server.post("/v2/translate", json=request).json()["translations"][0]["text"]

    for resource in ("translate_text", "glossary"):
        languages = server.get("/v3/languages", params={"resource": resource}).json()
        assert [each["lang"] for each in languages if each["usable_as_source"]] == ["en"]
        assert {"zh-Hans", "zh-Hant"} <= {
            each["lang"] for each in languages if each["usable_as_target"]
        }
    dictionary = {"source_lang": "en", "target_lang": "zh", "entries_format": "tsv"}
    new = {"name": "weblate:1:EN:ZH:aa", "dictionaries": [dictionary | {"entries": "token\t词元"}]}
    assert server.post("/v3/glossaries", json=new).status_code == 201
    listed = server.get("/v3/glossaries").json()["glossaries"]
    (id,) = [each["glossary_id"] for each in listed if each["name"] == new["name"]]
    assert all(part in translate(id) for part in ('<x id="7"></x>', '<x id="30"></x>', "词元"))
    path = f"/v3/glossaries/{id}"
    assert server.request(
        "PUT", f"{path}/dictionaries", json=dictionary | {"entries": "token\t符节"}
    ).ok
    renamed = server.request("PATCH", path, json={"name": "weblate:1:EN:ZH:bb"}).json()
    assert renamed["name"] == "weblate:1:EN:ZH:bb" and "符节" in translate(id)
    assert server.request("DELETE", path).status_code == 204


def test_older_tools_send_forms(server):
    form = {
        "text": ["The ledger", "", "A file"],
        "target_lang": "zh-cn",
        "source_lang": "en",
        "formality": "",
    }
    translations = server.post("/v2/translate", data=form).json()["translations"]
    assert [bool(each["text"]) for each in translations] == [True, False, True]
    assert server.post("/v2/languages", data={"type": "target"}).json()[0]["language"] == "ZH"
    assert server.get("/v2/languages?type=target").json()[0]["language"] == "ZH"
