"""The few hundred ids that a sentence's translation may use, so that the rest are never scored."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from xinda.engine import markers
from xinda.engine.folder import SHORTLIST, ModelFolder
from xinda.engine.vocabularies import Vocabulary

Ids = NDArray[np.integer[Any]]

_COMMON = 400
_TRANSLATIONS = 48
_OWN_TRANSLATIONS = 16  # suffice for a model that has learnt from no other corpus
MARKUP = r"[<>&*_`\[\]{}|\\#]"


@dataclass(frozen=True)
class Shortlist:
    common: Ids  # offered to every sentence
    translations: Ids  # [source id, rank], padded with 0

    @classmethod
    def build(cls, translations: Ids, counts: Ids, vocabulary: Vocabulary) -> Self:
        empty = cls(np.zeros(0, np.int32), np.zeros((len(vocabulary), 0), np.int32))
        wide = empty.extended(translations, counts, vocabulary, _COMMON)
        return cls(wide.common, wide.translations[:, :_OWN_TRANSLATIONS].copy())

    @classmethod
    def read(cls, model: ModelFolder) -> Self:
        return cls(**model.arrays(SHORTLIST))

    def serialize(self) -> bytes:
        smallest = np.min_scalar_type(len(self.translations))
        arrays = {name: ids.astype(smallest) for name, ids in vars(self).items()}
        return safetensors.numpy.save(arrays)

    def extended(
        self,
        translations: Ids,
        counts: Ids,
        vocabulary: Vocabulary,
        more_common: int = _COMMON // 4,
    ) -> Self:
        """With a corpus's commonest ids, and its translations in turn with the present ones."""
        is_safe = find_safe_ids(vocabulary)
        commonest = np.argsort(-counts * is_safe, kind="stable")[:more_common]
        commonest = commonest[(is_safe & (counts > 0))[commonest]]
        common = np.concatenate([self.common, commonest[~np.isin(commonest, self.common)]])
        is_safe[common] = False
        newer = np.where(is_safe[translations], translations, 0)
        newer[: markers.FIRST_TEXT_ID] = 0
        in_turn = np.zeros((len(newer), 2 * _TRANSLATIONS), np.int32)
        for turn, table in enumerate((_packed(newer), self.translations)):
            in_turn[:, turn::2][:, : table.shape[1]] = table
        order = np.argsort(in_turn, axis=1, kind="stable")
        np.put_along_axis(
            in_turn, order, _without_repeats(np.take_along_axis(in_turn, order, 1)), 1
        )
        return type(self)(common, _packed(in_turn))

    def choose(self, sources: Ids, copied: Ids) -> Ids:
        """For each padded source: its translations, its ids to copy and the common ones; 0 pads."""
        common = np.broadcast_to(self.common, (len(sources), len(self.common)))
        ids = np.hstack([common, copied, self.translations[sources].reshape(len(sources), -1)])
        ids = np.sort(_without_repeats(np.sort(ids.astype(np.int32))))[:, ::-1]
        return ids[:, : np.count_nonzero(ids, axis=1).max()]


def find_safe_ids(vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """Characters that could forge markup are not safe to offer: only a source can bring them in."""
    is_safe = ~vocabulary.matching(MARKUP)
    is_safe[: vocabulary.first_safe_id] = False
    return is_safe


def _without_repeats(sorted_rows: Ids) -> Ids:
    sorted_rows[:, 1:] *= sorted_rows[:, 1:] != sorted_rows[:, :-1]
    return sorted_rows


def _packed(rows: Ids) -> Ids:
    """The first ids of each row that are not padding."""
    order = np.argsort(rows == 0, axis=1, kind="stable")[:, :_TRANSLATIONS]
    return np.take_along_axis(rows, order, 1)
