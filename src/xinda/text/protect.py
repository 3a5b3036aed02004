"""Find what a translation must keep: markup, code, placeholders, addresses and numbers."""

import re
import sys
from collections.abc import Iterator
from functools import cache

from xinda.text import markup, numbers
from xinda.text.spans import MASKS, Kind, Span

# Repeats are bounded or possessive, so that no line takes quadratic time.
_CODE = (
    r"(?::[a-z]{1,12}){0,2}:?(?<!`)(?P<ticks>`{1,4}+).{1,1000}?(?<!`)(?P=ticks)(?!`)(?:__?\b)?"
    r"|\$\$.{1,1000}?\$\$|\\\(.{1,1000}?\\\)"
    r"|\$(?![\s{])[^$]{1,300}+(?<![\s(])\$(?![\w{])"
    r"|<(?:[a-z]{2,12}://|[\w.+-]{1,64}@)[^\s<>]{1,2000}+>"
    r"|&(?:[A-Za-z]\w{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
    rf"|{markup.VERBATIM_ELEMENT}"
)
_PRINTF = r"[-+0#']{0,3}[0-9*]{0,3}(?:\.[0-9*]{1,3})?(?:hh?|ll?|[zjtL])?[diouxXeEfFgGaAcsSpr@vqm]"
_POSITIONAL = rf"(?<![0-9])%{_PRINTF}|%[sd]|\{{(?:[:!][^{{}}\s]{{0,20}})?\}}"
_PLACEHOLDER = (
    rf"%%|%[0-9]{{1,2}}\${_PRINTF}|%\([\w.]{{1,60}}\){_PRINTF}|%[A-Z][A-Z_0-9]{{2,60}}\b%?"
    rf"|%(?!{_PRINTF})L?[0-9]{{1,2}}(?![0-9])"
    r"|\{\{.{1,500}?\}\}\}?|\{%.{1,500}?%\}|<%.{1,500}?%>"
    r"|[$%#]?\{(?![:!}])(?:[^{}]|\{[^{}]{0,300}+\}){1,300}+\}"
    r"|\$\([\w.]{1,60}\)|\$[A-Za-z_]\w*+(?:\.\w++)*+"
    r"|\$[1-9](?!\w|[.,][0-9]|[ -](?:to |thousand|[a-z]+illion|[0-9]))"
)
_URL_REST = r"(?:[^\s<>()\[\]\"`|\x80-\U0010ffff]|\([^\s<>()]{0,200}+\)){1,2000}(?<![.,;:!?'*_])"
_PATH_REST = r"[\w.~+@%/\\-]{0,1000}[\w/\\]"
_ROOTED_PATH = rf"(?<![\w/.)\]>%*}}`])(?:(?:~|\.\.?)?/(?=[A-Za-z_.])|\\\\(?=\w)){_PATH_REST}"
_ADDRESS = (
    rf"(?:[a-z][a-z0-9+]{{1,11}}://|www\.|mailto:){_URL_REST}"
    r"|[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++"
    rf"|(?:[\w-]{{1,63}}+\.){{1,6}}[a-z]{{2,6}}(?::[0-9]+)?/(?:{_URL_REST})?"
    rf"|[A-Z]:[\\/](?:(?:Program Files(?: \(x86\))?)?{_PATH_REST})?"
    r"|(?:[\w.-]{1,100}+/){1,20}(?:[\w-]++(?:\.[A-Za-z]\w{0,5}\b)++|(?![^\s.,)]))"
    r"|[\w-]++(?:\\(?![nrt])[\w.-]*\w)++"
)
_WORD = r"[A-Za-z0-9]++"
_CALL = r"(?:\(\))?"
_IDENTIFIER = (
    r"(?!(?:Ph\.D|e\.g|i\.e|[ap]\.m)\b|(?:[A-Za-z]\.){2,}+(?!\w)|[A-Z](?:\.[A-Z])++\b)"
    rf"(?:[A-Za-z][A-Za-z0-9]*+(?:-{_WORD}){{0,8}}+(?:(?:\.(?=[A-Za-z_])_*|_++|::|=){_WORD})++"
    rf"(?:[-.]{_WORD})*+"
    r"|[A-Za-z]++(?:[0-9]|(?<=[A-Z]{2})-[0-9])[A-Za-z0-9]*+(?:\.[0-9x]++\b)*+(?:\.[a-z]++)*+"
    r"|(?!(?:Ma?c|D[eiu]|L[ae])[A-Z][a-z]++\b|PhD)[A-Z]*+[a-z]++[A-Z][A-Za-z0-9]*+"
    r"|[A-Z]{2,}+[a-z]{3}[A-Za-z0-9]*+"
    r"|[A-Za-z]++(?=\(\))|[CF]#|[CcGg]\+\+"
    rf")(?:<\w++(?:, ?\w++)*+>(?![^<]{{0,200}}</))?{_CALL}"
)
_PREFIXED_IDENTIFIER = (
    rf"(?<![\w.!?)\]*-])(?:--?(?=[A-Za-z])|[@#]|\*?\.(?=[A-Za-z])){_WORD}(?:[-_.=/]{_WORD})*+"
    rf"|__[a-z_]{{1,60}}__{_CALL}"
    r"|(?<!\w)_++[A-Za-z]\w*+(?<!_)(?![^_]{0,200}(?<! )_++(?![A-Za-z0-9]))"
)
_NUMBER = r"[0-9]++(?:[-/][0-9]++){2,}+|[0-9]++(?:[.,:][0-9]++)++|0x[0-9A-Fa-f]++|[0-9]{5,}+"

_LATIN = "\t\r\n -~\xa0-\xa8\xaa-\xad\xaf-\u024f\u0300-\u036f\u1e00-\u1eff\u2000-\u2027\u202f-\u205f"
_FOREIGN = rf"(?:[0-9#*](?=\ufe0f?\u20e3))?(?:[^{_LATIN}\u20a0-\u20bf]\u200d?)++"


def _compile(foreign: str) -> re.Pattern[str]:
    from_punctuation = (
        rf"(?P<code>{_CODE}|{_ROOTED_PATH})|(?P<placeholder>{_PLACEHOLDER})"
        rf"|(?P<positional>{_POSITIONAL})|(?P<comment>{markup.COMMENT}|\\[t!-/:-@\[-`{{-~])"
        rf"|(?P<newline>(?:\\r)?\\n)|(?P<prefixed>{_PREFIXED_IDENTIFIER})"
        rf"|(?P<tag>{markup.TAG}|{markup.DELIMITER})|(?P<cell>[|\t\r\n])"
    )
    from_word = (
        rf"(?P<address>{_ADDRESS})|(?P<identifier>{_IDENTIFIER})"
        rf"|(?P<scaled>{numbers.SCALED.pattern})|(?P<number>{_NUMBER})"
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
        self._pattern = _compile(_FOREIGN if english else f"[{MASKS}]")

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
