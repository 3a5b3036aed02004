"""The slot guarantee, for random glossaries and sentences, whatever the network makes of them."""

import re
from xml.etree import ElementTree

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from xinda import Translator
from xinda.engine import folder
from xinda.engine.folder import ModelFolder, write_model
from xinda.engine.search import SearchOptions
from xinda.training.export import export_network
from xinda.training.networks.base import Sizes
from xinda.training.networks.transformer import TransformerShape

from conftest import STORED_MODEL
from toy import TINY

TERMS = "ledger gateway valve cluster socket kernel".split()
WORDS = "open the old file and then we check it".split()
# No vocabulary has these characters, so each one in a translation came from a slot.
TARGETS = st.lists(
    st.characters(min_codepoint=0x20000, max_codepoint=0x20100),
    min_size=len(TERMS),
    max_size=len(TERMS),
    unique=True,
)
ATOMS = st.sampled_from(
    [*TERMS, *WORDS, *WORDS, "%s", "%d", "{name}", "`a b`", "✅", "<img/>", "done. Next", "so,"]
)
PHRASES = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=7).map(" ".join),
        st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["b", "i", "a"]), inner),
        st.builds("{} file<br/>open {}".format, inner, inner),
    ),
    max_leaves=45,
)


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    stored, path = ModelFolder(STORED_MODEL), tmp_path_factory.mktemp("untrained")
    torch.manual_seed(0)
    network = TransformerShape(**TINY).build(Sizes.of(stored.vocabulary))
    for part in network.parameters():
        torch.nn.init.normal_(part, std=0.5)
    files = {name: stored.read(name) for name in folder.FILES}
    write_model(path, stored.manifest, files | export_network(network, "float32", []))
    return Translator(path, threads=1)


def outline(text, kept):
    """Each element's path, with the kept texts directly inside it and whether it has content."""

    def walk(element, path):
        own = (element.text or "") + "".join(child.tail or "" for child in element)
        has_content = bool(re.search(r"[^\W_]", "".join(element.itertext())))
        yield path, [own.count(part) for part in kept], has_content
        for child in element:
            yield from walk(child, f"{path}/{child.tag}")

    return sorted(walk(ElementTree.fromstring(f"<line>{text}</line>"), ""))


def assert_guarantee(translator, source, targets, beam):
    translator.options, before = SearchOptions(beam), translator.options
    try:
        result = translator.translate(source, glossary=dict(zip(TERMS, targets, strict=True)))
    finally:
        translator.options = before
    lones = ["%s", "%d", "{name}", "`a b`", "✅"]
    wanted, found = outline(source, TERMS + lones), outline(result.text, targets + lones)
    assert [row[:2] for row in found] == [row[:2] for row in wanted]
    assert sum(row[2] for row in found) >= sum(row[2] for row in wanted)
    assert re.findall("%[sd]", result.text) == re.findall("%[sd]", source)
    stretches = re.sub("</?[bia]>|<img/>", "", result.text).split("<br/>")
    assert len(stretches) == 1 or all(re.search(r"[^\W_]", stretch) for stretch in stretches)
    assert all(term.placed for term in result.terms)
    assert not {"term", "placeholder", "tag"} & {problem.kind for problem in result.problems}


@settings(max_examples=120)
@given(PHRASES, TARGETS, st.sampled_from([1, 2, 4]))
def test_an_untrained_network_keeps_the_guarantee(untrained, source, targets, beam):
    assert_guarantee(untrained, source, targets, beam)


@settings(max_examples=60)
@given(PHRASES, TARGETS, st.sampled_from([1, 4]))
def test_the_bundled_model_keeps_the_guarantee(translator, source, targets, beam):
    assert_guarantee(translator, source, targets, beam)


@pytest.mark.parametrize("piece", ["the valve ", "%s and ", "<b>old file</b> ", "<i>open "])
def test_a_sentence_may_have_more_slots_than_there_are_markers(untrained, piece):
    source = piece * 40 + "</i>" * 40 * piece.startswith("<i>")
    assert_guarantee(untrained, source, [chr(0x20000 + n) for n in range(len(TERMS))], 2)


def test_without_enforcement_an_untrained_network_fails_the_checks(untrained, monkeypatch):
    monkeypatch.setattr(untrained, "options", SearchOptions(1, enforce=False))
    sources = [f"{word} the valve and the ledger of the socket" for word in WORDS]
    results = untrained.translate(sources, glossary={term: f"𠀀{term}" for term in TERMS})
    assert any(problem.kind == "term" for result in results for problem in result.problems)


@settings(max_examples=150)
@given(
    st.text(st.sampled_from([*"<>/b*_`[]()%s{}$\\&;|#.! \t\"'aA1中\U000f0000\ud800"]), max_size=40)
)
def test_any_text_is_translated_without_an_error(untrained, text):
    result = untrained.translate(text, glossary={"a": "甲"})
    assert result.source == text and "\n" not in result.text
    assert not any(problem.kind == "term" for problem in result.problems)
