"""Find the entries of a glossary that contradict each other, or will do harm."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from xinda.glossary.entries import Entry
from xinda.glossary.forms import Case, case_of, fold
from xinda.text.english import COMMON_WORDS, FUNCTION_WORDS
from xinda.text.typography import HAN_CHARACTER

_CLAUSE_MARK = re.compile("[，。！？；]|^[我你他她][们的是在有]|[了吗呢吧]$")


class Finding(NamedTuple):
    place: str
    kind: Literal["conflict", "duplicate", "common word", "clause"]
    detail: str


def lint(rows: Iterable[tuple[str, Entry]]) -> Iterator[Finding]:
    """`rows` holds each row's place and entry."""
    earlier: dict[str, list[tuple[str, Entry]]] = {}
    for place, entry in rows:
        # An acronym and a word, such as IT and it, are different terms.
        is_exact = case_of(entry, False) is Case.EXACT
        same = earlier.setdefault(entry.source if is_exact else fold(entry.source), [])
        comparisons = (_compare(entry, *other) for other in same[:10])
        if found := next(filter(None, comparisons), None):
            yield Finding(place, *found)
        same.append((place, entry))
        yield from _find_harm(place, entry)


def _compare(
    entry: Entry, place: str, other: Entry
) -> tuple[Literal["conflict", "duplicate"], str] | None:
    if both := {*entry.targets, *other.targets} & {*entry.forbidden, *other.forbidden}:
        return (
            "conflict",
            f"“{min(both)}” is both allowed and forbidden for “{entry.source}”; see {place}",
        )
    if (entry.targets, entry.forbidden) == (other.targets, other.forbidden):
        return "duplicate", f"“{entry.source}” repeats {place}"
    if entry.targets and other.targets and entry.targets[0] != other.targets[0]:
        here, there = (each.targets[0] or each.source for each in (entry, other))
        return "conflict", f"“{entry.source}” is “{here}” here, but “{there}” at {place}"
    return None


def _find_harm(place: str, entry: Entry) -> Iterator[Finding]:
    source, target = entry.source, entry.targets[0] if entry.targets else ""
    is_common = source.lower() in FUNCTION_WORDS or source in COMMON_WORDS
    if (
        entry.targets
        and is_common
        and case_of(entry, False) is not Case.EXACT
        and not entry.exceptions
    ):
        detail = f"“{source}” has many senses, and every one would become “{target or source}”"
        yield Finding(place, "common word", detail)
    words = len(source) if source.isupper() else len(source.split())
    is_long = len(HAN_CHARACTER.findall(target)) > 4 * words + 4
    if is_long or (
        _CLAUSE_MARK.search(target) and len(target) > 2 * words + 3 and source[-1].isalnum()
    ):
        yield Finding(
            place, "clause", f"“{target}” is too long to stand for “{source}” in a sentence"
        )
