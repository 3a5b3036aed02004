"""How much of translating is matrix products, and how near they come to the core's peak."""

import json
import math
import tempfile
import timeit
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import onnx
import onnxruntime
from timing import Workload, measure

from xinda import Translator

_PRODUCT = "MatMulIntegerToFloat"
_LARGE = 1024


def describe_products(work: Workload) -> str:
    """On one core. The profiler slows the rest, so the whole is timed again without it."""
    lines = work.lines[::3]

    def open_translator() -> Translator:
        return Translator(work.model, glossary=work.glossary, beam=work.beam, threads=1)

    translator = open_translator()
    whole, _ = measure(lambda: translator.translate(lines))
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.enable_profiling, options.profile_file_prefix = True, f"{folder}/profile"
        with patch("onnxruntime.SessionOptions", lambda: options):
            graphs: Any = (translator := open_translator()).model._searcher.graphs
        translator.translate(lines)
        events = [
            event
            for session in (graphs._encoder, graphs._decoder)
            for event in json.loads(Path(session.end_profiling()).read_text())
            if event["args"].get("op_name") == _PRODUCT
        ]
    seconds = sum(event["dur"] for event in events) / 1e6
    operations, peak = sum(map(_count_operations, events)), _find_peak()
    return (
        f"{1 - seconds / whole:.0%} of the time is outside int8 products; they run at "
        f"{operations / seconds / peak:.0%} of the peak of {peak / 1e9:.0f} GOP/s, "
        f"and the whole at {operations / whole / peak:.0%}"
    )


def _count_operations(event: dict[str, Any]) -> int:
    (inputs,), (outputs,) = (
        event["args"][f"{n}_type_shape"][0].values() for n in ("input", "output")
    )
    return 2 * inputs[-1] * math.prod(outputs)


def _find_peak() -> float:
    """The operations a second of one large product."""
    graph = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["" : 21]> product (uint8[{_LARGE}, {_LARGE}] x) '
        f"=> (int32[{_LARGE}, {_LARGE}] y) {{ y = MatMulInteger(x, weights) }}"
    )
    ones = np.ones((_LARGE, _LARGE), np.int8)
    graph.graph.initializer.append(onnx.numpy_helper.from_array(ones, "weights"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    inputs = {"x": ones.view(np.uint8)}
    return (
        2 * _LARGE**3 / min(timeit.repeat(lambda: session.run(None, inputs), number=1, repeat=20))
    )
