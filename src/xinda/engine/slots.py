"""Sentences with slots: how the spans of masked text become markers, and come back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from xinda.engine import markers
from xinda.engine.stand_ins import Part, SpeltSentence
from xinda.engine.vocabularies import Vocabulary
from xinda.text.spans import CONTENT, MASK, MASKS, WORDS, Kind, Span, Spans, pair_tags

MAX_TOKENS = 128
"""The longest sentence that a model trains on or is given."""

MAX_POSITIONS = 192
"""The longest translation. It leaves room for the longest sentence to grow."""

_MAX_TERM_TOKENS = 12
_ROLES = {
    Kind.CODE: markers.IS_NAME,
    Kind.NAME: markers.IS_NAME,
    Kind.NUMBER: markers.IS_NUMBER,
    Kind.PLACEHOLDER: markers.IS_PLACEHOLDER,
}
_GLUE = re.compile(rf"[-:/.=@+_*]{{0,3}}(?=[{MASKS}])")


@dataclass(frozen=True, slots=True)
class Source:
    """A sentence as the encoder reads it, and the masked text that each marker stands for."""

    ids: list[int]
    slots: dict[int, str]
    parts: list[str | int]  # its text and markers, in order
    spelt: SpeltSentence | None = None  # if the model knows no markers


def annotate_term(marker: int, source: Sequence[int], target: Sequence[int]) -> list[int]:
    """Show the encoder a term together with its required translation."""
    source, target = source[:_MAX_TERM_TOKENS], target[:_MAX_TERM_TOKENS]
    return [marker, *source, markers.AS, *target, markers.TERM_END]


def encode_source(masked: str, spans: Spans, vocabulary: Vocabulary) -> Source | None:
    """Encode a well-nested sentence. None means that it has too many tokens or slots."""
    if not (parts := _number_slots(" " + vocabulary.soften_capitals(masked), spans)):
        return None
    if spelt := None if vocabulary.has_markers else SpeltSentence.of(parts):
        ids = frame(vocabulary.encode_english(spelt.english), vocabulary)
        ways = (spelling.encodings(vocabulary) for spelling in spelt.spellings.values())
        steps = sum(max(map(len, each)) + 1 for each in ways)
    else:
        ids = frame(
            [each for part in parts for each in _encode_part(*part, vocabulary)], vocabulary
        )
        steps = 0
    if max(len(ids), steps) > MAX_TOKENS:
        return None
    slots = {marker: text for text, span, marker in parts if span}
    return Source(ids, slots, [marker if span else text for text, span, marker in parts], spelt)


def frame(ids: list[int], vocabulary: Vocabulary) -> list[int]:
    return [*vocabulary.source_prefix, *ids, markers.END]


def _number_slots(masked: str, spans: Spans) -> list[Part] | None:
    """Give each slot a marker, if there are enough."""
    terms, lones, openings = iter(markers.TERMS), iter(markers.LONES), iter(markers.OPENINGS)
    parts: list[Part] = []
    closings: list[int] = []
    for text, span in _split_slots(masked, spans):
        if span is None:
            marker = markers.PAD
        elif span.kind is Kind.CLOSING:
            marker = closings.pop()
        elif not (
            marker := next({Kind.TERM: terms, Kind.OPENING: openings}.get(span.kind, lones), 0)
        ):
            return None
        elif span.kind is Kind.OPENING:
            closings.append(markers.closing_of(marker))
        parts.append((text, span, marker))
    return parts


def _encode_part(text: str, span: Span | None, marker: int, vocabulary: Vocabulary) -> list[int]:
    if span is None:
        return vocabulary.encode_english(text)
    if span.kind is Kind.TERM:
        source = vocabulary.encode_english(_as_word(vocabulary.soften_capitals(span.source)))
        return annotate_term(marker, source, vocabulary.encode_chinese(span.target))
    return (
        [marker, _ROLES.get(span.kind, markers.IS_MARKUP)] if marker in markers.LONES else [marker]
    )


def _as_word(text: str) -> str:
    return f" {text}" if text[:1].isalpha() else text


def encode_target(masked: str, source: Source, vocabulary: Vocabulary) -> list[int] | None:
    """Encode a reference translation. None means that it does not have the source's slots."""
    masked = vocabulary.target_prefix + masked
    places = sorted((masked.find(text), marker) for marker, text in source.slots.items())
    parts: list[str | int] = []
    position = 0
    for start, marker in places:
        if start < position:
            return None
        parts += masked[position:start], marker
        position = start + len(source.slots[marker])
    parts.append(masked[position:])
    if spelt := source.spelt:
        parts = ["".join(spelt.spellings[n].text if isinstance(n, int) else n for n in parts)]
    ids = encode_parts(parts, vocabulary)
    return [*ids, markers.END] if len(ids) < MAX_TOKENS else None


def encode_parts(parts: Sequence[str | int], vocabulary: Vocabulary) -> list[int]:
    """The ids of Chinese text and markers."""
    return [
        each
        for part in parts
        for each in ([part] if isinstance(part, int) else vocabulary.encode_chinese(part))
    ]


def decode_target(ids: Sequence[int], source: Source, vocabulary: Vocabulary) -> str:
    """The masked text of a translation."""
    return "".join(
        "".join(map(source.slots.__getitem__, run)) if are_slots else vocabulary.decode(list(run))
        for are_slots, run in groupby(ids, key=source.slots.__contains__)
    )


def _split_slots(masked: str, spans: Spans) -> list[tuple[str, Span | None]]:
    """Cut masked text into prose and slots, each slot with the span that gives it its role.

    Spans that no translation should part make one slot: `%s:%d`, or `<b>%s</b>`, where the
    tags hold no prose and at most one word.
    """
    closings = pair_tags(masked, spans)
    parts: list[tuple[str, Span | None]] = []
    position = 0
    while found := MASK.search(masked, position):
        start, end, span = found.start(), found.end(), spans[found[0]]
        if span.kind is Kind.OPENING:
            close = masked.index(closings[found[0]], start)
            inside = masked[start:close]
            words = [spans[held] for held in MASK.findall(inside) if spans[held].kind in WORDS]
            if len(words) < 2 and not CONTENT.search(inside):
                end, span = close + 1, words[0] if words else _WORDLESS_PAIR
        elif span.kind in _ROLES:
            while (glue := _GLUE.match(masked, end)) and spans[masked[glue.end()]].kind in _ROLES:
                end = glue.end() + 1
        if start > position:
            parts.append((masked[position:start], None))
        parts.append((masked[start:end], span))
        position = end
    return [*parts, (masked[position:], None)]


_WORDLESS_PAIR = Span(0, "", "", Kind.MARKUP)
