"""Checks on a finished line for what must survive: terms, placeholders, code and tags.

They read only the text, so they hold for anyone's translation, and do not trust the search.
"""

from collections import Counter
from collections.abc import Iterator

from xinda.glossary import Matches
from xinda.quality.results import Problem, ProblemKind, Term
from xinda.text.spans import Kind, Span

_PROBLEMS: dict[Kind, ProblemKind] = {
    Kind.CODE: "placeholder",
    Kind.NAME: "placeholder",
    Kind.PLACEHOLDER: "placeholder",
    Kind.SYMBOL: "placeholder",
    Kind.NUMBER: "number",
}


def find_placed_terms(matches: Matches, chinese: str) -> tuple[Term, ...]:
    """A term is placed if one of its targets stands in the text, and no other term claims it."""
    placed = set()
    # The longest go first, or 负载 would claim a part of 负载均衡器.
    for match in sorted(matches.terms, key=lambda match: -len(match.span.target)):
        for target in match.targets:
            if target in chinese:
                chinese = chinese.replace(target, "\0", 1)
                placed.add(match.span.start)
                break
    return tuple(
        Term(match.span.source, match.span.target, match.span.start in placed)
        for match in matches.terms
    )


def check_slots(matches: Matches, terms: tuple[Term, ...], chinese: str) -> list[Problem]:
    protected = [span for span in matches.spans if span.kind is not Kind.TERM]
    return [
        *(
            Problem("term", f"“{term.source}” is not translated as “{term.target}”")
            for term in terms
            if not term.placed
        ),
        *_check_near_misses(matches, chinese),
        *_check_presence(protected, chinese),
        *_check_order(protected, chinese),
    ]


def _check_near_misses(matches: Matches, chinese: str) -> Iterator[Problem]:
    for miss in matches.near_misses:
        targets = [target or miss.entry.source for target in miss.entry.targets]
        if not any(target in chinese for target in targets):
            yield Problem(
                "near_miss",
                f"“{miss.text}” is {miss.reason}, so “{targets[0]}” was not required for it",
            )


def _check_presence(protected: list[Span], chinese: str) -> Iterator[Problem]:
    kinds = {span.target: span.kind for span in protected}
    for target, wanted in Counter(span.target for span in protected).items():
        if chinese.count(target) < wanted:
            yield Problem(_PROBLEMS.get(kinds[target], "tag"), f"{target.strip()} is missing")


def _check_order(protected: list[Span], chinese: str) -> Iterator[Problem]:
    position = 0
    for span in protected:
        if span.ordered and span.target in chinese:
            if (found := chinese.find(span.target, position)) < 0:
                yield Problem(_PROBLEMS.get(span.kind, "tag"), f"{span.target} is out of order")
                return
            position = found + len(span.target)
