"""One segment's way to the model and back: spans, sentences and slots, typography and checks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from xinda.engine.model import Model
from xinda.engine.rules import Rules
from xinda.engine.search import DEFAULT_BEAM, MAX_BEAM, Hypothesis, Request, SearchOptions
from xinda.engine.slots import Source, decode_target, encode_source
from xinda.engine.vocabularies import Vocabulary
from xinda.glossary import Glossary, Matches
from xinda.memory import Memory, mask_markup
from xinda.quality.audit import audit
from xinda.quality.obscenities import find_added_obscenities
from xinda.quality.results import Problem, Translation
from xinda.quality.slot_checks import (
    check_spans,
    check_terms,
    find_forbidden,
    find_placed_terms,
    forbidden_problem,
)
from xinda.quality.wording_checks import check_stranded, check_wording, count_short_repeats
from xinda.text.copies import drop_doubled_terms, mend_copies
from xinda.text.scripts import Script, is_chinese, to_script
from xinda.text.segments import Segment
from xinda.text.sentences import Sentence, find_prose, join_sentences, split_sentences
from xinda.text.spans import MASK, Kind, Span, Spans, mask, next_mask, text_of, unmask
from xinda.text.typography import fill, punctuate, space_scripts

_ENGLISH_LETTER = re.compile("[A-Za-z]")
_SURELY_TOO_LONG = 2000  # characters
_MAY_FOLLOW_ITSELF = {"", *"的地会能要为在有对中时用"}  # as in 目的的 and 功能能


class _Faults(NamedTuple):
    """The gravest first."""

    unwanted_words: int  # forbidden by the glossary, or obscene
    problems: int
    # The rest are too unsure to report, but another hypothesis is likelier right.
    echoes: int
    short_repeats: int
    was_mended: bool


@dataclass(slots=True)
class Draft:
    """A sentence that needs the model, and the best that the model has made of it so far."""

    sentence: Sentence
    source: Source
    request: Request
    matches: Matches
    spans: Spans
    script: Script
    text: str = ""
    ids: Sequence[int] = ()
    confidence: float = 0.0
    problems: Sequence[Problem] = ()
    faults: _Faults | None = None

    def consider(self, hypotheses: Sequence[Hypothesis], vocabulary: Vocabulary) -> None:
        """Take the first hypothesis that has no fault, or else the one with the least."""
        english = self.sentence.text
        for hypothesis in hypotheses:
            written = space_scripts(
                punctuate(decode_target(hypothesis.ids, self.source, vocabulary))
            )
            text = mend_copies(english, drop_doubled_terms(written, self.spans), vocabulary.knows)
            problems = [*check_wording(english, text), *check_stranded(english, text, self.spans)]
            forbidden = self._find_forbidden(text)
            problems += (forbidden_problem(word, self.matches) for word in forbidden)
            unwanted = forbidden + self._find_obscene(text)
            for word in unwanted:
                self._ban(word, list(hypothesis.written or hypothesis.ids), vocabulary)
            echoes = self._count_echoes(hypothesis.ids, vocabulary)
            repeats = count_short_repeats(english, text)
            faults = _Faults(len(unwanted), len(problems), echoes, repeats, text != written)
            if self.faults is None or faults < self.faults:
                self.text, self.ids, self.confidence = text, hypothesis.ids, hypothesis.confidence
                self.problems, self.faults = problems, faults
            if not any(faults):
                return

    def _count_echoes(self, ids: list[int], vocabulary: Vocabulary) -> int:
        """The terms whose ends the model writes again, as in 调度器器."""
        return sum(
            span.kind is Kind.TERM and span.target[1:].endswith(text)
            for marker, following in pairwise(ids)
            for span in map(self.spans.__getitem__, MASK.findall(self.source.slots.get(marker, "")))
            if (text := vocabulary.texts[following]) not in _MAY_FOLLOW_ITSELF
        )

    def _find_forbidden(self, text: str) -> list[str]:
        words = self.matches.forbidden
        return find_forbidden(words, (), to_script(text, self.script)) if words else []

    def _find_obscene(self, text: str) -> list[str]:
        words = find_added_obscenities(unmask(self.sentence.text, self.spans), text)
        return [to_script(word, self.script) for word in words]

    def _ban(self, word: str, ids: list[int], vocabulary: Vocabulary) -> None:
        """Take the id that completes a word away from any later search."""
        spelt = word.replace(" ", "")
        for end, last in enumerate(ids, 1):
            if spelt in to_script(vocabulary.decode(ids[:end]), self.script).replace(" ", ""):
                self.request = self.request._replace(banned=self.request.banned | {last})
                return

    @property
    def uses_unwanted_word(self) -> bool:
        return bool(self.faults and self.faults.unwanted_words)

    @property
    def repeats_itself(self) -> bool:
        has_short_repeats = bool(self.faults and self.faults.short_repeats)
        return has_short_repeats or any(problem.kind == "repetition" for problem in self.problems)


class Line:
    """A segment cut into sentences. Once its `drafts` have been searched, it can `finish`."""

    def __init__(
        self,
        segment: Segment,
        glossary: Glossary,
        vocabulary: Vocabulary,
        memory: Memory | None = None,
        script: Script = "zh-Hans",
    ) -> None:
        self._script = script
        self._segment, self._vocabulary, self._memory = segment, vocabulary, memory
        protected = segment.find_spans()
        self._matches = glossary.find_terms(segment.text, protected)
        masked, self._spans = mask(segment.text, self._matches.spans)
        self._sources: dict[str, Source | None] = {}
        self._reused: dict[str, str] = {}
        self._sentences = [] if is_chinese(segment.text, protected) else self._split(masked)
        self._drafts = {
            number: self._draft(sentence, source)
            for number, sentence in enumerate(self._sentences)
            if (source := self._sources.get(sentence.text))
        }

    @property
    def drafts(self) -> Iterable[Draft]:
        return self._drafts.values()

    def _split(self, masked: str) -> list[Sentence]:
        """A memory may hold a paragraph whole, with or without the markup around it."""
        if self._memory:
            for start, end in (
                (len(masked) - len(masked.lstrip()), len(masked.rstrip())),
                find_prose(masked, self._spans),
            ):
                if self._recall(masked[start:end]):
                    return [Sentence(masked[:start], masked[start:end], masked[end:])]
        return split_sentences(masked, self._spans, self._take)

    def _take(self, masked: str) -> bool:
        """Recall or encode a sentence, and say whether that could be done or was not needed."""
        if self._recall(masked) or not _ENGLISH_LETTER.search(masked):
            return True
        if len(masked) > _SURELY_TOO_LONG:
            return False
        self._sources[masked] = encode_source(masked, self._spans, self._vocabulary)
        return self._sources[masked] is not None

    def _recall(self, masked: str) -> bool:
        chinese = self._memory.recall(unmask(masked, self._spans)) if self._memory else None
        if chinese and (reused := mask_markup(chinese, masked, self._spans)):
            self._reused[masked] = reused
        return masked in self._reused

    def _draft(self, sentence: Sentence, source: Source) -> Draft:
        rules = Rules.of(source, self._spans, sentence.borrowed)
        request = Request(source.ids, rules, source.spelt)
        return Draft(sentence, source, request, self._matches, self._spans, self._script)

    def finish(self) -> Translation:
        english, script = self._segment.text, self._script
        is_changed = self._drafts or self._reused or self._has_converted_span(self._spans)
        if not (self._sentences and is_changed):
            return Translation(english, english, pieces=self._segment.pieces())
        for span in self._spans.values():
            if span.kind is Kind.NUMBER:
                span.target = to_script(span.target, script)
        texts = [self._render(number) for number in range(len(self._sentences))]
        pieces = fill(join_sentences(self._sentences, texts, self._spans), self._spans)
        chinese = "".join(map(text_of, pieces))
        checked = audit(english, chinese, self._matches) if self._reused else self._check(chinese)
        found_in_drafts = (problem for draft in self.drafts for problem in draft.problems)
        return replace(
            checked,
            problems=tuple(dict.fromkeys([*checked.problems, *found_in_drafts])),
            from_memory=bool(self._reused),
            confidence=min((draft.confidence for draft in self.drafts), default=None),
            pieces=pieces,
        )

    def _check(self, chinese: str) -> Translation:
        terms = find_placed_terms(self._matches, chinese)
        problems = (
            *check_terms(self._matches, terms, chinese),
            *check_spans(self._matches.spans, chinese),
        )
        return Translation(self._segment.text, chinese, terms, problems)

    def _render(self, number: int) -> str:
        """Masks keep the script's conversion away from code and from the user's own targets."""
        text, script = self._sentences[number].text, self._script
        if number in self._drafts:
            return to_script(self._drafts[number].text, script)
        if text in self._reused:
            return self._seal(to_script(self._reused[text], script))
        return (
            to_script(punctuate(text), script)
            if self._has_converted_span(MASK.findall(text))
            else text
        )

    def _seal(self, reused: str) -> str:
        """Make spans of a person's words, so that nothing respaces or escapes them."""
        parts = []
        for part in filter(None, MASK.split(reused)):
            span = self._spans.get(part)
            if span is None or span.kind is Kind.TERM:
                text = span.target if span else part
                self._spans[part := next_mask(self._spans)] = Span(0, text, text, Kind.REUSED)
            parts.append(part)
        return "".join(parts)

    def _has_converted_span(self, masks: Iterable[str]) -> bool:
        spans = map(self._spans.__getitem__, masks)
        return any(span.kind is Kind.TERM or span.target != span.source for span in spans)


