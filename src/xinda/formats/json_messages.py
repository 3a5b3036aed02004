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


class _Object(list[tuple[str, Any]]):
    """Keeps repeated keys, so that values stay in step with the file's strings."""


def parse_json(source: SourceText, **options: Any) -> Any:
    depth = 0
    for token in _TOKEN.finditer(source.text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_DEPTH:
            raise source.too_deep(token.start())
    try:
        return json.loads(source.text.replace(BYTE_ORDER_MARK, " ", 1), **options)
    except json.JSONDecodeError as error:
        raise source.error(error.pos, f"not valid JSON: {error.msg.lower()}") from error


class JsonMessages:
    def __init__(self, source: SourceText) -> None:
        self._text = source.text
        values = _strings(parse_json(source, object_pairs_hook=_Object, parse_int=float))
        tokens = (token for token in _TOKEN.finditer(source.text) if token[1] and not token[2])
        self._messages = [
            (range(*token.span()), value, Message(value, source.line_at(token.start())))
            for token, (value, is_message) in zip(tokens, values, strict=True)
            if is_message
        ]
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


def _strings(value: object, is_message: bool = True) -> Iterator[tuple[str, bool]]:
    """Every string value in order, and whether users read it."""
    if isinstance(value, str):
        yield value, is_message
    elif isinstance(value, _Object):
        keys = {key for key, _ in value}
        is_record = bool(keys & _MESSAGE_KEYS) and keys <= _MESSAGE_KEYS | _NOTE_KEYS
        for key, member in value:
            is_note = key.startswith(("@", "$")) or (is_record and key in _NOTE_KEYS)
            yield from _strings(member, is_message and not is_note)
    elif isinstance(value, list):
        for member in value:
            yield from _strings(member, is_message)
