"""Word documents: the body, tables, text boxes, headers, footers, notes and comments."""

import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from xinda.errors import XindaError
from xinda.formats.docx_paragraph import Paragraph
from xinda.formats.languages import CODES
from xinda.formats.xml import open_archive, parse_xml, serialize
from xinda.text.scripts import Script
from xinda.text.segments import Pieces

_CONTENT_TYPES = "[Content_Types].xml"
_PROSE_PART = re.compile(
    r"wordprocessingml\.(?:(?:document|template)\.main|header|footer|footnotes|endnotes|comments)\+xml"
)


class WordDocument:
    def __init__(self, path: Path) -> None:
        with open_archive(path) as archive:
            self._members = [(member, archive.read(member)) for member in archive.infolist()]
        files = {member.filename: data for member, data in self._members}
        types = parse_xml(files.get(_CONTENT_TYPES, b"<Types/>"), f"{path}, {_CONTENT_TYPES}")
        names = [
            entry.get("PartName", "").lstrip("/")
            for entry in types.iter("{*}Override")
            if _PROSE_PART.search(entry.get("ContentType", ""))
        ]
        # The body comes first, whatever a writer lists first, or does not list at all.
        names = sorted(
            {*names, "word/document.xml"} & files.keys(),
            key=lambda name: ("document" not in name, name),
        )
        if not names:
            raise XindaError(f"{path} is not a Word document; save it from Word as .docx")
        self._parts = {name: parse_xml(files[name], f"{path}, {name}") for name in names}
        elements = [
            element
            for root in self._parts.values()
            for element in root.iter(f"{str(root.tag).partition('}')[0]}}}p")
        ]
        paragraphs = (Paragraph(element, number) for number, element in enumerate(elements, 1))
        self._paragraphs = [paragraph for paragraph in paragraphs if paragraph.has_prose]
        in_other_fonts = [each for each in self._paragraphs if not each.is_in_code_font]
        if 4 * len(in_other_fonts) >= len(self._paragraphs):  # or it is a typescript, and no code
            self._paragraphs = in_other_fonts
        self.segments = [paragraph.passage.segment for paragraph in self._paragraphs]

    def render(self, translations: Sequence[Pieces], script: Script) -> bytes:
        for paragraph, pieces in zip(self._paragraphs, translations, strict=True):
            if paragraph.passage.is_changed_by(pieces):
                paragraph.write(pieces, CODES[script].replace("Hant", "TW"))
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for member, data in self._members:
                part = self._parts.get(member.filename)
                archive.writestr(member, data if part is None else serialize(part), compresslevel=1)
        return packed.getvalue()