def search(model: Model, drafts: Iterable[Draft], options: SearchOptions) -> list[Draft]:
    """Let each draft consider what the model makes of it, and return them all."""
    searched = []
    for draft, found in model.search_each(((draft, draft.request) for draft in drafts), options):
        draft.consider(found, model.vocabulary)
        searched.append(draft)
    return searched


def search_and_retry(model: Model, drafts: Iterable[Draft], options: SearchOptions) -> None:
    """Search once, more widely where a check fails, and on until no unwanted word is left."""
    searched = search(model, drafts, options)
    failed = [
        draft
        for draft in searched
        if draft.problems or draft.repeats_itself or draft.uses_unwanted_word
    ]
    wider = replace(options, beam=min(MAX_BEAM, max(DEFAULT_BEAM, 2 * options.beam)))
    while failed:
        bans = [draft.request.banned for draft in failed]
        search(model, [draft for draft in failed if not draft.repeats_itself], wider)
        repeating = [draft for draft in failed if draft.repeats_itself]
        search(model, repeating, replace(wider, shun_repeats=True))
        failed = [
            draft
            for draft, banned in zip(failed, bans, strict=True)
            if draft.uses_unwanted_word and draft.request.banned != banned
        ]


def draft_lines(model: Model, texts: Sequence[str], beam: int = 1) -> list[Line]:
    """Search just once, for a network that fails so many checks that more would not mend it."""
    glossary = Glossary()
    lines = [Line(Segment(text), glossary, model.vocabulary) for text in texts]
    search(model, (draft for line in lines for draft in line.drafts), SearchOptions(beam))
    return lines
