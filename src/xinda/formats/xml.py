"""XML and ZIP archives, read within limits and without reaching outside the file."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lxml import etree

from xinda.errors import XindaError
from xinda.formats.documents import MAX_DEPTH
from xinda.formats.files import MAX_FILE_BYTES, reading, too_large

MAX_XML_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 512 * 2**20
LANG = "{http://www.w3.org/XML/1998/namespace}lang"
SPACE = "{http://www.w3.org/XML/1998/namespace}space"

Element = etree._Element

_NOT_XML = re.compile("[\0-\b\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_xml(path: Path, root_names: tuple[str, ...]) -> Element:
    with reading(path, MAX_XML_BYTES):
        root = parse_xml(path.read_bytes(), str(path))
    if name_of(root) not in root_names:
        raise XindaError(
            f"{path}, line {root.sourceline}: expected <{root_names[0]}>, not <{name_of(root)}>"
        )
    return root


def parse_xml(data: bytes, name: str) -> Element:
    # libxml2 itself refuses nesting past 256, and entities that expand without bound.
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, strip_cdata=False)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = re.split(r",? (?:line \d+, column|use XML_PARSE|see xmlCtxt)", error.msg)[0]
        if "depth" in cause.lower():
            cause = f"nested more than {MAX_DEPTH} deep"
        raise XindaError(
            f"{name}, line {error.lineno or 1}: not valid XML: {cause.strip()}"
        ) from error


def serialize(root: Element) -> bytes:
    tree = root.getroottree()
    standalone = ' standalone="yes"' if tree.docinfo.standalone else ""
    declaration = f'<?xml version="1.0" encoding="UTF-8"{standalone}?>\n'
    return f"{declaration}{etree.tostring(tree, encoding='unicode')}\n".encode()


def name_of(element: Element) -> str:
    """The name without its namespace. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def text_in(element: Element) -> str:
    return "".join(element.itertext(etree.Element))


def append_text(parent: Element, text: str) -> None:
    text = _NOT_XML.sub("", text)
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text


@contextmanager
def open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """`zipfile` reads no more than a member's stated size, so that size can be trusted."""
    try:
        with reading(path, MAX_FILE_BYTES), zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise too_large(f"{path}, unpacked,", MAX_UNPACKED_BYTES)
            yield archive
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise XindaError(
            f"{path} is damaged, has a password or is not really {path.suffix}; save it again"
        ) from error
