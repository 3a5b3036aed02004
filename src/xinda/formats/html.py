"""HTML pages and fragments, translated in place."""

import html
import re
from collections import Counter
from collections.abc import Collection, Iterator
from html.parser import HTMLParser
from typing import NamedTuple

from xinda.formats.documents import MAX_DEPTH, SourceText
from xinda.formats.languages import CODES, is_english_code
from xinda.formats.splicing import Builder, Rewrite, Splice, SplicedText, escape_xml
from xinda.text.spans import Kind

_INLINE = frozenset(
    """a abbr acronym b bdi bdo big cite data del dfn em font i ins mark nobr q s small span strike
    strong sub sup time u button label output""".split()
)
_INLINE_VERBATIM = frozenset("code kbd samp var tt math svg ruby".split())
_CONTROLS = frozenset({"a", "button", "label"})
_VERBATIM = _INLINE_VERBATIM | {"script", "style", "pre", "textarea", "xmp"}
_INLINE_VOID = {"br": Kind.BREAK, "img": Kind.MARKUP, "wbr": Kind.MARKUP, "input": Kind.MARKUP}
_VOID = {*_INLINE_VOID, *"area base col embed hr link meta param source track".split()}
_END_TAG_OPTIONAL = frozenset("p li dt dd tr td th option thead tbody tfoot colgroup rt rp".split())
_PROSE_ATTRIBUTES = frozenset({"alt", "title", "placeholder", "aria-label", "label"})
_PROSE_METADATA = re.compile("(?:og:|twitter:)?(?:description|title)")
_ATTRIBUTE = re.compile(r"""\s([^\s=/>]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""")
# A page about templates has braces that nothing closes, and those must not swallow its prose.
_IN_BRACES = "(?:(?!</(?:code|kbd|tt|pre|p|li|td|div|h[1-6]|script)>).){0,2000}?"
_TEMPLATE_CODE = re.compile(
    rf"(\{{\{{{_IN_BRACES}\}}\}}|\{{%{_IN_BRACES}%\}}|<%.*?%>|<\?(?:php|=).*?\?>)", re.DOTALL
)
_BROKEN_TAG = re.compile("<[A-Za-z/!?]")
_SPACES = re.compile("[ \t\r\n\f]+")


class _Token(NamedTuple):
    start: int
    kind: str  # "start", "end", "void", "text" or "other"
    name: str = ""
    attributes: dict[str, str] = {}  # noqa: RUF012


