"""Xinda beside CTranslate2 int8 on a network of the same shape: python benchmarks/speed.py DATA

Xinda is timed from text to text, with a glossary and its checks. CTranslate2 has no SSRU, so it
runs a Transformer of the same layers, width and vocabulary with random weights, on ready tokens,
forced to the lengths that Xinda wrote. Each run is a fresh process, and the engines take turns.
"""

import argparse
import multiprocessing
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

SETS = ("flores", "kubernetes")
PEER_BATCH_HYPOTHESES = 128  # the fastest of 32 and 128 sentences, greedy and at beam 4


@dataclass(frozen=True)
class Workload:
    lines: list[str]
    glossary: Path | None
    sentences: list[tuple[list[str], int]]  # each one's source tokens and number of output tokens
    model: Path | None
    beam: int
    threads: int


def plan(data: Path, model: Path | None, beam: int, threads: int) -> Workload:
    from xinda import Translator
    from xinda.formats.files import read_lines
    from xinda.lines import Line
    from xinda.text.segments import Segment

    lines = list(
        {line: 0 for name in SETS for line in read_lines(data / "dev" / name / "source.en")}
    )
    glossary = data / "dev/kubernetes/glossary.tsv"
    translator = Translator(model, glossary=glossary, beam=beam, threads=threads)
    requests = [
        draft.request
        for line in lines
        for draft in Line(Segment(line), translator.glossary, translator.model.vocabulary).drafts
    ]
    found = translator.model.search(requests, translator.options)
    sentences = [
        (list(map(str, each.ids)), len(best.ids))
        for each, (best, *_) in zip(requests, found, strict=True)
    ]
    return Workload(lines, glossary, sentences, model, beam, threads)


def build_peer(model: Path | None, folder: Path) -> None:
    import numpy as np
    from ctranslate2.specs import TransformerSpec

    from xinda.engine.folder import BUNDLED, ModelFolder

    ours = ModelFolder(model or BUNDLED)
    shape, size = ours.manifest.network, len(ours.vocabulary)
    width, hidden = shape["width"], shape["feed_forward"]
    rng = np.random.default_rng(0)

    def fill(linears: list[Any], *shapes: tuple[int, int]) -> None:
        for linear, matrix in zip(linears, shapes, strict=True):
            linear.weight = rng.normal(0, 0.05, matrix).astype(np.float32)

    layers = (shape["encoder_layers"], shape["decoder_layers"])
    spec = TransformerSpec.from_config(layers, shape["heads"], pre_norm=True, rms_norm=True)
    tables = [spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection]
    fill(tables[:1], (size, width))
    for table in tables:
        table.weight = tables[0].weight
    normalised = [spec.encoder, spec.decoder]
    for layer in (*spec.encoder.layer, *spec.decoder.layer):
        fill(layer.self_attention.linear, (3 * width, width), (width, width))
        fill([layer.ffn.linear_0, layer.ffn.linear_1], (hidden, width), (width, hidden))
        normalised += layer.self_attention, layer.ffn
    for layer in spec.decoder.layer:
        fill(layer.attention.linear, (width, width), (2 * width, width), (width, width))
        normalised.append(layer.attention)
    for part in normalised:
        part.layer_norm.gamma = np.ones(width, np.float32)
    tokens = ["<unk>", "<s>", "</s>", *map(str, range(3, size))]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))


def run_xinda(work: Workload) -> tuple[float, float]:
    from xinda import Translator

    translator = Translator(
        work.model, glossary=work.glossary, beam=work.beam, threads=work.threads
    )
    return measure(lambda: translator.translate(work.lines))


def run_peer(work: Workload, folder: str, batch_size: int) -> tuple[float, float]:
    sys.modules["torch"] = None  # type: ignore[assignment]  # its import would swell the peer's memory
    from ctranslate2 import Translator

    peer = Translator(folder, compute_type="int8", inter_threads=work.threads, intra_threads=1)
    by_length = defaultdict(list)
    for source, length in work.sentences:
        by_length[length].append(source)

    def translate() -> None:
        pending = [
            peer.translate_batch(
                sources,
                beam_size=work.beam,
                max_batch_size=batch_size,
                min_decoding_length=length,
                max_decoding_length=length,
                asynchronous=True,
            )
            for length, sources in sorted(by_length.items(), reverse=True)
        ]
        written = sum(len(each.result().hypotheses[0]) for batch in pending for each in batch)
        assert written == sum(length for _, length in work.sentences)

    return measure(translate)


def measure(translate: Callable[[], object]) -> tuple[float, float]:
    """The seconds that a call takes, and then the process's peak memory in MB."""
    began = time.perf_counter()
    translate()
    return time.perf_counter() - began, int(system_fact("self/status", "VmHWM").split()[0]) / 1024


def system_fact(file: str, name: str) -> str:
    return str(re.findall(rf"{name}\s*:\s*(.*)", Path("/proc", file).read_text())[0])


def in_new_process(
    function: Callable[..., tuple[float, float]], *arguments: object
) -> tuple[float, float]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


Contender = Callable[[Workload], tuple[float, float]]


def compare(work: Workload, peer_folder: str, rounds: int, ours: dict[str, Contender]) -> None:
    batch_size = PEER_BATCH_HYPOTHESES // work.beam
    peer = f"CTranslate2, batches of {batch_size}"
    contenders = ours | {peer: partial(run_peer, folder=peer_folder, batch_size=batch_size)}
    runs = defaultdict(list)
    for _ in range(rounds):
        for name, contender in contenders.items():
            runs[name].append(in_new_process(contender, work))
    tokens = sum(length for _, length in work.sentences)
    print(f"Beam {work.beam}: {len(work.sentences):,} sentences, {tokens:,} output tokens")
    for name, own in runs.items():
        seconds, megabytes = map(statistics.median, zip(*own, strict=True))
        ratios = [theirs[0] / mine[0] for mine, theirs in zip(own, runs[peer], strict=True)]
        print(
            f"  {name:30}{tokens / seconds:8,.0f} tokens/s{megabytes:6.0f} MB   ratio "
            f"{statistics.median(ratios):.2f} (from {min(ratios):.2f} to {max(ratios):.2f})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    features = set(system_fact("cpuinfo", "flags").split()) & {"avx2", "avx512_vnni", "amx_int8"}
    print(
        system_fact("cpuinfo", "model name"),
        *sorted(features),
        f"{options.threads} threads",
        sep=", ",
    )
    with tempfile.TemporaryDirectory() as folder:
        build_peer(options.model, Path(folder))
        for beam in (1, 4):
            work = plan(options.data, options.model, beam, options.threads)
            compare(work, folder, options.rounds, {"Xinda": run_xinda})


if __name__ == "__main__":
    main()
