"""Markdown: CommonMark with tables, footnotes, maths and front matter, translated in place."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from xinda.formats.documents import SourceText
from xinda.formats.html import HtmlReader
from xinda.formats.markdown_inline import InlineReader, record_ends
from xinda.formats.splicing import Builder, Splice, SplicedText
from xinda.text.markup import TAG

MAX_MARKDOWN_DEPTH = 100

_FRONT_MATTER = re.compile(
    r"\ufeff?(---|\+\+\+)[ \t]*\r?\n(?=\s*(?:#|[\w\"'-]+ *[:=])).*?\n\1[ \t]*(?:\r?\n|\Z)",
    re.DOTALL,
)
_PROSE_FIELD = re.compile(
    r"(?mi)^(?:title|subtitle|linkTitle|description|summary|sidebar_label)(?:: +| *= *)"
    r"""("[^"\\\r\n]*"|'[^'\r\n]*'|[^\s"'>|\[{&*!#]"""
    r"""(?:[^\r\n#]|(?<! )#)*?)[ \t]*(?=\r?\n(?![ \t]))"""
)
# What site generators read by themselves: shortcodes, templates, components and display maths.
_NOT_PROSE = re.compile(
    r"(?s:\{\{[<%] *(highlight|code|mermaid|math|katex)\b.{0,20000}?\{\{[<%] */\1 *[>%]\}\})"
    r"|(?s:\{%-? *(highlight|comment|math)\b.{0,20000}?\{%-? *end\2 *-?%\})"
    r"|(?ms:^ *\\\[\s.{0,5000}?\\\] *\r?$|^ *\\begin\{.{0,5000}?^ *\\end\{)"
    r"|(?m:(?:^|(?<=\ufeff))(?:import (?:type )?(?:[\"'{*]|\w+(?:, *[{*]| from [\"']))"
    r"|export (?:const|default|function) ).*(?:\n(?! *(?:```|~~~)).*\S.*){0,200})"
    r"|(?m:^ *<[A-Z][\w.]*\s[^<>{]{0,500}=\{(?:.*\n){0,50}?.*> *\r?$)"
)
_DIRECTIVE = re.compile(
    r"\[TOC\]$|\{\{[^{}]*\}\}$|\{%[^%]*%\}$|\{:[^{}]*\}$|:::+\w*(?:$|[^\w ]| *\{)"
)
# The rest of such a line is a title or a definition, and is not joined to its neighbours.
_LABEL = re.compile(r"\[![A-Za-z]+\][+-]? *|:::+ ?\w+ *|: +|\*\[[^\]]+\]: *")
_TAB = re.compile(r'(?m)^( *)===(?= ")')  # of MkDocs, whose body is like an admonition's
_TAG = re.compile(TAG)
_TITLE = re.compile('"(.+)"')
_ANCHOR = re.compile(r"\s*\{[#:.][^{}]*\}$")

Lines = list[tuple[int, str]]
"""The lines of a paragraph without what marks its containers, each with its place in the file."""


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_MARKDOWN_DEPTH})
    parser.enable(["table", "strikethrough"]).disable(["inline", "text_join"], ignoreInvalid=True)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.use(admon_plugin)
    record_ends(parser)
    return parser


def read_markdown(source: SourceText) -> SplicedText:
    if (null := source.text.find("\0")) >= 0:  # which the parser would replace
        raise source.error(null, "it holds a null character; is this a text file?")
    front_matter = _FRONT_MATTER.match(source.text)
    start = front_matter.end() if front_matter else int(source.text.startswith("\ufeff"))
    return SplicedText(
        source.text, [*_read_front_matter(source, start), *_Body(source, start).read()]
    )


def _read_front_matter(source: SourceText, end: int) -> Iterator[Splice]:
    for found in _PROSE_FIELD.finditer(source.text, 0, end):
        builder = Builder()
        builder.add_text(found[1][1:-1] if found[1][0] in "\"'" else found[1])
        passage = builder.build(source.line_at(found.start()))
        yield Splice(
            range(*found.span(1)), passage, finish=lambda text: json.dumps(text, ensure_ascii=False)
        )


