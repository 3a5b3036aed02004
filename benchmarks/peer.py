"""CTranslate2 int8 with random weights, on ready tokens, at its best settings."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from timing import Sentence, Timing, Workload, measure

OPUS_MT = {"encoder_layers": 6, "decoder_layers": 6, "width": 512, "feed_forward": 2048, "heads": 8}
OPUS_MT_PIECES = 65_001

_BATCH_HYPOTHESES = 128


def build_peer(shape: Mapping[str, int], pieces: int, folder: Path) -> Path:
    """A Transformer whose tokens are named by their numbers. CTranslate2 has no SSRU."""
    from ctranslate2.specs import TransformerSpec

    width, hidden = shape["width"], shape["feed_forward"]
    rng = np.random.default_rng(0)

    def fill(linears: list[Any], *shapes: tuple[int, int]) -> None:
        for linear, matrix in zip(linears, shapes, strict=True):
            linear.weight = rng.normal(0, 0.05, matrix).astype(np.float32)

    layers = (shape["encoder_layers"], shape["decoder_layers"])
    spec = TransformerSpec.from_config(layers, shape["heads"], pre_norm=True, rms_norm=True)
    tables = [spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection]
    fill(tables[:1], (pieces, width))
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
    tokens = ["<unk>", "<s>", "</s>", *map(str, range(3, pieces))]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.validate()
    spec.optimize("int8")
    folder.mkdir()
    spec.save(str(folder))
    return folder


def give_shortlist(folder: Path, common: list[int], translations: list[list[int]]) -> None:
    """As a vocabulary map, in which each token may also be copied."""
    rows = {"": common} | {str(n): [n, *filter(None, ids)] for n, ids in enumerate(translations)}
    lines = (f"{source}\t{' '.join(map(str, ids))}\n" for source, ids in rows.items())
    (folder / "vmap.txt").write_text("".join(lines))


def run_peer(work: Workload, folder: Path, has_shortlist: bool = False) -> Timing:
    sys.modules["torch"] = None  # type: ignore[assignment]  # which it imports only to convert
    from ctranslate2 import Translator

    workers, threads = (1, work.threads) if work.one_by_one else (work.threads, 1)
    peer = Translator(
        str(folder), compute_type="int8", inter_threads=workers, intra_threads=threads
    )

    def translate(batches: list[list[Sentence]]) -> None:
        """Each batch writes its mean length: it has no padding, and no stragglers to wait for."""
        lengths = [max(1, round(np.mean([length for _, length in each]))) for each in batches]
        pending = [
            peer.translate_batch(
                [source for source, _ in batch],
                beam_size=work.beam,
                min_decoding_length=length,
                max_decoding_length=length,
                use_vmap=has_shortlist,
                asynchronous=True,
            )
            for batch, length in zip(batches, lengths, strict=True)
        ]
        for results, length in zip(pending, lengths, strict=True):
            assert all(len(each.result().hypotheses[0]) == length for each in results)

    size = 1 if work.one_by_one else _BATCH_HYPOTHESES // max(2, work.beam)
    ordered = sorted(work.sentences, key=lambda sentence: -len(sentence[0]))
    translate([ordered[-1:]])
    batches = [ordered[n : n + size] for n in range(0, len(ordered), size)]
    return measure(lambda: translate(batches))[0], 0  # its memory includes our imports
