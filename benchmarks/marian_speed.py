"""An imported model of OPUS-MT's size beside CTranslate2: python benchmarks/marian_speed.py DATA

Both convert one Marian model with random weights to int8, and write as many tokens as they read.
Xinda is timed from text to text. CTranslate2 is given ready tokens.
"""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from peer import run_peer
from timing import Timing, Workload, compare, measure

from xinda import Glossary
from xinda.engine.folder import ModelFolder
from xinda.engine.model import Batch, Model, Results
from xinda.engine.runtime import Runtime
from xinda.engine.search import Beams
from xinda.engine.shortlist import Shortlist
from xinda.formats.files import read_lines
from xinda.lines import Line, draft_lines
from xinda.text.segments import Segment

PIECES, SHORTLISTED, SENTENCES = 65_001, 4000, 400
SIZES = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}


def build_models(folder: Path) -> None:
    """The bundled vocabulary is as large as either side's of OPUS-MT, and stands in for both."""
    from ctranslate2.converters import TransformersConverter
    from sentencepiece import SentencePieceProcessor
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    from xinda.training.marian.importing import import_marian
    from xinda.training.publishing import Judge

    (marian := folder / "marian").mkdir()
    processor = SentencePieceProcessor(model_proto=(model := ModelFolder().vocabulary.serialized))
    pieces = ["</s>", "<unk>", *processor.id_to_piece(list(range(4, len(processor))))]
    pieces += *(f"unused{n}" for n in range(len(pieces) + 1, PIECES)), "<pad>"
    files = [marian / name for name in ("source.spm", "target.spm", "vocab.json")]
    ids = json.dumps({piece: n for n, piece in enumerate(pieces)}).encode()
    for path, content in zip(files, (model, model, ids), strict=True):
        path.write_bytes(content)
    MarianTokenizer(*map(str, files)).save_pretrained(marian)
    config = MarianConfig(
        vocab_size=PIECES,
        d_model=512,
        activation_function="swish",
        scale_embedding=True,
        pad_token_id=PIECES - 1,
        decoder_start_token_id=PIECES - 1,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in SIZES.items()},
    )
    network = MarianMTModel(config)
    network.final_logits_bias[0, 0] = -1000  # so that only its length ends a translation
    network.save_pretrained(marian)
    TransformersConverter(str(marian)).convert(str(folder / "peer"), quantization="int8")
    import_marian(str(marian), folder / "xinda", "int8", (), Judge(Glossary(), 1, print))


class ForcedBeams(Beams):
    def __init__(self, searcher: Any, requests: Any, length: int, options: Any) -> None:
        super().__init__(searcher, requests, length, options)
        self._caps[:], self._first_hurry = length + 2, length


class ForcedModel(Model):
    def search_batch(self, batch: Batch) -> Results:
        found = super().search_batch(batch._replace(beams=ForcedBeams))
        assert all(len(best.ids) == batch.length for best, *_ in found)
        return found


def run_xinda(work: Workload, words: int | None) -> Timing:
    assert work.model
    folder = ModelFolder(work.model)
    whole = Shortlist.read(folder)
    shortlist = Shortlist(whole.common[-(words or 0) :], whole.translations)
    model = ForcedModel(Runtime(folder), folder.vocabulary, shortlist, work.threads)
    return measure(lambda: [line.finish() for line in draft_lines(model, work.lines, work.beam)])


def plan(data: Path, model: Path, threads: int) -> Workload:
    """Of the lines that hold no slots, since random weights would never place one."""
    vocabulary, glossary = ModelFolder(model).vocabulary, Glossary()
    lines, sentences = [], list[tuple[list[str], int]]()
    for text in read_lines(data / "dev/flores/source.en"):
        drafts = list(Line(Segment(text), glossary, vocabulary).drafts)
        if len(sentences) < SENTENCES and not any(draft.source.slots for draft in drafts):
            lines.append(text)
            for ids in (draft.request.ids for draft in drafts):
                tokens = [vocabulary.texts[n].replace(" ", "▁") or "</s>" for n in ids]
                sentences.append((tokens, int(np.ceil(len(ids) / 4)) * 4))
    return Workload(lines, None, sentences, model, 4, threads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        build_models(folder := Path(name))
        compare(
            "An imported model",
            plan(options.data, folder / "xinda", options.threads),
            options.rounds,
            {
                f"Xinda, {SHORTLISTED:,} words": partial(run_xinda, words=SHORTLISTED),
                "Xinda, no shortlist": partial(run_xinda, words=None),
                "CTranslate2": partial(run_peer, folder=folder / "peer"),
            },
        )


if __name__ == "__main__":
    main()
