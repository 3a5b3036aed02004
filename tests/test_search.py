"""The search's arithmetic, and its retry."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from xinda import Translator
from xinda.engine import markers
from xinda.engine.model import Model
from xinda.engine.search import price_repeats, take_best
from xinda.engine.shortlist import Shortlist

TOKENS = st.integers(10, 12)


@given(st.lists(TOKENS, max_size=8), TOKENS)
def test_a_choice_costs_by_the_length_of_the_phrase_that_it_repeats(written, choice):
    ids = [markers.START, *written, choice]
    two, three = (
        any(ids[start : start + size] == ids[-size:] for start in range(len(ids) - size))
        for size in (2, 3)
    )
    assert price_repeats(np.array([[ids[:-1]]]), np.array([[[choice]]])).item() == two + 3 * three


def test_the_same_word_after_two_spelt_slots_is_no_repeat():
    written = [markers.START, 32, markers.PAD, 100, 33, markers.PAD]
    assert price_repeats(np.array([[written]]), np.array([[[100]]])).item() == 0


def test_the_best_scores_are_those_of_a_sort():
    scores = np.random.default_rng(0).random((3, 2, 50), np.float32)[:, :, 5:]
    places, values = take_best(scores, 4)
    np.testing.assert_array_equal(places, np.argsort(-scores)[..., :4])
    np.testing.assert_array_equal(values, np.take_along_axis(scores, places, 2))


class Stutterer:
    """A network that fills a beam with openings, and would then repeat a word for ever."""

    def __init__(self, words):
        *openings, again, last = words
        self._next = {word: {again: 0} for word in openings} | {
            markers.START: {word: -0.01 * rank for rank, word in enumerate(openings)},
            again: {again: 0, last: -0.5},
            last: {markers.END: 0},
        }

    def encode(self, source, candidates):
        return {"table": candidates}

    def decode(self, inputs):
        offered = inputs["table"][inputs["columns"]]
        scores = np.full((*inputs["previous"].shape, offered.shape[2]), -50, np.float32)
        for (row, hypothesis), previous in np.ndenumerate(inputs["previous"]):
            for token, score in self._next.get(previous, {}).items():
                scores[row, hypothesis, offered[row, 0] == token] = score
        return [scores + inputs["penalties"]]


def test_a_retry_leaves_a_loop(translator):
    vocabulary = translator.model.vocabulary
    words = [
        vocabulary.texts.index(word) for word in ("打开", "查看", "创建", "删除", "文件", "目录")
    ]
    shortlist = Shortlist(
        np.array([*words, *range(5000, 5010)]), np.zeros((len(vocabulary), 1), int)
    )
    model = Model(Stutterer(words), vocabulary, shortlist)
    text = Translator(model, beam=1).translate("Open it").text
    assert text == "打开文件文件目录"  # a word twice may be right, as in 研究研究
