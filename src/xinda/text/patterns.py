"""How code, placeholders, addresses and identifiers look, each with an example.

Repeats are bounded or possessive, so that no line takes quadratic time. The patterns are compiled
with `re.ASCII`.
"""

import re

from xinda.text import markup


def _either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


CODE = _either(
    # `make all`, :func:`open`
    r"(?::[a-z]{1,12}){0,2}:?(?<!`)(?P<ticks>`{1,4}+).{1,1000}?(?<!`)(?P=ticks)(?!`)(?:__?\b)?",
    r"\$\$.{1,1000}?\$\$|\\\(.{1,1000}?\\\)",  # $$x$$, \(x\)
    # $x^2$, but not the words between two prices
    r"\$(?![\s{]|[0-9.,]++ [^$]{0,300}?[a-z]{2} )[^$]{1,300}+(?<![\s(])\$(?![\w{])",
    r"<(?:[a-z]{2,12}://|[\w.+-]{1,64}@)[^\s<>]{1,2000}+>",  # <https://example.org>
    r"&(?:[A-Za-z]\w{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});",  # &amp;
    r"(?<![\w:]):[a-z][a-z0-9_+-]{1,40}+:(?![\w`])",  # :tada:
    markup.VERBATIM_ELEMENT,  # <code>make all</code>
)

_PRINTF = r"[-+0#']{0,3}[0-9*]{0,3}(?:\.[0-9*]{1,3})?(?:hh?|ll?|[zjtL])?[diouxXeEfFgGaAcsSpr@vqm]"

POSITIONAL = _either(
    rf"(?<![0-9])%(?:{_PRINTF}|[0-9]*<PRI\w+>)",  # %.2f, %<PRIu64>
    r"%[sd](?![a-z]{2})",  # 0%d, but not 100%done
    r"\{(?:[:!][^{}\s]{0,20})?\}",  # {}, {:>5}
)

PLACEHOLDER = _either(
    rf"%%|%[0-9]{{1,2}}\${_PRINTF}|%\([\w.]{{1,60}}\){_PRINTF}",  # %1$s, %(name)s
    r"(?<![0-9])%[A-Z][A-Z_0-9]{2,60}\b%?",  # %PATH%
    rf"(?<![0-9])%(?!{_PRINTF})[-_]?[A-Za-z]\b",  # %H
    rf"%(?!{_PRINTF})L?[0-9]{{1,2}}(?![0-9])",  # %1
    r"\{\{.{1,500}?\}\}\}?|\{%.{1,500}?%\}|<%.{1,500}?%>",  # {{ order.id }}, {% if a %}
    r"[$%#]?\{(?![:!}])(?:[^{}]|\{[^{}]{0,300}+\}){1,300}+\}",  # {user}, ${HOME}
    r"\$t\([^()]{1,200}+\)|\$\([\w.]{1,60}\)|\$[A-Za-z_]\w*+(?:\.\w++)*+",  # $t(key), $(CC), $HOME
    r"\$[1-9](?!\w|[.,][0-9]|[ -](?:to |thousand|[a-z]+illion|[0-9]))",  # $1, but not $1 million
    r"(?<!\S):[a-z]\w++(?!:)",  # :attribute
)


def addresses(letters: str) -> tuple[str, str]:
    """Addresses that start with a mark, and those that start with a word.

    They may hold `letters` beyond ASCII.
    """
    word = rf"\w{letters}"
    url_rest = (
        rf"(?:[!#-'*-;=?-Z\\^_a-{{}}~{letters}]|\([^\s<>()]{{0,200}}+\)|\[\w{{0,50}}+\](?=[=\[]))"
        r"{1,2000}(?<![.,;:!?'*_])"
    )
    path_rest = rf"[{word}.~+@%/\\-]{{0,1000}}[{word}/\\]"
    # /etc/hosts, ~/notes, \\server\share
    rooted = rf"(?<![\w/.)\]>%*}}`])(?:(?:~|\.\.?)?/(?=[A-Za-z_.])|\\\\(?=\w)){path_rest}"
    return rooted, _either(
        rf"(?i:[a-z][a-z0-9+]{{1,11}}://|www\.|mailto:){url_rest}",  # https://example.org/a
        rf"[{word}.+-]{{1,64}}+@[\w-]++(?:\.[\w-]++)++",  # ops@example.org
        rf"(?:[\w-]{{1,63}}+\.){{1,6}}[a-z]{{2,6}}(?::[0-9]+)?/(?:{url_rest})?",  # example.org/a
        rf"[A-Z]:[\\/](?:(?:Program Files(?: \(x86\))?)?{path_rest})?",  # C:\Temp
        # src/main.rs, docs/
        r"(?:[\w.-]{1,100}+/){1,20}(?:[\w-]++(?:\.[A-Za-z]\w{0,5}\b)++|(?![^\s.,)]))",
        r"[\w-]{1,100}+(?:\\(?![nrt])[\w.-]*\w)++",  # DOMAIN\user
    )


