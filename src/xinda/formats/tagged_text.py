"""Text with XML tags in it, as translation tools send it. It need not be well formed."""

import html
import re
from collections.abc import Collection
from dataclasses import dataclass

from xinda.formats.documents import MAX_DEPTH, SourceText
from xinda.formats.splicing import Builder, Splice, SplicedText, escape_xml
from xinda.text.spans import Kind

_MARKUP = re.compile(
    r"""<(?P<end>/)?(?P<name>[^\W\d][\w:.-]*+)(?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+>"""
    r"|<!--(?:.*?-->|.*)|<\?[^<>]*+>|<!\[CDATA\[(?:.*?\]\]>|.*)|<![A-Z][^<>]*+>",
    re.DOTALL,
)
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|#[0-9]{1,7}|#x[0-9A-Fa-f]{1,6});")
_OWN_ENTITY = re.compile(r"(&(?!(?:lt|gt|amp|quot|apos);)[A-Za-z]\w*;)")
_SINGLE_NEWLINE = re.compile(r"(?<![ \t\r\n])[ \t]*+\r?\n[ \t]*+(?![\r\n])")
# The inline elements of XLIFF, TMX and HTML. The first kind holds the codes of another format.
_CODES = frozenset({"ph", "bpt", "ept", "it"})
_INLINE = frozenset("g pc mrk hi b i u s em strong span a font sub sup".split())


@dataclass(frozen=True)
class TagRules:
    """A tag stands inside its sentence, unless these say otherwise."""

    kept: Collection[str] = ()  # whose content is not prose
    splitting: Collection[str] = ()
    joining: Collection[str] = ()
    splits_siblings: bool = True  # where no text stands between them, as in an outline
    joins_lines: bool = False


def join_lines(text: str) -> str:
    return _SINGLE_NEWLINE.sub(" ", text)


def read_tagged_text(source: SourceText, rules: TagRules) -> SplicedText:
    return SplicedText(source.text, _Reader(source, rules).splices)


class _Reader:
    def __init__(self, source: SourceText, rules: TagRules) -> None:
        self._source, self._rules, self._text = source, rules, source.text
        self._builder, self._began = Builder(), 0
        self._depth = 0
        self._closed_at: int | None = None
        self.splices: list[Splice] = []
        position = 0
        while tag := _MARKUP.search(self._text, position):
            self._add_text(self._text[position : tag.start()])
            position = self._add_tag(tag)
        self._add_text(self._text[position:])
        self._end_passage(len(self._text), len(self._text))

    def _add_tag(self, tag: re.Match[str]) -> int:
        """Take in a tag, or a whole element that is kept, and return where it ends."""
        name, is_empty, rules = tag["name"], tag[0].endswith("/>"), self._rules
        start, end = tag.span()
        may_split = name not in rules.joining and name not in _INLINE
        if (name in rules.kept or name in _CODES) and not tag["end"]:
            end = end if is_empty else self._end_of_element(tag)
            kind = Kind.MARKUP if name in _CODES - {"ph"} else Kind.PLACEHOLDER
            self._builder.add(kind, self._text[start:end], range(start, end))
        elif name in rules.splitting:
            self._end_passage(start, end)
        elif not name or is_empty or name == "br":
            kind = Kind.BREAK if name == "br" else Kind.MARKUP
            self._builder.add(kind, tag[0], range(start, end))
        elif tag["end"]:
            self._depth = max(0, self._depth - 1)
            self._builder.close(name, tag[0], range(start, end))
            self._closed_at = end if may_split else None
        else:
            self._depth += 1
            if self._depth > MAX_DEPTH:
                raise self._source.too_deep(start)
            if may_split and self._follows_sibling(start):
                self._end_passage(start, start)
            self._builder.open(name, tag[0], range(start, end))
        return end

    def _follows_sibling(self, start: int) -> bool:
        if (
            self._closed_at is None
            or self._builder.is_in_running_text
            or not self._rules.splits_siblings
        ):
            return False
        between, self._closed_at = self._text[self._closed_at : start], None
        return not between or (between.isspace() and "\n" in between)

    def _end_of_element(self, opening: re.Match[str]) -> int:
        depth = 1
        for tag in _MARKUP.finditer(self._text, opening.end()):
            if tag["name"] == opening["name"] and not tag[0].endswith("/>"):
                depth += -1 if tag["end"] else 1
                if not depth:
                    return tag.end()
        return len(self._text)

    def _add_text(self, raw: str) -> None:
        raw = join_lines(raw) if self._rules.joins_lines else raw
        for number, part in enumerate(_OWN_ENTITY.split(raw)):
            if number % 2:
                self._builder.add(Kind.CODE, part, part)
            else:
                self._builder.add_text(_ENTITY.sub(lambda found: html.unescape(found[0]), part))

    def _end_passage(self, end: int, following: int) -> None:
        if self._builder.has_text:
            passage = self._builder.build(self._source.line_at(self._began))
            self.splices.append(Splice(range(self._began, end), passage, escape_xml))
        self._builder, self._began = Builder(), following
