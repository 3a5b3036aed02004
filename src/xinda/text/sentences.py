"""Cut a masked line into the sentences that the model translates."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sentencex import get_sentence_boundaries

from xinda.text.patterns import UNSPACED_END
from xinda.text.spans import MASK, WORDS, Kind, Spans, pair_tags
from xinda.text.typography import HAN, WIDE_MARKS

_MAY_HOLD_SEVERAL = re.compile(r"[.!?…](?:[^\w\s]{0,20}+\s|[A-Z])")
_UNSPACED_END = re.compile(UNSPACED_END)
_NO_END = re.compile(
    r"(?:\b(?:approx|incl|resp|esp|cf|al|etc|[ap]\.m|Inc|Ltd|Corp)\.|\.\.\.|…|[!?][\"”’')]+)"
    r"\s+(?=[a-z0-9(])|\b[ap]\.m\.\s+(?=[A-Z][a-z]+day|[A-Z]{2,4}\b)"
)
# From the best place to cut an overlong sentence to the worst.
_CLAUSE_ENDS = [
    re.compile(pattern)
    for pattern in (
        r"[.!?;][\"”’)]?\s+",
        r":\s+|\s[—–]\s|,\s+(?=(?:and|but|or|so|which|while|because|although|then)\b)",
        r",\s+",
        r"\s(?=(?:and|but|or|which|while|because|when|where|that|with)\b)",
        r"\s+",
        r".",
    )
]
_EDGE_KINDS = frozenset({Kind.MARKUP, Kind.BREAK, Kind.BLOCK, Kind.SYMBOL})
_PAIR_KINDS = frozenset({Kind.OPENING, Kind.CLOSING})
_CHINESE_END = re.compile(f"[{HAN}{WIDE_MARKS}]")


@dataclass(frozen=True, slots=True)
class Sentence:
    """Masked text for the model, between the markup and spaces that it need not see.

    A pair of tags that spans sentences is closed and reopened around the split, so that `text`
    is well nested. `borrowed` holds the masks added for that, which the output leaves out.
    """

    before: str
    text: str
    after: str
    borrowed: str = ""


def split_sentences(masked: str, spans: Spans, fits: Callable[[str], bool]) -> list[Sentence]:
    """Cut a line at blocks and sentence ends, then at clauses until each part `fits`."""
    blocks = _split_blocks(masked, spans)
    parts = deque(part for block in blocks for part in split_english(block, spans))
    closings = pair_tags(masked, spans)
    open_tags: list[str] = []
    sentences = []
    while parts:
        part = parts.popleft()
        sentence, still_open = _frame(part, open_tags, closings, spans)
        if fits(sentence.text) or len(part) == 1:
            sentences.append(sentence)
            open_tags = still_open
        else:
            parts.extendleft(reversed(_halve(part, spans)))
    return sentences


def _frame(
    part: str, open_before: list[str], closings: dict[str, str], spans: Spans
) -> tuple[Sentence, list[str]]:
    """A part of a line as a well-nested sentence, and the tags that are open after it."""
    # Tags that are open before the part and after it do not concern it.
    untouched, stack = len(open_before), open_before.copy()
    for character in MASK.findall(part):
        if spans[character].kind is Kind.OPENING:
            stack.append(character)
        elif spans[character].kind is Kind.CLOSING:
            stack.pop()
            untouched = min(untouched, len(stack))
    reopened = "".join(open_before[untouched:])
    suspended = "".join(closings[opening] for opening in reversed(stack[untouched:]))
    whole = reopened + part + suspended
    start, end = find_prose(whole, spans)
    return Sentence(whole[:start], whole[start:end], whole[end:], reopened + suspended), stack


def join_sentences(sentences: Sequence[Sentence], texts: Sequence[str], spans: Spans) -> str:
    """Put the line together again, with `texts` in the place of the sentences' own.

    Chinese has no spaces between sentences. Those around structure stay.
    """
    parts: list[str] = []
    gap = ""
    for sentence, text in zip(sentences, texts, strict=True):
        before, text, after = (
            part.translate(dict.fromkeys(map(ord, sentence.borrowed)))
            for part in (sentence.before, text, sentence.after)
        )
        gap += before
        if text:
            kinds = {spans[character].kind for character in MASK.findall(gap)}
            if parts and kinds <= _PAIR_KINDS and _ends_in_chinese(parts[-1], spans):
                gap = gap.replace(" ", "")
            parts += gap, text
            gap = ""
        gap += after
    return "".join(parts) + gap


def _ends_in_chinese(masked: str, spans: Spans) -> bool:
    tail = MASK.sub(
        lambda found: spans[found[0]].target * (spans[found[0]].kind in WORDS), masked[-20:]
    )
    return bool(_CHINESE_END.search(tail[-1:]))


def split_english(masked: str, spans: Spans) -> list[str]:
    """Cut text at its sentence ends. The parts join up to the text again."""
    if not _MAY_HOLD_SEVERAL.search(masked):
        return [masked]
    prose = MASK.sub(lambda found: found[0] if spans[found[0]].kind in WORDS else " ", masked)
    false_ends = {found.end() for found in _NO_END.finditer(prose)}
    starts = (sentence["start_index"] for sentence in get_sentence_boundaries("en", prose))
    end = len(prose.rstrip())
    cuts = [
        start
        for start in starts
        if prose[start - 1 : start].isspace() and start not in false_ends and start < end
    ]
    cuts += (found.end() for found in _UNSPACED_END.finditer(prose))
    return _cut(masked, [_before_openings(masked, spans, cut) for cut in sorted(cuts)])


def split_chinese(text: str) -> list[str]:
    """Cut Chinese text after each sentence's last mark, outside quotations and brackets."""
    return re.findall(r"(?:“[^“”]*”|（[^（）]*）|[^。！？])+[。！？]*[”’）]*", text)


def _split_blocks(masked: str, spans: Spans) -> list[str]:
    blocks = (found for found in MASK.finditer(masked) if spans[found[0]].kind is Kind.BLOCK)
    return _cut(masked, [edge for block in blocks for edge in block.span()])


def _halve(text: str, spans: Spans) -> list[str]:
    """Cut at the best kind of clause end that stands near the middle."""
    margin = len(text) // 5
    for pattern in _CLAUSE_ENDS:
        ends = [found.end() for found in pattern.finditer(text, margin, len(text) - margin)]
        if cuts := [end for end in ends if end < len(text)]:
            break
    cut = min(cuts, key=lambda cut: abs(cut - len(text) // 2))
    earlier = _before_openings(text, spans, cut)
    return _cut(text, [earlier if earlier > margin else cut])


def _before_openings(text: str, spans: Spans, cut: int) -> int:
    """Move a cut back so that opening tags stay with the text that they open."""
    for position in range(cut - 1, -1, -1):
        if (span := spans.get(text[position])) and span.kind is Kind.OPENING:
            cut = position
        elif not text[position].isspace():
            break
    return cut


def _cut(text: str, cuts: list[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)]) if start < end]


def find_prose(text: str, spans: Spans) -> tuple[int, int]:
    """The range of well-nested `text` inside its outer spaces, lone markup and enclosing pairs."""

    def is_edge(character: str) -> bool:
        span = spans.get(character)
        return span.kind in _EDGE_KINDS if span else character.isspace()

    closings = pair_tags(text, spans)
    start, end = 0, len(text)
    while start < end:
        if is_edge(text[start]):
            start += 1
        elif is_edge(text[end - 1]):
            end -= 1
        elif closings.get(text[start]) == text[end - 1]:
            start, end = start + 1, end - 1
        else:
            break
    return start, end
