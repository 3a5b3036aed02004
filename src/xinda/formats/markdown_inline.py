"""One paragraph of Markdown: where its markup stands, and how its translation is written."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from xinda.formats.documents import SourceText
from xinda.formats.splicing import Builder, Splice
from xinda.text.markup import TAG
from xinda.text.spans import Kind, Piece, text_of

_LONE_KINDS = {"hardbreak": Kind.BREAK, "footnote_ref": Kind.MARKUP, "html_inline": Kind.MARKUP}
_TAG = re.compile(TAG)
_LAST_LABEL = re.compile(r"\[([^\[\]]+)\]$")
_SPECIAL = re.compile(r"[\\`*_\[\]<|]|&(?=#?\w+;)|~(?=~)")
_BLOCK_START = re.compile(
    r"(?m)^(?:[0-9]{1,9}(?=[.)](?:\s|$))|(?=(?:[-+]|#{1,6})(?:\s|$)|>|[-=]+$))"
)


def record_ends(parser: MarkdownIt) -> None:
    """Make inline rules note where their last token ends. The parser keeps no positions."""

    def recording(rule: RuleFuncInlineType) -> RuleFuncInlineType:
        def record(state: StateInline, silent: bool) -> bool:
            count = len(state.tokens)
            if (found := rule(state, silent)) and len(state.tokens) > count:
                state.tokens[-1].meta["end"] = state.pos
            return found

        return record

    ruler = parser.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if name != "text":
            ruler.at(name, recording(rule))


class InlineReader:
    def __init__(
        self,
        source: SourceText,
        lines: list[tuple[int, str]],
        parser: MarkdownIt,
        definitions: dict[str, Any],
    ) -> None:
        self._source, self._places = source, [start for start, _ in lines]
        self._text = "\n".join(text for _, text in lines).rstrip(" \t")
        self._starts = list(accumulate((len(text) + 1 for _, text in lines[:-1]), initial=0))
        self._tokens: list[Token] = []
        parser.inline.parse(self._text, parser, definitions, self._tokens)
        self._references = definitions.get("references", {})
        self._builder = Builder()
        self._position = 0

    def read(self) -> Iterator[Splice]:
        self._add_tokens(self._tokens, 0)
        if self._builder.has_text:
            passage = self._builder.build(self._source.line_at(self._places[0]))
            prose = (piece for piece in passage.segment.pieces() if isinstance(piece, str))
            escape = _escape_brackets_too if any("](" in text for text in prose) else _escape
            yield Splice(self._in_file(0, len(self._text)), passage, escape, _guard_start)

    def _add_tokens(self, tokens: Sequence[Token], offset: int) -> None:
        """`offset` is where the text from which these tokens were parsed begins."""
        labels: list[int] = []
        remaining = iter(tokens)
        for token in remaining:
            if token.markup == "autolink":
                *_, token = next(remaining), next(remaining)
                self._builder.add(Kind.CODE, *self._take(offset + token.meta["end"]))
            elif token.type == "text":
                self._add_text(self._take(self._position + len(token.content))[0])
            elif token.type == "link_open":
                self._builder.open("link", *self._take(self._position + 1))
                labels.append(self._position)
            elif token.type == "link_close":
                self._close_link(labels.pop(), offset + token.meta["end"])
            elif token.type == "image":
                self._builder.open("link", *self._take(label := self._position + 2))
                self._add_tokens(token.children or (), label)
                self._close_link(label, offset + token.meta["end"])
            elif token.nesting:
                add = self._builder.open if token.nesting > 0 else self._builder.close
                add(token.tag, *self._take(self._position + len(token.markup)))
            else:
                self._add_lone(token, *self._take(offset + token.meta["end"]))

    def _add_text(self, text: str) -> None:
        """In `[a][b][c]`, only what follows keeps `[a]` from being a link, and that may move."""
        label = _LAST_LABEL.search(text)
        if label and normalizeReference(label[1]) in self._references:
            self._builder.add_text(text[: label.start()])
            self._builder.add(Kind.SYMBOL, label[0], _escape(label[0]))
        else:
            self._builder.add_text(text)

    def _add_lone(self, token: Token, raw: str, place: range) -> None:
        if token.type == "softbreak":
            self._builder.add_text(" ")
        elif token.type == "html_inline" and "\n" not in raw and _TAG.fullmatch(raw):
            self._builder.add_text(raw)  # where its partner will be found, as in any line
        elif token.type == "text_special":
            self._builder.add(Kind.SYMBOL, raw, place)
        else:
            self._builder.add(_LONE_KINDS.get(token.type, Kind.CODE), raw, place)

    def _close_link(self, label_start: int, end: int) -> None:
        label = " ".join(self._text[label_start : self._position].split())
        raw, place = self._take(end)
        # The text of [label] and [label][] names the link's definition, so the name must stay.
        self._builder.close("link", raw, f"][{label}]" if raw in ("]", "][]") else place)

    def _take(self, end: int) -> tuple[str, range]:
        start, self._position = self._position, end
        return self._text[start:end], self._in_file(start, end)

    def _in_file(self, *positions: int) -> range:
        lines = [bisect_right(self._starts, position) - 1 for position in positions]
        return range(
            *(
                self._places[n] + at - self._starts[n]
                for n, at in zip(lines, positions, strict=True)
            )
        )


def _escape(piece: Piece) -> str:
    """Spans of the source are already Markdown. A glossary's or the model's words are not."""
    if isinstance(piece, str):
        return _SPECIAL.sub(r"\\\g<0>", piece)
    is_new = piece.kind is Kind.TERM and piece.target != piece.source
    # A delimiter that was idle in the source could find a partner once the words have moved.
    is_idle_delimiter = not piece.source.strip("*_") or (piece.kind, piece.source[:2]) == (
        Kind.MARKUP,
        "](",
    )
    return _escape(piece.target) if is_new or is_idle_delimiter else piece.target


def _escape_brackets_too(piece: Piece) -> str:
    """What is almost a link would become one if its translation lost a space or gained a `)`."""
    text = text_of(piece)
    return _escape(text if text in ("[", "]") else piece)


def _guard_start(text: str) -> str:
    """Keep a translation that begins like a list item, heading or quotation from becoming one."""
    start = _BLOCK_START.match(text)
    return f"{start[0]}\\{text[start.end() :]}" if start else text
