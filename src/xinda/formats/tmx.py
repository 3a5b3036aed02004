"""TMX translation memories."""

from collections.abc import Iterator
from pathlib import Path

from xinda.formats.documents import Unit
from xinda.formats.languages import fit, is_chinese_code, is_english_code, lacks_pairs
from xinda.formats.xml import LANG, read_xml, text_in
from xinda.text.scripts import Script


def read_tmx(path: Path, script: Script) -> Iterator[Unit]:
    """Inline codes read as the markup that they stand for, which is their text."""
    codes: set[str] = set()
    has_pairs = False
    for unit in read_xml(path, ("tmx",)).iter("{*}tu"):
        texts = {
            variant.get(LANG) or variant.get("lang") or "": text_in(segment)
            for variant in unit.iterchildren("{*}tuv")
            for segment in variant.iterchildren("{*}seg")
        }
        codes.update(texts)
        english = next(filter(is_english_code, texts), None)
        chinese = max(
            filter(is_chinese_code, texts), key=lambda code: fit(code, script), default=None
        )
        if english and chinese:
            has_pairs = True
            yield Unit(unit.sourceline or 0, texts[english], texts[chinese])
    if not has_pairs:
        raise lacks_pairs(path, codes)
