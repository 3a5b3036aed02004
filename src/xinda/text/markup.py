"""Inline HTML and Markdown: which delimiters there are, and which of them pair up."""

import re

from xinda.text.spans import Kind, Span

_ATTRIBUTES = r"""(?:\s+[\w:.@-]{1,100}(?:\s*=\s*(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++))?){0,100}\s*"""
_NAME = r"[A-Za-z0-9][\w:.-]{0,60}+"
_DESTINATION = r"\((?:[^()]|\([^()]{0,200}+\)){0,2000}+\)"

# The elements of HTML, DITA and DocBook whose content is not prose.
_VERBATIM_ELEMENTS = (
    "code|kbd|samp|var|tt|pre|script|style|math|nowiki|codeph|filepath|cmdname|apiname|varname"
    "|literal|filename|command|function|type|envar|parameter|structname|structfield|symbol"
)
_BLOCK_ELEMENT = re.compile(
    "p|div|h[1-6r]|[uod]l|li|d[td]|table|t(?:head|body|foot|[rdh])|caption|blockquote|section"
    "|article|aside|header|footer|nav|main|figure|figcaption|details|summary|html|head|body|title"
)
_KNOWN_INLINE_ELEMENT = re.compile("[abiusq]|em|strong|span|font|su[bp]|small|mark|img|wbr|input")

VERBATIM_ELEMENT = (
    rf"<(?P<element>(?i:{_VERBATIM_ELEMENTS})){_ATTRIBUTES}>.{{0,2000}}?</(?P=element)>"
    r"""|<(?P<kept>\w++)\s[^<>]{0,200}?(?:translate=["']?no\b|notranslate)[^<>]{0,200}+>"""
    r".{0,2000}?</(?P=kept)>"
)
COMMENT = r"<!--.{0,2000}?-->|<[?!][A-Za-z][^<>]{0,500}+>"
TAG = rf"</?{_NAME}{_ATTRIBUTES}/?>"
DELIMITER = rf"!?\[|\](?:{_DESTINATION}|\[[^\[\]]{{0,200}}+\])?|\*+|_+|~~"
LINE_PREFIX = re.compile(
    r"\s*+(?:(?:#{1,6}|[-*+•◦▪]|[0-9]{1,3}[.)]|\[[ xX]\]|\[\^\w+\]:)\s++|>\s*+)++"
    r"|\s*+(?:```|~~~)[\w+-]*+\s*$"
    r"|\s*+\[[^\[\]]++\]:\s++(?=\S*[/.#])\S++(?:\s++\".*\")?\s*$"
)
"""What opens a heading, list item or quotation; or a whole code fence or link definition."""

_TAG_NAME = re.compile(rf"</?({_NAME})")


def pair_up(line: str, spans: list[Span]) -> list[Span]:
    """Settle what the tags and delimiters among `spans` are. They all arrive as `OPENING`.

    Pairs come out well nested. A tag without a partner becomes a lone span, and a delimiter
    without one is ordinary text.
    """
    stack: list[Span] = []
    unpaired: list[Span] = []
    for span in spans:
        if span.kind is not Kind.OPENING:
            continue
        name, opens, closes = _describe(line, span)
        if span.source[0] == "<" and (name == "br" or _BLOCK_ELEMENT.fullmatch(name)):
            span.kind, span.ordered = (Kind.BREAK if name == "br" else Kind.BLOCK), True
        elif closes and (depth := _find_partner(line, stack, name)) is not None:
            span.kind = Kind.CLOSING
            unpaired += stack[depth + 1 :]
            del stack[depth:]
        else:
            (stack if opens else unpaired).append(span)
    plain = {span.start for span in unpaired + stack if not _stand_alone(line, span)}
    return [span for span in spans if span.start not in plain]


def _describe(line: str, span: Span) -> tuple[str, bool, bool]:
    """The name that a span shares with its partner, whether it can open, and can close."""
    text = span.source
    if tag := _TAG_NAME.match(text):
        closes = text[1] == "/"
        return tag[1].lower(), not closes and not text.endswith("/>"), closes
    if text[0] in "![]":
        return "[", text[0] != "]", text[0] == "]"
    before, after = line[span.start - 1 : span.start], line[span.end : span.end + 1]
    may_split_words = text in ("**", "~~")
    opens = bool(after.strip()) and (may_split_words or not (before.isascii() and before.isalnum()))
    closes = bool(before.strip()) and (may_split_words or not (after.isascii() and after.isalnum()))
    return text, opens, closes


_MAX_DEPTH = 32


def _find_partner(line: str, stack: list[Span], name: str) -> int | None:
    for depth in reversed(range(max(0, len(stack) - _MAX_DEPTH), len(stack))):
        if _describe(line, stack[depth])[0] == name:
            return depth
        # A stray * or ] inside an element must not break the element's own pair.
        if stack[depth].source[0] == "<" and not name[0].isalnum():
            break
    return None


def _stand_alone(line: str, span: Span) -> bool:
    """Turn an unpaired tag or delimiter into a lone span, if it needs protecting at all."""
    name, opens, closes = _describe(line, span)
    span.kind, span.ordered = Kind.MARKUP, True
    if span.source[0] != "<":
        return len(span.source) > 1 or (name != "[" and opens != closes)
    if span.source[1:-1].lower() == name and not _KNOWN_INLINE_ELEMENT.fullmatch(name):
        span.kind = Kind.CODE  # a metavariable, as in "git add <file>"
    return True
