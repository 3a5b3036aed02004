"""Audit a translation that the search did not make: a person's, or a memory's.

A person may write 1250 for 1,250 or 【确定】 for [OK], so only what would break something is held
to the letter.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from xinda.formats.documents import Unit
from xinda.formats.messages import simplify_choices
from xinda.glossary import Glossary, Matches
from xinda.quality.results import Problem, Translation
from xinda.quality.slot_checks import check_spans, check_terms, find_placed_terms, problem_kind
from xinda.quality.wording_checks import check_numbers, doubt_wording
from xinda.text.protect import chinese_protector, find_spans
from xinda.text.sentences import split_english
from xinda.text.spans import Kind, Span, mask

_NUMBERED = re.compile(r"%([0-9]{1,2})\$[-+.0-9]*[A-Za-z@]|\{([0-9]{1,2})(?::[^{}]*)?\}")
_PROSE_ATTRIBUTE = re.compile(r"""\s(?:(?:title|alt|placeholder|aria-label)=|["'])""")


def audit(english: str, chinese: str, matches: Matches) -> Translation:
    terms = find_placed_terms(matches, chinese)
    problems = list(check_terms(matches, terms, chinese))
    if english.strip() and not chinese.strip():
        return Translation(
            english, chinese, terms, (Problem("omission", "there is no translation"),)
        )
    source, target = (
        simplify_choices(english),
        _without_numbering(simplify_choices(chinese), english),
    )
    wanted, found = find_spans(source), chinese_protector().find_spans(target)
    if "元" in target:  # so $5 was a price, and no placeholder
        wanted = [
            span
            for span in wanted
            if not re.fullmatch(r"\$[0-9]", span.source) or span.source in target
        ]
    problems += _check_markup(wanted, found, target)
    problems += check_numbers(_prose(source, wanted), target)
    return Translation(english, chinese, terms, tuple(problems))


def audit_all(units: Iterable[Unit], glossary: Glossary) -> Iterator[Translation]:
    """Audit each unit, and hold those with one source to one translation."""
    firsts: dict[tuple[str, str], Unit] = {}
    for unit in units:
        _, english, chinese, context = unit
        spans = find_spans(english)
        result = audit(english, chinese, glossary.find_terms(english, spans))
        problems = list(result.problems)
        if english.strip() and chinese.strip():
            first = firsts.setdefault((" ".join(english.split()), context), unit)
            if "".join(first.target.split()) != "".join(chinese.split()):
                detail = f"the same source is “{first.target}” at line {first.line}"
                problems.append(Problem("inconsistent", detail))
            sentences = len(split_english(*mask(english, spans)))
            problems += doubt_wording(
                simplify_choices(english), simplify_choices(chinese), sentences
            )
        yield replace(result, problems=tuple(problems))


def _without_numbering(chinese: str, english: str) -> str:
    """Numbers let a translator move `%s` or `{}`. Put those back in the order of their numbers."""
    if _NUMBERED.search(english):
        return chinese
    numbered = sorted(_NUMBERED.finditer(chinese), key=_argument_of)
    if list(map(_argument_of, numbered)) != list(range(len(numbered))):
        return chinese
    plain = (re.sub(r"[0-9]+\$?", "", found[0], count=1) for found in numbered)
    return _NUMBERED.sub(lambda _: next(plain), chinese)


def _argument_of(found: re.Match[str]) -> int:
    """`%1$s` and `{0}` both take the first."""
    return int(found[1]) - 1 if found[1] else int(found[2])


def _is_exact(span: Span) -> bool:
    """Whether a span is a placeholder, code or a tag. An entity may stand for punctuation."""
    if span.kind is Kind.CODE:
        return span.source[0] != "&"
    return span.kind is Kind.PLACEHOLDER or span.source.startswith(("<", "]("))


def _prose(english: str, spans: list[Span]) -> str:
    """The text without the spans whose digits are no numbers."""
    return mask(english, [span for span in spans if span.kind is not Kind.NUMBER])[0]


def _check_markup(wanted: list[Span], found: list[Span], chinese: str) -> Iterator[Problem]:
    wanted, found = list(filter(_is_exact, wanted)), list(filter(_is_exact, found))
    # A translator may rightly change an attribute, such as a link's title.
    wanted = [replace(span, target=_likeness(span)) for span in wanted]
    missing = list(check_spans(wanted, chinese))
    yield from missing
    spare = Counter(map(_likeness, found)) - Counter(span.target for span in wanted)
    for span in found:
        if span.kind is not Kind.CODE and spare.pop(_likeness(span), 0):
            yield Problem(problem_kind(span), f"{span.source} is not in the source")
    pairs = [
        sum(span.kind is Kind.CLOSING and span.source[0] == "<" for span in side)
        for side in (wanted, found)
    ]
    if not missing and pairs[1] < pairs[0]:
        yield Problem("tag", "the tags are not properly nested")


def _likeness(span: Span) -> str:
    """A tag up to its first attribute that holds prose."""
    return span.source if span.kind is Kind.CODE else _PROSE_ATTRIBUTE.split(span.source)[0]
