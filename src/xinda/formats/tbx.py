"""TBX termbases, versions 2 and 3."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from lxml import etree

from xinda.formats.columns import Record
from xinda.formats.languages import is_chinese_code, is_english_code, lacks_pairs, most_fitting
from xinda.formats.xml import LANG, Element, name_of, read_xml, serialize, text_in
from xinda.text.scripts import Script

_STATUS = re.compile("administrativeStatus|usageStatus|normativeAuthorization")
_NAMESPACE = "urn:iso:std:iso:30042:ed-2"


def read_tbx(path: Path, script: Script) -> Iterator[Record]:
    """Every English term of a concept, with each of its Chinese ones."""
    codes: set[str] = set()
    has_pairs = False
    for concept in read_xml(path, ("tbx", "martif", "TBX")).iter("{*}termEntry", "{*}conceptEntry"):
        languages = [
            (part.get(LANG) or part.get("lang") or "", part)
            for part in concept.iter("{*}langSet", "{*}langSec")
        ]
        codes.update(code for code, _ in languages)
        chinese = [(code, part) for code, part in languages if is_chinese_code(code)]
        chinese = most_fitting(chinese, lambda language: language[0], script)
        english = (
            term
            for code, part in languages
            if is_english_code(code)
            for term in part.iter("{*}term")
        )
        for source in english:
            for target in (term for _, part in chinese for term in part.iter("{*}term")):
                notes = _notes(source) | {"status": ""} | _notes(target)
                # An empty term is one that nobody has translated yet.
                if text_in(source).strip() and (text_in(target).strip() or notes["status"]):
                    has_pairs = True
                    yield Record(target.sourceline or 0, text_in(source), text_in(target), **notes)
    if not has_pairs:
        raise lacks_pairs(path, codes)


def _notes(term: Element) -> dict[str, str]:
    notes = {}
    group = term.getparent()
    for note in () if group is None else group.iter(etree.Element):
        kind, text = note.get("type") or name_of(note), text_in(note).strip()
        if _STATUS.fullmatch(kind):
            notes["status"] = text
        elif kind == "note":
            field, _, value = text.partition(": ")
            notes |= {field: value} if field in ("case_sensitive", "exceptions") else {}
    return notes


def format_tbx(records: Iterable[Record]) -> bytes:
    """TBX-Basic 3. It has no field for case or exceptions, so those go into notes."""
    root = etree.Element(
        f"{{{_NAMESPACE}}}tbx",
        {"type": "TBX-Basic", "style": "dca", LANG: "en"},
        {None: _NAMESPACE},
    )

    def add(parent: Element, path: str, text: str | None = None, **attributes: str) -> Element:
        for name in path.split("/"):
            parent = etree.SubElement(parent, f"{{{_NAMESPACE}}}{name}")
        parent.text = text
        parent.attrib.update(
            {key.replace("lang", LANG): value for key, value in attributes.items()}
        )
        return parent

    add(root, "tbxHeader/fileDesc/sourceDesc/p", "Xinda")
    body = add(root, "text/body")
    for number, (source, group) in enumerate(groupby(records, key=lambda record: record.source), 1):
        rows, concept = list(group), add(body, "conceptEntry", id=f"c{number}")
        english = add(add(concept, "langSec", lang="en"), "termSec")
        add(english, "term", source)
        for field in ("case_sensitive", "exceptions"):
            if value := getattr(rows[0], field):
                add(english, "note", f"{field}: {value}")
        chinese = add(concept, "langSec", lang="zh")
        for rank, row in enumerate(rows):
            add(section := add(chinese, "termSec"), "term", row.target)
            status = "deprecated" if row.status else "admitted" if rank else "preferred"
            add(section, "termNote", f"{status}Term-admn-sts", type="administrativeStatus")
    etree.indent(root)
    return serialize(root)