class _Tokeniser(HTMLParser):
    def __init__(self, text: str, offset: int) -> None:
        super().__init__()
        self._starts = [offset, *(offset + found.end() for found in re.finditer("\n", text))]
        self.tokens: list[_Token] = []
        self.feed(_TEMPLATE_CODE.sub(lambda code: re.sub("[<>\"']", "_", code[0]), text))
        self.close()

    def _add(self, kind: str, name: str = "", attributes: dict[str, str] | None = None) -> None:
        line, column = self.getpos()
        if kind != "text" or not self.tokens or self.tokens[-1].kind != "text":
            self.tokens.append(
                _Token(self._starts[line - 1] + column, kind, name, attributes or {})
            )

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        is_void = tag in _VOID or (self.get_starttag_text() or "").endswith("/>")
        self._add("void" if is_void else "start", tag, {name: text or "" for name, text in attrs})

    handle_startendtag = handle_starttag

    def handle_endtag(self, tag: str) -> None:
        self._add("end", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("other")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def read_html(source: SourceText, kept: Collection[str] = ()) -> SplicedText:
    """`kept` names further elements whose content is not prose."""
    place = range(int(source.text.startswith("\ufeff")), len(source.text))
    reader = HtmlReader(source, place, kept)
    return SplicedText(source.text, reader.splices, list(reader.declare_chinese()))


class HtmlReader:
    """Finds the prose in a range of a file."""

    def __init__(self, source: SourceText, place: range, kept: Collection[str] = ()) -> None:
        self._source, self._kept = source, kept
        self._tokens = _Tokeniser(source.text[place.start : place.stop], place.start).tokens
        self._starts = [*(token.start for token in self._tokens), place.stop]
        self._builder, self._began = Builder(), place.start
        self._open: list[str] = []
        self.splices: list[Splice] = []
        self.ends_in_code = False  # in an element that is not prose, and is never closed
        index = 0
        while index < len(self._tokens):
            index = self._read(index)
        self._end_passage(range(place.stop, place.stop))

    def _read(self, index: int) -> int:
        """Take in a token, or a whole element that is not prose, and return the next index."""
        token, following = self._tokens[index], index + 1
        is_kept = token.name in _VERBATIM or token.name in self._kept or _forbids_translation(token)
        if token.kind == "start" and is_kept:
            following = self._after_element(index)
        place = range(token.start, self._starts[following])
        raw = self._source.text[place.start : place.stop]
        if (
            token.name in _CONTROLS
            and token.kind == "start"
            and not self._builder.is_in_running_text
        ):
            self._end_passage(range(token.start, token.start))  # a row of links is no sentence
        if token.name == "textarea":
            self.splices += self._read_attributes(token, raw.partition(">")[0])
        if not is_kept:
            self._track_depth(token)
            self.splices += self._read_attributes(token, raw)
        if token.kind == "text" and not _BROKEN_TAG.search(_TEMPLATE_CODE.sub("", raw)):
            self._add_text(raw)
        elif token.name in _INLINE_VOID or token.kind == "other":
            self._builder.add(_INLINE_VOID.get(token.name, Kind.MARKUP), raw, place)
        elif not self._is_inline(token.name):
            self._end_passage(place)
        elif is_kept:
            self._builder.add(Kind.CODE, raw, place)
        elif token.kind == "end":
            self._builder.close(token.name, raw, place)
        else:
            self._builder.open(token.name, raw, place)
        return following

    def _is_inline(self, name: str) -> bool:
        """A custom element is inline if it stands in running text."""
        return (
            name in _INLINE
            or name in _INLINE_VERBATIM
            or name in self._kept
            or ("-" in name and self._builder.is_in_running_text)
        )

    def _after_element(self, index: int) -> int:
        inside = Counter([name := self._tokens[index].name])
        for position in range(index + 1, len(self._tokens)):
            token = self._tokens[position]
            inside[token.name] += {"start": 1, "end": -1}.get(token.kind, 0)
            if not inside[name]:
                return position + 1
            # A sibling or the parent's end stands for an end tag that was left out.
            if name in _END_TAG_OPTIONAL and (inside[name] > 1 or inside[token.name] < 0):
                return position
        self.ends_in_code = True
        return len(self._tokens)

    def _track_depth(self, token: _Token) -> None:
        if token.kind == "start" and token.name not in _END_TAG_OPTIONAL:
            self._open.append(token.name)
            if len(self._open) > MAX_DEPTH:
                raise self._source.too_deep(token.start)
        elif token.kind == "end" and token.name in self._open:
            while self._open.pop() != token.name:
                pass
        elif token.name in _END_TAG_OPTIONAL:
            while self._open and self._open[-1] in _INLINE:  # left open by a sloppy page
                self._open.pop()

    def _add_text(self, raw: str) -> None:
        for number, part in enumerate(_TEMPLATE_CODE.split(raw)):
            if number % 2:
                self._builder.add(Kind.PLACEHOLDER if part[1] == "{" else Kind.BLOCK, part, part)
            else:
                self._builder.add_text(_SPACES.sub(" ", html.unescape(part)))

    def _end_passage(self, boundary: range) -> None:
        if self._builder.has_text:
            raw = self._source.text[self._began : boundary.start]
            before, after = raw[: -len(raw.lstrip())], raw[len(raw.rstrip()) :]
            passage = self._builder.build(self._source.line_at(self._began + len(before)))
            place = range(self._began, boundary.start)
            self.splices.append(
                Splice(place, passage, escape_xml, lambda text: before + text.strip() + after)
            )
        self._builder, self._began = Builder(), boundary.stop

    def _read_attributes(self, token: _Token, raw: str) -> Iterator[Splice]:
        names = set(_PROSE_ATTRIBUTES & token.attributes.keys())
        attributes = token.attributes
        if _PROSE_METADATA.fullmatch(attributes.get("name") or attributes.get("property", "")):
            names.add("content")
        if token.name == "input" and attributes.get("type") in ("button", "reset", "submit"):
            names |= set() if "name" in attributes else {"value"}  # a named one is form data
        for found in _ATTRIBUTE.finditer(raw) if names else ():
            if (name := found[1].lower()) in names and not _TEMPLATE_CODE.search(found[2]):
                builder = Builder()
                builder.add_text(_SPACES.sub(" ", attributes.get(name, "")))
                if builder.has_text:
                    passage = builder.build(self._source.line_at(token.start))
                    yield Splice(_value_place(token, found), passage, finish=_quote)

    def declare_chinese(self) -> Iterator[Rewrite]:
        """Say that a whole page is now Chinese in UTF-8, or a browser would misread it."""
        head, has_charset = None, False
        for token, end in zip(self._tokens, self._starts[1:], strict=True):
            raw = self._source.text[token.start : end]
            if token.name in ("html", "head") and token.kind == "start":
                head = end
                for found in _ATTRIBUTE.finditer(raw):
                    if found[1].lower().endswith("lang") and is_english_code(found[2].strip("\"'")):
                        yield Rewrite(
                            _value_place(token, found), lambda script: _quote(CODES[script])
                        )
            elif raw[:9].lower() == "<!doctype":
                head = end
            elif token.name == "meta" or raw.startswith("<?xml"):
                charset = re.search(r"(?i)(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", raw)
                has_charset = has_charset or bool(charset)
                if charset and charset[1].lower() != "utf-8":
                    yield Rewrite(_value_place(token, charset), lambda _: "utf-8")
        if head and not has_charset:
            yield Rewrite(range(head, head), lambda _: '<meta charset="utf-8"/>')


def _forbids_translation(token: _Token) -> bool:
    attributes = token.attributes
    return (
        attributes.get("translate") == "no" or "notranslate" in attributes.get("class", "").split()
    )


def _value_place(token: _Token, found: re.Match[str]) -> range:
    """Where the last group of a match in a tag stands in the file."""
    start, end = found.span(found.re.groups)
    return range(token.start + start, token.start + end)


def _quote(text: str) -> str:
    return f'"{html.escape(text)}"'
