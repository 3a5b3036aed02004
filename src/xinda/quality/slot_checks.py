"""Checks on a finished line for what must survive: terms, placeholders, code and tags.

They read only the text, so they hold for anyone's translation, and do not trust the search.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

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


def problem_kind(span: Span) -> ProblemKind:
    return _PROBLEMS.get(span.kind, "tag")


def find_placed_terms(matches: Matches, chinese: str) -> tuple[Term, ...]:
    """A term is placed if one of its targets stands in the text, and no other term claims it."""
    terms = []
    # The longest go first, or 负载 would claim a part of 负载均衡器.
    for span, targets, entry in sorted(matches.terms, key=lambda match: -len(match.span.target)):
        if found := next(
            filter(None, (_spelling(target).search(chinese) for target in targets)), None
        ):
            chinese = chinese[: found.start()] + "\0" * len(found[0]) + chinese[found.end() :]
        target, place = (found[0], found.start()) if found else (span.target, None)
        terms.append(Term(span.source, target, bool(found), entry.source, span.start, place))
    return tuple(sorted(terms, key=lambda term: term.start))


@lru_cache(maxsize=10_000)
def _spelling(target: str) -> re.Pattern[str]:
    """Translators differ on the space in API 网关, and it makes no other term."""
    parts = re.findall(r"[!-~]+(?: [!-~]+)*|[^ -~]+", target)
    # AI is not placed by OpenAI, but Pod is by Pods, and after the escape \n.
    before = r"(?:(?<![A-Za-z])|(?<=\\[A-Za-z]))" if re.match("[A-Za-z]", target) else ""
    after = "(?=s?(?![A-Za-z]))" if re.match("[A-Za-z]", target[-1:]) else ""
    return re.compile(before + " ?".join(map(re.escape, parts)) + after)


def check_terms(matches: Matches, terms: tuple[Term, ...], chinese: str) -> Iterator[Problem]:
    for term in terms:
        if not term.placed:
            yield Problem("term", f"“{term.source}” is not translated as “{term.target}”")
    if matches.forbidden:
        allowed = [target for match in matches.terms for target in match.targets]
        for word in find_forbidden(matches.forbidden, allowed, chinese):
            yield forbidden_problem(word, matches)
    for miss in matches.near_misses:
        targets = [target or miss.entry.source for target in miss.entry.targets]
        if not any(_spelling(target).search(chinese) for target in targets):
            detail = f"“{miss.text}” is {miss.reason}, so “{targets[0]}” was not required for it"
            yield Problem("near_miss", detail)


def find_forbidden(forbidden: Iterable[str], allowed: Iterable[str], chinese: str) -> list[str]:
    """The forbidden words that stand in a text other than inside an allowed target."""
    found = []
    for word in forbidden:
        rest = chinese
        for target in allowed:
            rest = rest.replace(target, "\0") if word in target else rest
        found += [word] * (word in rest)
    return found


def forbidden_problem(word: str, matches: Matches) -> Problem:
    return Problem("forbidden", f"“{word}” is forbidden for “{matches.forbidden[word]}”")


def check_spans(spans: list[Span], chinese: str) -> Iterator[Problem]:
    """Each protected span must be there as often as in the source, and the ordered in order."""
    protected = [span for span in spans if span.kind is not Kind.TERM]
    kinds = {span.target: problem_kind(span) for span in protected}
    for target, wanted in Counter(span.target for span in protected).items():
        if chinese.count(target) < wanted:
            yield Problem(kinds[target], f"{target.strip()} is missing")
            del kinds[target]
    position = 0
    for span in protected:
        if span.ordered and span.target in kinds:
            if (found := chinese.find(span.target, position)) < 0:
                yield Problem(kinds[span.target], f"{span.target} is out of order")
                return
            position = found + len(span.target)
