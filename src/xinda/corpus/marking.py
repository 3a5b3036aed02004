"""Find the spans that both sides of a pair share, and mask them alike."""

import re
from dataclasses import dataclass

from xinda.glossary import Glossary
from xinda.text.protect import chinese_protector, find_spans
from xinda.text.spans import MASK, Kind, Span, Spans, mask, next_mask, pair_tags, text_of, unmask
from xinda.text.typography import fill, space_scripts

_MAY_BE_TRANSLATED = frozenset({Kind.NAME, Kind.NUMBER, Kind.SYMBOL})


@dataclass(frozen=True, slots=True)
class Pair:
    """Masked English and Chinese that hold the same masks, each once."""

    english: str
    chinese: str
    spans: Spans

    def unmasked(self) -> tuple[str, str]:
        chinese = "".join(map(text_of, fill(space_scripts(self.chinese), self.spans)))
        return unmask(self.english, self.spans), chinese


def mark_pair(english: str, chinese: str) -> Pair | None:
    """Mask a pair. None means that code or a placeholder stands on one side only.

    Emphasis, links and bullets on one side only are removed, since the words still agree.
    """
    english, spans = mask(english, find_spans(english))
    found_in_chinese = chinese_protector().find_spans(chinese)
    chinese, chinese_spans = mask(
        chinese, [span for span in found_in_chinese if not _is_scaled(span, chinese)]
    )
    if not spans and not chinese_spans:
        return Pair(english, chinese, spans)

    unmatched = _by_likeness(english, spans)
    renamed: dict[str, str] = {}
    for likeness, groups in _by_likeness(chinese, chinese_spans).items():
        for masks in groups:
            if unmatched.get(likeness):
                renamed.update(zip(masks, unmatched[likeness].pop(0), strict=True))
    left_over = {character for groups in unmatched.values() for character in "".join(groups)}
    for character in chinese_spans.keys() - renamed.keys():
        if (text := _as_plain_text(chinese_spans[character])) is None:
            return None
        renamed[character] = text
    chinese = MASK.sub(lambda found: renamed[found[0]], chinese)

    for character in sorted(left_over):
        span = spans[character]
        # The Chinese has no spans for symbols, foreign words or amounts in 万 and 亿.
        if span.kind in _MAY_BE_TRANSLATED and (found := _find_literally(span.target, chinese)):
            chinese = chinese[: found.start()] + character + chinese[found.end() :]
        elif (text := _as_plain_text(spans.pop(character))) is None:
            return None
        else:
            english = english.replace(character, text)
    return Pair(english, chinese, spans)


def mark_terms(pair: Pair, glossary: Glossary) -> Pair:
    """Mask the glossary's terms too, where the Chinese uses their targets."""
    english, chinese, spans = pair.english, pair.chinese, dict(pair.spans)
    for term, *_ in reversed(glossary.find_terms(pair.english, []).terms):
        # From the last to the first, so that repeated terms pair up in order.
        before, target, after = chinese.rpartition(term.target)
        if target:
            character = next_mask(spans)
            spans[character] = term
            english = english[: term.start] + character + english[term.end :]
            chinese = before.rstrip() + character + after.lstrip()
    return Pair(english, chinese, spans)


def _is_scaled(span: Span, chinese: str) -> bool:
    return span.kind is Kind.NUMBER and chinese[span.end :].lstrip().startswith(("万", "亿"))


def _by_likeness(masked: str, spans: Spans) -> dict[str, list[str]]:
    """Group lone masks by their text, and pairs of masks by their opening tag's name.

    A link's address or a tag's attributes often differ in a translation.
    """
    closings = pair_tags(masked, spans)
    groups: dict[str, list[str]] = {}
    for character, span in spans.items():
        if span.kind is Kind.OPENING:
            name = span.source.partition(" ")[0]
            groups.setdefault(f"pair {name}", []).append(character + closings[character])
        elif span.kind is not Kind.CLOSING:
            groups.setdefault(span.target.strip("`"), []).append(character)
    return groups


def _as_plain_text(span: Span) -> str | None:
    """What becomes of a span that has no counterpart, or None if that spoils the pair."""
    if span.kind in _MAY_BE_TRANSLATED:
        return None if MASK.search(span.source) else span.source
    if span.kind in (Kind.OPENING, Kind.CLOSING) or (span.kind is Kind.BLOCK and not span.start):
        return ""
    return None


def _find_literally(text: str, chinese: str) -> re.Match[str] | None:
    if text.isascii():
        return None
    amount = text.rstrip("万亿")
    return re.search(f"(?<![0-9.]){re.escape(amount)} ?{text[len(amount) :]}(?!亿)", chinese)
