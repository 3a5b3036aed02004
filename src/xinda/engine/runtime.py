"""Run a model's two graphs in ONNX Runtime. The search only starts, steps and reorders.

The encoder takes `source` ids and the batch's `candidates`. It gives three groups of arrays that
only the decoder understands: a `table` for the batch, a `memory` with a row for each sentence,
and a `state` with a row for each hypothesis or, if it is `shared`, for each sentence. The decoder
takes those, the `previous` ids and their `position`, and each sentence's own `columns` among the
candidates, with `penalties` on the padding. It gives the columns' log probabilities, and the next
state.
"""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from xinda.engine import markers
from xinda.engine.folder import DECODER, ENCODER, WEIGHTS, ModelFolder
from xinda.engine.shortlist import Ids

Scores = NDArray[np.float32]
_SLOWER_FUSED = ["SkipLayerNormFusion"]

Arrays = dict[str, NDArray[Any]]


class Graphs(Protocol):
    """An exported network, or one that is still training."""

    def encode(self, source: Ids, candidates: Ids) -> Arrays: ...

    def decode(self, inputs: Arrays) -> Sequence[NDArray[Any]]: ...


class Runtime:
    """Safe to share between threads. Each batch runs on the one thread that calls it."""

    def __init__(self, model: ModelFolder) -> None:
        weights = model.read(WEIGHTS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape of input
        options.log_severity_level = 3
        options.add_external_initializers_from_files_in_memory([WEIGHTS], [weights], [len(weights)])
        self._encoder, self._decoder = (
            onnxruntime.InferenceSession(
                model.read(name),
                options,
                ["CPUExecutionProvider"],
                disabled_optimizers=_SLOWER_FUSED,
            )
            for name in (ENCODER, DECODER)
        )
        self._encoder_outputs = [output.name for output in self._encoder.get_outputs()]

    def encode(self, source: Ids, candidates: Ids) -> Arrays:
        encoded = self._encoder.run(None, {"source": source, "candidates": candidates})
        return dict(zip(self._encoder_outputs, encoded, strict=True))

    def decode(self, inputs: Arrays) -> Sequence[NDArray[Any]]:
        return self._decoder.run(None, inputs)


class Decoding:
    """A batch of sentences on its way through the decoder."""

    def __init__(self, graphs: Graphs, sources: Ids, offered: Ids) -> None:
        """`offered` holds the ids to score for each sentence, padded with 0."""
        self._graphs = graphs
        is_candidate = np.zeros(offered.max() + 1, np.bool_)
        is_candidate[offered] = True
        self._inputs: Arrays = {
            "columns": (np.cumsum(is_candidate) - 1)[offered][:, None],
            "penalties": np.where(offered == markers.PAD, np.float32(-np.inf), 0)[:, None],
            **graphs.encode(sources, np.flatnonzero(is_candidate)),
        }
        self._state = [name for name in self._inputs if name.startswith("state")]
        self._of_hypotheses = [name for name in self._state if not name.endswith("shared")]
        self._of_sentences = [
            name
            for name in self._inputs
            if name not in self._of_hypotheses and not name.startswith("table")
        ]

    def step(self, previous: Ids, position: int) -> Scores:
        """The log probability of each offered id, as [sentence, hypothesis, id]."""
        self._inputs.update(previous=previous, position=np.array([position]))
        scores: Scores
        scores, *state = self._graphs.decode(self._inputs)
        self._inputs.update(zip(self._state, state, strict=True))
        return scores

    def reorder(self, hypotheses: Ids, sentences: Ids | None = None) -> None:
        """Go on with these rows of the state, and if any have finished, with these sentences."""
        for name in self._of_hypotheses:
            self._inputs[name] = self._inputs[name].take(hypotheses, 0)
        if sentences is not None:
            moved = np.flatnonzero(sentences != np.arange(len(sentences)))
            for name in self._of_sentences:
                rows = self._inputs[name]
                rows[moved] = rows[sentences[moved]]
                self._inputs[name] = rows[: len(sentences)]
