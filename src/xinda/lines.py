"""One line's way to the model and back: spans, sentences and slots, then typography and checks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from xinda.engine.rules import Rules
from xinda.engine.search import Hypothesis, Request
from xinda.engine.slots import Source, decode_target, encode_source
from xinda.engine.vocabulary import Vocabulary
from xinda.glossary import Glossary
from xinda.quality.results import Problem, Translation
from xinda.quality.slot_checks import check_slots, find_placed_terms
from xinda.quality.wording_checks import check_wording
from xinda.text.protect import find_spans
from xinda.text.scripts import Script, is_chinese, to_script
from xinda.text.sentences import Sentence, join_sentences, split_sentences
from xinda.text.spans import MASK, Kind, mask
from xinda.text.typography import fill, punctuate, space_scripts

_ENGLISH_LETTER = re.compile("[A-Za-z]")
_SURELY_TOO_LONG = 2000  # characters


@dataclass(slots=True)
class Draft:
    """A sentence that needs the model, and the best that the model has made of it so far."""

    sentence: Sentence
    source: Source
    request: Request
    text: str = ""
    problems: list[Problem] | None = None

    def consider(self, hypotheses: Sequence[Hypothesis], vocabulary: Vocabulary) -> None:
        """Take the first hypothesis that passes the checks, or else fails the fewest."""
        for hypothesis in hypotheses:
            text = space_scripts(punctuate(decode_target(hypothesis.ids, self.source, vocabulary)))
            problems = check_wording(self.sentence.text, text)
            if self.problems is None or len(problems) < len(self.problems):
                self.text, self.problems = text, problems
            if not problems:
                return


class Line:
    """A line cut into sentences. Once its `drafts` have been searched, it can `finish`."""

    def __init__(self, text: str, glossary: Glossary, vocabulary: Vocabulary) -> None:
        self._text, self._vocabulary = text, vocabulary
        self._is_chinese = is_chinese(text)
        self._matches = glossary.find_terms(text, find_spans(text))
        masked, self._spans = mask(text, self._matches.spans)
        self._sources: dict[str, Source | None] = {}
        self._sentences = (
            [] if self._is_chinese else split_sentences(masked, self._spans, self._fits)
        )
        self._drafts = {
            number: Draft(sentence, source, Request(source.ids, self._rules(sentence, source)))
            for number, sentence in enumerate(self._sentences)
            if (source := self._sources.get(sentence.text))
        }

    @property
    def drafts(self) -> Iterable[Draft]:
        return self._drafts.values()

    def _fits(self, masked: str) -> bool:
        """Encode a sentence if it can be. One without English words needs no model."""
        if not _ENGLISH_LETTER.search(masked):
            return True
        if len(masked) > _SURELY_TOO_LONG:
            return False
        self._sources[masked] = encode_source(masked, self._spans, self._vocabulary)
        return self._sources[masked] is not None

    def _rules(self, sentence: Sentence, source: Source) -> Rules:
        return Rules.of(source, self._spans, sentence.borrowed)

    def finish(self, script: Script) -> Translation:
        if self._is_chinese or not (self._drafts or self._has_converted_span(self._spans)):
            return Translation(self._text, self._text)
        for span in self._spans.values():
            if span.kind is Kind.NUMBER:
                span.target = to_script(span.target, script)
        # Masks keep the conversion of the script away from code and from the user's own targets.
        texts = [to_script(self._render(number), script) for number in range(len(self._sentences))]
        text = fill(join_sentences(self._sentences, texts, self._spans), self._spans)
        terms = find_placed_terms(self._matches, text)
        problems = check_slots(self._matches, terms, text)
        problems += (problem for draft in self.drafts for problem in draft.problems or ())
        return Translation(self._text, text, terms, tuple(problems))

    def _render(self, number: int) -> str:
        if number in self._drafts:
            return self._drafts[number].text
        text = self._sentences[number].text
        return punctuate(text) if self._has_converted_span(MASK.findall(text)) else text

    def _has_converted_span(self, masks: Iterable[str]) -> bool:
        spans = map(self._spans.__getitem__, masks)
        return any(span.kind is Kind.TERM or span.target != span.source for span in spans)
