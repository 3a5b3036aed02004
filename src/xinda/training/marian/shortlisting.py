"""Shortlists for a model whose training corpus we do not have."""

from collections.abc import Iterator

import numpy as np

from xinda.corpus.examples import Examples
from xinda.engine.folder import ModelFolder
from xinda.engine.shortlist import Ids, Shortlist, find_safe_ids
from xinda.engine.vocabularies.marian import MarianVocabulary

_COMMON_SIZES = (1000, 2000, 4000, 8000)
_RENDERINGS = 16  # of each word in the bundled lexicon


def whole_vocabulary(vocabulary: MarianVocabulary) -> Shortlist:
    """All that the model can write, which is about half of its ids."""
    ids = np.array(vocabulary.target_ids())
    return Shortlist(ids[find_safe_ids(vocabulary)[ids]], np.zeros((len(vocabulary), 0), np.int32))


def growing_shortlists(vocabulary: MarianVocabulary, examples: Examples) -> Iterator[Shortlist]:
    """The corpus's lexicon and the bundled one, each time with more of the commonest pieces."""
    counts, commonest = examples.target_counts, whole_vocabulary(vocabulary).common
    bundled = Shortlist.build(_borrow_lexicon(vocabulary), counts, vocabulary)
    both = bundled.merged_with(Shortlist.build(examples.translations, counts, vocabulary))
    for size in _COMMON_SIZES:
        yield Shortlist(np.union1d(both.common, commonest[:size]), both.translations)


def _borrow_lexicon(vocabulary: MarianVocabulary) -> Ids:
    """For each id, the bundled model's translations of its text, in this vocabulary's ids."""
    folder = ModelFolder()
    ours, lexicon = folder.vocabulary, Shortlist.read(folder).translations[:, :_RENDERINGS]
    renderings = [vocabulary.encode_chinese(text) for text in ours.texts]
    table = np.zeros((len(vocabulary), 3 * _RENDERINGS), np.int32)
    for row, text in zip(table, vocabulary.texts, strict=True):
        if text.isascii():
            likely = lexicon[ours.encode_english(text)].T.ravel().tolist()
            ids = list(dict.fromkeys(each for n in likely for each in renderings[n]))[: len(row)]
            row[: len(ids)] = ids
    return table