class _Body:
    def __init__(self, source: SourceText, start: int) -> None:
        self._source, self._start = source, start
        self._first_line = source.line_at(start)
        self._definitions: dict[str, Any] = {}  # of links and footnotes
        self._cell_start = 0
        self._edges = [edge for found in _NOT_PROSE.finditer(source.text) for edge in found.span()]

    def read(self) -> Iterator[Splice]:
        text = _TAB.sub(r"\1!!!", self._source.text[self._start :])
        tokens = _parser().parse(text, self._definitions)
        for parent, token in zip([None, *tokens], tokens, strict=False):
            if token.level >= MAX_MARKDOWN_DEPTH - 1 and token.map:
                raise self._source.too_deep(self._line(token.map[0]).start, MAX_MARKDOWN_DEPTH)
            if token.type == "html_block":
                yield from (
                    each for each in self._read_html(token) if self._is_prose(each.place.start)
                )
            elif token.type == "inline" and token.content and parent:
                locate = {"th": self._locate_cell, "td": self._locate_cell}.get(
                    parent.tag, self._locate
                )
                is_title = parent.type == "admonition_title_open"
                yield from self._read_inline(
                    self._locate_title(token) if is_title else locate(token)
                )

    def _line(self, number: int) -> range:
        start, end = (self._source.start_of(self._first_line + n) for n in (number, number + 1))
        return range(max(start, self._start), end)

    def _locate(self, token: Token) -> Lines:
        """The parser gives each line without its container's marks, so it ends the file's line."""
        assert token.map is not None
        lines = []
        for number, text in enumerate(token.content.split("\n"), token.map[0]):
            place, text = self._line(number), text.lstrip(" \t")
            lines.append((self._source.text.rfind(text, place.start, place.stop), text))
        return lines

    def _locate_cell(self, token: Token) -> Lines:
        assert token.map is not None
        place, text = self._line(token.map[0]), token.content.replace("|", r"\|")
        start = self._source.text.find(text, max(place.start, self._cell_start), place.stop)
        self._cell_start = start + len(text)
        return [(start, text)]

    def _locate_title(self, token: Token) -> Lines:
        """An admonition without a title in quotes is given one that the file does not hold."""
        assert token.map is not None
        place = self._line(token.map[0])
        title = _TITLE.search(self._source.text, place.start, place.stop)
        return [(title.start(1), title[1])] if title else []

    def _is_prose(self, position: int) -> bool:
        return bisect_right(self._edges, position) % 2 == 0

    def _read_inline(self, lines: Lines) -> Iterator[Splice]:
        if any(start < 0 for start, _ in lines):
            raise self._source.error(
                max(0, lines[0][0]), "this paragraph cannot be read; retype it"
            )
        runs: list[Lines] = [[]]
        for number, (start, text) in enumerate(lines, 1):
            text = _ANCHOR.sub("", text) if number == len(lines) else text
            if _DIRECTIVE.match(text) or not self._is_prose(start):
                runs.append([])
            elif label := _LABEL.match(text):
                runs += [(start + label.end(), text[label.end() :])], []
            else:
                runs[-1].append((start, text))
        for run in filter(None, runs):
            yield from InlineReader(self._source, run, _parser(), self._definitions).read()

    def _read_html(self, token: Token) -> Iterator[Splice]:
        lines = [(start, text) for start, text in self._locate(token) if text and start >= 0]
        places = [range(start, start + len(text)) for start, text in lines]
        if _TAG.fullmatch(lines[0][1].rstrip()):  # it opens a block only while alone on its line
            alone = HtmlReader(self._source, places[0])
            if not alone.ends_in_code:
                yield from alone.splices
                del places[0]
        if not places:
            return
        whole = range(places[0].start, places[-1].stop)
        is_quoted = any(
            ">" in self._source.text[before.stop : after.start]
            for before, after in pairwise(places)
        )
        if not is_quoted:
            yield from HtmlReader(self._source, whole).splices
        elif not re.search("(?i)<(?:!--|pre|script|style|textarea|code)", token.content):
            # The quotation's marks stand between the lines, so each is read by itself.
            for place in places:
                yield from HtmlReader(self._source, place).splices
