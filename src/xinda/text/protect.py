"""Find what a translation must keep: markup, code, placeholders, addresses and numbers."""

import re
import sys
from collections.abc import Iterator
from functools import cache

from xinda.text import markup, numbers, patterns
from xinda.text.spans import MASKS, Kind, Span

_ALPHABETS = "À-ɏ\u0300-\u04ff\u1e00-\u1eff"


def _compile(foreign: str, letters: str) -> re.Pattern[str]:
    rooted_path, address = patterns.addresses(letters)
    from_punctuation = (
        rf"(?P<code>{patterns.CODE}|{rooted_path})|(?P<placeholder>{patterns.PLACEHOLDER})"
        rf"|(?P<positional>{patterns.POSITIONAL})"
        rf"|(?P<comment>{markup.COMMENT}|\\[t!-/:-@\[-`{{-~])|(?P<newline>(?:\\r)?\\n)"
        rf"|(?P<prefixed>{patterns.PREFIXED_IDENTIFIER})"
        rf"|(?P<tag>{markup.TAG}|{markup.DELIMITER})|(?P<cell>[|\t\r\n])"
    )
    from_word = (
        rf"(?P<address>{address})|(?P<identifier>{patterns.IDENTIFIER})"
        rf"|(?P<scaled>{numbers.SCALED.pattern})|(?P<number>{patterns.NUMBER})"
    )
    # The lookaheads let spaces and ordinary words fail at once.
    return re.compile(
        rf"(?! )(?:(?P<foreign>{foreign})|(?![A-Za-z0-9])(?:{from_punctuation})"
        rf"|(?:(?<![A-Za-z0-9])|(?<=\\[nt]))(?![A-Za-z][a-z]*+[ ,])(?:{from_word}))",
        re.ASCII,
    )


_KINDS = {
    "code": Kind.CODE,
    "address": Kind.CODE,
    "placeholder": Kind.PLACEHOLDER,
    "positional": Kind.PLACEHOLDER,
    "comment": Kind.MARKUP,
    "newline": Kind.BREAK,
    "prefixed": Kind.NAME,
    "identifier": Kind.NAME,
    "number": Kind.NUMBER,
    "tag": Kind.OPENING,
}


class Protector:
    """Finds the spans of a line. In English, anything in another script is one too."""

    def __init__(self, *, english: bool = True) -> None:
        # Chinese follows an address without a space, so only in English can it be a part of one.
        foreign, letters = (patterns.FOREIGN, "\u3041-\u9fff") if english else (f"[{MASKS}]", "")
        self._pattern = _compile(foreign, _ALPHABETS + letters)

    def find_spans(
        self, line: str, start: int = 0, end: int = sys.maxsize, starts_block: bool = True
    ) -> list[Span]:
        """The spans of `line` or a range of it: sorted, disjoint, and with pairs well nested."""
        prefix = markup.LINE_PREFIX.match(line, start, end) if starts_block else None
        spans = [Span(start, prefix[0], prefix[0], Kind.BLOCK)] if prefix else []
        for found in self._pattern.finditer(line, prefix.end() if prefix else start, end):
            group, text = found.lastgroup, found[0]
            if group == "scaled":
                spans += _scaled_spans(found)
            else:
                kind = _KINDS.get(group or "") or _kind_of(text)
                ordered = group in ("positional", "newline")
                spans.append(Span(found.start(), text, text, kind, ordered))
        return markup.pair_up(line, spans)


def _kind_of(text: str) -> Kind:
    if text in "|\t\r\n":
        return Kind.BLOCK
    return Kind.NAME if any(map(str.isalpha, text)) else Kind.SYMBOL


def _scaled_spans(found: re.Match[str]) -> Iterator[Span]:
    for start, end, value in numbers.scaled_amounts(found):
        yield Span(start, found.string[start:end], numbers.in_chinese_units(value), Kind.NUMBER)


find_spans = Protector().find_spans


@cache
def chinese_protector() -> Protector:
    """Made on first use, since translating does not need it and the pattern is slow to compile."""
    return Protector(english=False)
