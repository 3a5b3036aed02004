"""Audit a translation that the search did not make: a person's, or a memory's.

A person may write 1250 for 1,250 or 【确定】 for [OK], so only what would break something is held
to the letter.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from xinda.glossary import Glossary, Matches
from xinda.quality.results import Problem, Translation
from xinda.quality.slot_checks import check_spans, check_terms, find_placed_terms, problem_kind
from xinda.quality.wording_checks import check_numbers
from xinda.text.protect import chinese_protector, find_spans
from xinda.text.spans import Kind, Span, mask

_NUMBERED = re.compile(r"%[0-9]+\$")
_TAG_NAME = re.compile(r"</?[\w:.-]+")


def audit(english: str, chinese: str, matches: Matches) -> Translation:
    terms = find_placed_terms(matches, chinese)
    problems = list(check_terms(matches, terms, chinese))
    if english.strip() and not chinese.strip():
        return Translation(
            english, chinese, terms, (Problem("omission", "there is no translation"),)
        )
    wanted, found = find_spans(english), chinese_protector().find_spans(chinese)
    problems += _check_markup(wanted, found, chinese)
    problems += check_numbers(_prose(english, wanted), chinese)
    return Translation(english, chinese, terms, tuple(problems))


def audit_all(units: Iterable[tuple[str, str, str]], glossary: Glossary) -> Iterator[Translation]:
    """Audit each source and translation, given with its place, and hold them to each other."""
    firsts: dict[str, tuple[str, str]] = {}
    for place, english, chinese in units:
        result = audit(english, chinese, glossary.find_terms(english, find_spans(english)))
        if english.strip() and chinese.strip():
            first, first_place = firsts.setdefault(" ".join(english.split()), (chinese, place))
            if "".join(first.split()) != "".join(chinese.split()):
                problem = Problem("inconsistent", f"the same source is “{first}” at {first_place}")
                result = replace(result, problems=(*result.problems, problem))
        yield result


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
    if _NUMBERED.search(chinese) and not any(_NUMBERED.match(span.source) for span in wanted):
        # Numbering is how a translator may move %s and %d.
        wanted = [replace(span, ordered=False) for span in wanted]
        found = [replace(span, source=_NUMBERED.sub("%", span.source)) for span in found]
        chinese = _NUMBERED.sub("%", chinese)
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
    is_tag = span.kind is not Kind.CODE and "id=" not in span.source
    tag = _TAG_NAME.match(span.source) if is_tag and " " in span.source else None
    return tag[0] if tag else span.source
