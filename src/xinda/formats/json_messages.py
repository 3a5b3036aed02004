"""JSON message files: flat or nested, and those of browser extensions, Flutter and FormatJS."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from xinda.formats.documents import MAX_DEPTH, SourceText
from xinda.formats.files import BYTE_ORDER_MARK
from xinda.formats.messages import Message
from xinda.formats.splicing import replace_ranges
from xinda.text.scripts import Script
from xinda.text.segments import Pieces

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}]')
_MESSAGE_KEYS = frozenset({"message", "defaultMessage"})
_NOTE_KEYS = frozenset({"description", "placeholders", "id", "comment", "meaning", "context"})
_SETTING_KEYS = frozenset("id key type kind slug url href src icon color lang locale dir".split())
_SETTING = re.compile(r"[a-z]\S*")

Key = tuple[str | int, ...]


class Members(list[tuple[str, Any]]):
    """An object's members in order, with any repeated keys."""


def parse_json(source: SourceText) -> Any:
    depth = 0
    for token in _TOKEN.finditer(source.text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_DEPTH:
            raise source.too_deep(token.start())
    try:
        return json.loads(
            re.sub(f"^{BYTE_ORDER_MARK}", " ", source.text),
            object_pairs_hook=Members,
            parse_int=float,
        )
    except json.JSONDecodeError as error:
        raise source.error(error.pos, f"not valid JSON: {error.msg.lower()}") from error


class JsonMessages:
    def __init__(self, source: SourceText) -> None:
        self._text = source.text
        root = parse_json(source)
        values = _strings(
            root, (), has_notes=isinstance(root, Members) and all(_is_record(v) for _, v in root)
        )
        tokens = (token for token in _TOKEN.finditer(source.text) if token[1] and not token[2])
        self.by_key: dict[Key, tuple[int, str]] = {}  # each message's line and text
        self._messages = []
        for token, (key, value) in zip(tokens, values, strict=True):
            if key is not None:
                line = source.line_at(token.start())
                self.by_key[key] = line, value
                self._messages.append((range(*token.span()), value, Message(value, line)))
        self.segments = [segment for *_, message in self._messages for segment in message.segments]

    def render(self, translations: Sequence[Pieces], script: Script) -> bytes:
        remaining = iter(translations)
        changes = [
            (place, json.dumps(text, ensure_ascii=False))
            for place, value, message in self._messages
            if (text := message.fill(remaining, script)) != value
        ]
        # Half a surrogate pair goes back to the escape that it came from.
        return replace_ranges(self._text, changes).encode(errors="backslashreplace")


def _is_record(value: object) -> bool:
    """Whether a value is a message with notes for its translator."""
    keys = {key for key, _ in value} if isinstance(value, Members) else set()
    return bool(keys & _MESSAGE_KEYS) and keys <= _MESSAGE_KEYS | _NOTE_KEYS


def _strings(value: object, key: Key | None, has_notes: bool) -> Iterator[tuple[Key | None, str]]:
    """Every string value in order, with its keys, or with None if users do not read it."""
    if isinstance(value, str):
        is_setting = key and key[-1] in _SETTING_KEYS and _SETTING.fullmatch(value)
        yield None if is_setting else key, value
    elif isinstance(value, list):
        for name, member in value if isinstance(value, Members) else enumerate(value):
            is_note = str(name).startswith(("@", "$")) or (
                has_notes and name in _NOTE_KEYS and bool(key)
            )
            yield from _strings(member, None if key is None or is_note else (*key, name), has_notes)