_WORD = r"[A-Za-z0-9]++"
_CALL = r"(?:\(\))?"
_ABBREVIATION = r"(?:Ph\.D|e\.g|i\.e|[ap]\.m)\b|(?:[A-Za-z]\.){2,}+(?!\w)|[A-Z](?:\.[A-Z])++\b"
_GENERIC = r"(?:<\w++(?:, ?\w++)*+>(?![^<]{0,200}</))?"  # Vec<T>
_NAME = _either(
    r"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}",  # a UUID
    r"(?=[0-9]++[a-f]++[0-9])[0-9a-f]{7,128}+\b",  # 9fceb02
    r"[0-9][\w-]{0,60}+(?:\.[a-z]{2,6})++\b",  # 12306.cn
    r"v?[0-9]++(?:\.[0-9]++){2}[-+][A-Za-z]\w*+(?:\.[0-9]++)++",  # 1.2.3-beta.1
    # a.b.c, max_size, std::vec, mode=fast
    rf"[A-Za-z][A-Za-z0-9]*+(?:-{_WORD}){{0,8}}+(?:(?:\.(?=[A-Za-z_])_*|_++|::|=){_WORD})++"
    rf"(?:[-.]{_WORD})*+",
    # Q9, UTF-8, v1.2
    r"[A-Za-z]++(?:[0-9]|(?<=[A-Z]{2})-[0-9])[A-Za-z0-9]*+(?:\.[0-9x]++\b)*+(?:\.[a-z]++)*+",
    # camelCase, but not McDonald
    r"(?!(?:Ma?c|D[eiu]|L[ae])[A-Z][a-z]++\b|PhD)[A-Z]*+[a-z]++[A-Z][A-Za-z0-9]*+",
    r"[A-Z]{2,}+[a-z]{3}[A-Za-z0-9]*+",  # XMLParser
    r"[A-Za-z]++(?=\(\))|[CF]#|[CcGg]\+\+",  # open(), C#
)

# Only words that hardly ever name a member: Parallel.For, ast.If and mail.To are identifiers.
_OPENERS = "Although|Because|But|During|However|Please|The|There|These|They|This|Those|We|You"

UNSPACED_END = rf"(?<=[^\s.])\.(?=(?:{_OPENERS}),? [^\s(=])"
"""A sentence's end that has lost its space, as in pasted text: "It failed.The log says why"."""

IDENTIFIER = f"(?!{_ABBREVIATION}|[A-Za-z]++{UNSPACED_END}){_NAME}{_GENERIC}{_CALL}"

PREFIXED_IDENTIFIER = _either(
    # --dry-run, @user, *.txt
    rf"(?<![\w.!?)\]*-])(?:--?(?=[A-Za-z])|[@#]|\*?\.(?=[A-Za-z])){_WORD}(?:[-_.=/]{_WORD})*+",
    rf"__[a-z_]{{1,60}}__{_CALL}",  # __init__
    r"(?<!\w)_++[A-Za-z]\w*+(?<!_)(?![^_]{0,200}(?<! )_++(?![A-Za-z0-9]))",  # _private, not _a b_
)

_NUMBERED = "Equation", "Example", "Fig.", "Figure", "Listing", "Section", "Table"
_AFTER_NUMBERED = _either(*(f"(?<={re.escape(word)} )" for word in _NUMBERED))

NUMBER = _either(
    r"[0-9]++(?:[-/][0-9]++){2,}+",  # 2024-01-02
    r"[0-9]++(?:[.,:][0-9]++)++",  # 1,250.50 and 9:30
    rf"{_AFTER_NUMBERED}(?:[0-9]++|[A-Z])-[0-9]++\b(?![.,][0-9])",  # Figure 3-2
    r"0x[0-9A-Fa-f]++|[0-9]{5,}+",
)

_LATIN = (
    "\t\r\n -~\xa0-\xa8\xaa-\xad\xaf-\u024f\u0300-\u036f\u1e00-\u1eff\u2000-\u2027\u202f-\u205f"
)

FOREIGN = rf"(?:[0-9#*](?=\ufe0f?\u20e3))?(?:[^{_LATIN}\u20a0-\u20bf]\u200d?)++"
"""Another script, or an emoji with its modifiers."""
