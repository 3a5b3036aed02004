"""`xinda check`"""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from xinda.cli import options
from xinda.cli.messages import print_finding, warn
from xinda.engine.folder import ModelFolder
from xinda.errors import XindaError
from xinda.formats.documents import SourceText, Unit
from xinda.formats.files import read_lines, read_text, refuse_overwriting
from xinda.formats.json_messages import JsonMessages
from xinda.formats.opening import DOCUMENT_SUFFIXES, is_plain_text, read_segments
from xinda.formats.pairs import BILINGUAL_SUFFIXES, read_units
from xinda.glossary import Glossary
from xinda.memory import Memory
from xinda.quality.audit import audit_all
from xinda.review import reviewing
from xinda.text.scripts import Script
from xinda.text.segments import Segment
from xinda.translator import check_line


@click.command()
@click.argument("source", type=options.PATH)
@click.argument("translation", type=options.PATH, required=False)
@options.glossaries
@options.report
@options.to
@options.encoding
def check(
    source: Path,
    translation: Path | None,
    glossaries: Sequence[Path],
    report: Path | None,
    to: Script,
    encoding: str | None,
) -> None:
    """Audit anyone's translation. Exits with 1 if a check fails.

    Give the English and the Chinese in the same format, or one PO, XLIFF, TMX or pair file.
    """
    refuse_overwriting(filter(None, [source, translation, *glossaries]), filter(None, [report]))
    glossary = Glossary(glossaries, encoding=encoding, to=to)
    units = (
        _align(source, translation, encoding)
        if translation
        else _read_bilingual(source, encoding, to)
    )
    name = str(translation or source)
    if not any(unit.source.strip() for unit in units):
        raise XindaError(f"{name} holds no translations to check")
    for unit in units:
        check_line(max(unit.source, unit.target, key=len), f"{name}, line {unit.line}")
    results = audit_all(units, glossary)
    with reviewing(report, ModelFolder().vocabulary, Memory()) as review:
        for unit, result in zip(units, results, strict=True):
            for message in review.note(name, unit.line, result):
                print_finding(message)
    warn(f"{len(units):,} segments checked, {review.failures:,} problems")
    if review.failures:
        sys.exit(options.CHECK_FAILED)


def _read_bilingual(path: Path, encoding: str | None, script: Script) -> list[Unit]:
    if path.suffix.lower() in DOCUMENT_SUFFIXES - BILINGUAL_SUFFIXES - {".txt"}:
        raise XindaError(f"{path} holds one language; name its translation after it")
    return list(read_units(path, encoding, script, drafts=True))


def _align(source: Path, translation: Path, encoding: str | None) -> list[Unit]:
    for path in (source, translation):
        if path.suffix.lower() in BILINGUAL_SUFFIXES:
            raise XindaError(f"{path} holds both languages; check it by itself")
        if path.is_dir():
            raise XindaError(f"{path} is a folder; check its files one pair at a time")
    if source.suffix.lower() in (".json", ".arb"):
        return _align_by_key(source, translation, encoding)
    english, chinese = (_lines_or_segments(path, encoding) for path in (source, translation))
    if len(english) != len(chinese) and is_plain_text(source):
        english = list(read_segments(source, encoding))  # a translation may join wrapped lines
    if len(english) != len(chinese):
        raise XindaError(
            f"{source} has {len(english):,} segments and {translation} has {len(chinese):,}; "
            "they must match one for one"
        )
    return [
        Unit(other.line, one.text, other.text) for one, other in zip(english, chinese, strict=True)
    ]


def _align_by_key(source: Path, translation: Path, encoding: str | None) -> list[Unit]:
    english, chinese = (
        JsonMessages(SourceText(read_text(path, encoding), str(path))).by_key
        for path in (source, translation)
    )
    found = ((text, *chinese.get(key, (line, ""))) for key, (line, text) in english.items())
    return [Unit(line, text, translated) for text, line, translated in found]


def _lines_or_segments(path: Path, encoding: str | None) -> list[Segment]:
    if not is_plain_text(path):
        return list(read_segments(path, encoding))
    return [Segment(text, line=line) for line, text in enumerate(read_lines(path, encoding), 1)]
