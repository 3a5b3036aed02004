"""Shortlists for a model whose training corpus we do not have."""

import re
from collections.abc import Iterator

import numpy as np

from xinda.corpus.examples import Examples
from xinda.engine import markers
from xinda.engine.folder import ModelFolder
from xinda.engine.shortlist import MARKUP, Ids, Shortlist, find_safe_ids
from xinda.engine.vocabularies.marian import MarianVocabulary

_COMMON_SIZES = (1000, 2000, 4000, 8000)
_RENDERINGS = 16  # of each word in the bundled lexicon


def whole_vocabulary(vocabulary: MarianVocabulary) -> Shortlist:
    """All that the model can write, which is about half of its ids.

    Markup is offered where the source has it, with or without a space before it.
    """
    ids, translations = np.array(vocabulary.target_ids()), np.zeros((len(vocabulary), 4), np.int32)
    for number in np.flatnonzero(vocabulary.matching(MARKUP)):
        marks = re.findall(MARKUP, vocabulary.texts[number])
        forms = _with_and_without_space(vocabulary, marks)[: translations.shape[1]]
        translations[number, : len(forms)] = forms
    return Shortlist(ids[find_safe_ids(vocabulary)[ids]], translations)


def growing_shortlists(vocabulary: MarianVocabulary, examples: Examples) -> Iterator[Shortlist]:
    """The corpus's lexicon and the bundled one, each time with more of the commonest pieces."""
    whole, lexicons = (
        whole_vocabulary(vocabulary),
        (_borrow_lexicon(vocabulary), examples.translations),
    )
    for size in _COMMON_SIZES:
        shortlist = Shortlist(whole.common[:size], whole.translations)
        for lexicon in lexicons:
            shortlist = shortlist.extended(lexicon, examples.target_counts, vocabulary)
        yield shortlist


def _with_and_without_space(vocabulary: MarianVocabulary, texts: list[str]) -> list[int]:
    ids = (
        n for text in texts for space in ("", " ") for n in vocabulary.encode_chinese(space + text)
    )
    return [n for n in dict.fromkeys(ids) if n != markers.UNKNOWN]


def _borrow_lexicon(vocabulary: MarianVocabulary) -> Ids:
    """For each id, the bundled model's translations of its text, in this vocabulary's ids."""
    folder = ModelFolder()
    ours, lexicon = folder.vocabulary, Shortlist.read(folder).translations[:, :_RENDERINGS]
    renderings = [_with_and_without_space(vocabulary, [text.strip()]) for text in ours.texts]
    table = np.zeros((len(vocabulary), 3 * _RENDERINGS), np.int32)
    for row, text in zip(table, vocabulary.texts, strict=True):
        if text.isascii():
            likely = lexicon[ours.encode_english(text)].T.ravel().tolist()
            ids = list(dict.fromkeys(each for n in likely for each in renderings[n]))[: len(row)]
            row[: len(ids)] = ids
    return table
