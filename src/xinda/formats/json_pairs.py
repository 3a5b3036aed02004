"""Pairs in JSON or JSON Lines."""

from collections.abc import Iterator
from pathlib import Path

from xinda.errors import XindaError
from xinda.formats.documents import SourceText, Unit
from xinda.formats.files import read_lines, read_text
from xinda.formats.headings import LANGUAGES, role_of
from xinda.formats.json_messages import Members, parse_json

MAX_JSON_BYTES = 2**30


def read_json_pairs(path: Path, encoding: str | None) -> Iterator[Unit]:
    """A list of pairs, or an object of translations. Units are numbered as entries, not lines."""
    entries = parse_json(SourceText(read_text(path, encoding, MAX_JSON_BYTES), str(path)))
    roles = {role_of(key) for key, _ in entries} if isinstance(entries, Members) else None
    if roles == set(LANGUAGES) or not isinstance(entries, list):
        entries = [entries]
    for number, entry in enumerate(entries, 1):
        yield Unit(number, *_find_pair(entry, f"{path}, entry {number}"))


def read_json_lines(path: Path, encoding: str | None) -> Iterator[Unit]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            entry = parse_json(SourceText(line, str(path), first_line=number))
            yield Unit(number, *_find_pair(entry, f"{path}, line {number}"))


def _find_pair(entry: object, place: str) -> tuple[str, str]:
    """`["Hi", "嗨"]`, `{"en": "Hi", "zh": "嗨"}`, or that under a key, as Hugging Face has it."""
    texts = list(entry) if isinstance(entry, list | tuple) else []
    if isinstance(entry, Members):
        if nested := [value for _, value in entry if isinstance(value, Members)]:
            return _find_pair(nested[0], place)
        named = {role_of(key): value for key, value in reversed(entry)}
        texts = [value for _, value in entry if isinstance(value, str)]
        for source, target in (("source", "target"), ("english", "chinese")):
            texts = [named[source], named[target]] if {source, target} <= named.keys() else texts
    match texts:
        case [str(english), str(chinese)]:
            return english, chinese
    raise XindaError(f'{place}: expected two texts, as in {{"en": "Hi", "zh": "嗨"}}')
