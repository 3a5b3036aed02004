"""One style of Chinese punctuation and spacing, for training data and translations alike."""

import re

from xinda.text.spans import MASK, MASKS, WORDS, Kind, Piece, Span, Spans, text_of

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HAN_CHARACTER = re.compile(f"[{HAN}]")
WIDE_MARKS = "，。！？；：、（）“”‘’《》〈〉【】「」『』…—"

_FULL_WIDTH = dict(zip(",;:!?.", "，；：！？。", strict=True))
_NARROW_FORMS = {
    code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，；：！？（）～"
}
_PLAIN_FORMS = _NARROW_FORMS | str.maketrans("「」『』﹁﹂﹐﹔‧・•｡､", "“”‘’“”，；···。、")
_ODD_FORM = re.compile(f"[{re.escape(''.join(map(chr, _PLAIN_FORMS)))}]")

_QUOTATION = re.compile(r'"([^"]*)"|(?<![A-Za-z])\'([^\']*)\'(?![A-Za-z])')
_BRACKETS = re.compile(r"(?![(](?<=[A-Za-z].)[!-'*-~]*[)])[(（]([^()（）]*)[)）]")
# A mark with ASCII on both sides belongs to something like 3:1 or a,b.
_NARROW_MARK = re.compile(
    r"[,;:!?](?:(?<![!-~].)|(?![!-~]))"
    rf"|(?<!\.)\.(?:(?<=[{HAN}）”{MASKS}].)(?![.A-Za-z0-9])|(?=[”）{MASKS}]*$))"
)
_NEEDLESS_SPACE = re.compile(
    rf"\s+(?=[{HAN}{WIDE_MARKS}{MASKS}])|(?<=[{HAN}{WIDE_MARKS}{MASKS}])\s+"
)
_LATIN_START = "A-Za-z0-9À-ɏ$€£¥#@"
_LATIN_END = "A-Za-z0-9À-ɏ%#+"
_SCRIPT_CHANGE = re.compile(
    rf"(?<=[{HAN}])(?=[{_LATIN_START}])|(?<=[{_LATIN_END}])(?=[{HAN}])",
)
_NEEDS_SPACE = re.compile(
    rf"[{HAN}][{_LATIN_START}]|[{_LATIN_END}][{HAN}]|[A-Za-z0-9À-ɏ%]{{2}}(?<!%)|[,;:.!?][A-Za-z]"
)


def punctuate(masked: str) -> str:
    """Give Chinese text full-width punctuation, and leave spaces only between Latin words."""
    if _ODD_FORM.search(masked):
        masked = masked.translate(_PLAIN_FORMS)
    masked = _QUOTATION.sub(lambda found: f"“{found[1] or found[2] or ''}”", masked.strip())
    masked = _BRACKETS.sub(r"（\1）", masked)
    masked = _NARROW_MARK.sub(lambda found: _FULL_WIDTH[found[0]], masked)
    return _NEEDLESS_SPACE.sub("", masked)


def space_scripts(text: str) -> str:
    """Set Latin words and digits off from the Chinese around them."""
    return _SCRIPT_CHANGE.sub(" ", text)


def fill(masked: str, spans: Spans) -> list[Piece]:
    """Put a translation's spans back, with a space wherever two neighbours need one.

    Tags are invisible to the rule, and the space goes outside them.
    """
    pieces: list[Piece] = []
    last = ""  # the last character that a reader sees
    gap = 0  # where a space after that character would go
    was_reused = False  # a person's spacing stays as it is
    for part in filter(None, MASK.split(masked)):
        span = spans.get(part)
        if span and span.kind not in WORDS and span.kind is not Kind.SYMBOL:
            pieces.append(span)
            if span.kind in (Kind.BLOCK, Kind.BREAK):
                last = ""
            elif span.kind is Kind.CLOSING:
                gap = len(pieces)
            continue
        edges = _edges(span) if span else part
        is_reused = bool(span and span.kind is Kind.REUSED)
        if _NEEDS_SPACE.fullmatch(last + edges[0]) and not (is_reused or was_reused):
            pieces.insert(gap, " ")
        pieces.append(span or part)
        last, gap, was_reused = edges[-1], len(pieces), is_reused
    return _free_emphasis(pieces)


def _edges(span: Span) -> str:
    """Text whose first and last characters say how a span is spaced."""
    if span.kind is Kind.SYMBOL or (span.source[0] == "&" and span.kind is Kind.CODE):
        return "·"
    if span.kind is Kind.NUMBER and not span.target.isascii():
        return span.target
    return span.target if span.kind in (Kind.TERM, Kind.NAME) and span.target[0] > "@" else "x"


def _free_emphasis(pieces: list[Piece]) -> list[Piece]:
    """Add the spaces without which Markdown reads `_重点_` or `**注意：**内容` as plain text."""
    texts = list(map(text_of, pieces))
    for index in reversed(range(1, len(pieces) - 1)):
        span = pieces[index]
        if isinstance(span, str) or span.source[0] not in "*_~":
            continue
        before, after = texts[index - 1][-1], texts[index + 1][0]
        inner, outer = (after, before) if span.kind is Kind.OPENING else (before, after)
        paired = span.kind in (Kind.OPENING, Kind.CLOSING)
        if paired and outer.isalnum() and (span.source[0] == "_" or not inner.isalnum()):
            pieces.insert(index + (span.kind is Kind.CLOSING), " ")
    return pieces
