"""Train Eole on Tatoeba: python benchmarks/eole_training.py DATA EOLE SYSTEM STEPS...

EOLE is the `eole` command of another environment. Each number of steps is a run of its own, with
its own decay, as each of Xinda's runs is. Only the time in training steps counts. The precision
is the one that Xinda chooses on this machine, unless `--precision` says another.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from xinda import Glossary
from xinda.formats.files import read_lines
from xinda.formats.pairs import read_pairs
from xinda.quality.scores import score
from xinda.text.scripts import to_simplified
from xinda.training.machine import Machine
from xinda.translator import count_cores

PIECES_A_SIDE = 4000  # few, since Eole's softmax covers them all
TRAINING = {
    "model_path": "model",
    "optim": "adamw",
    "adam_beta2": 0.98,
    "decay_method": "cosine",
    "warmup_steps": 100,
    "batch_type": "tokens",
    "batch_size": 1000,
    "normalization": "tokens",
    "max_grad_norm": 1,
    "dropout": [0],
    "attention_dropout": [0],
    "self_attn_backend": "pytorch",
    "log_attention_entropy": False,
    "num_workers": 0,
    "bucket_size": 20_000,
}
SYSTEMS: dict[str, dict[str, Any]] = {
    "transformer": {
        "model": {
            "architecture": "transformer",
            "hidden_size": 160,
            "heads": 4,
            "rope_config": {"rotary_theta": 10_000},
            "transformer_ff": 480,
            "encoder": {"layers": 3},
            "decoder": {"layers": 2},
            "embeddings": {
                "word_vec_size": 160,
                "position_encoding_type": "Rotary",
                "normalize": True,
            },
            "share_decoder_embeddings": True,
        },
        "training": {"learning_rate": 2e-3, "param_init_method": "normal", "param_init": 0.04},
    },
    "lstm": {
        "model": {
            "architecture": "rnn",
            "hidden_size": 256,
            "layers": 1,
            "input_feed": 0,
            "encoder": {"encoder_type": "brnn"},
            "embeddings": {"word_vec_size": 256},
            "share_decoder_embeddings": True,
        },
        "training": {"learning_rate": 7e-3},
    },
}
PROGRESS = re.compile(r"\d+/\s*(\d+) tok/s;\s*(\d+) sec")


class Rival:
    def __init__(self, command: Path, data: Path, folder: Path) -> None:
        self._command, self._folder = command, folder
        english, chinese = zip(*read_pairs(data / "train.tsv.xz"), strict=True)
        self._sources, self._references = zip(*read_pairs(data / "test.tsv"), strict=True)
        self._english = self._learn_pieces("src", list(english))
        self._chinese = self._learn_pieces("tgt", list(map(to_simplified, chinese)))
        self._write_pieces("test", self._english, list(self._sources))

    def train(self, system: str, steps: int, precision: str) -> tuple[int, int]:
        """Target tokens a second, and seconds."""
        run = {"train_steps": steps, "save_checkpoint_steps": steps, "compute_dtype": precision}
        settings = SYSTEMS[system] | {
            "data": {"tatoeba": {"path_src": "src", "path_tgt": "tgt"}},
            "src_vocab": "src.vocabulary",
            "tgt_vocab": "tgt.vocabulary",
            "seed": 1,
            "overwrite": True,
            "report_every": steps,
            "training": TRAINING | SYSTEMS[system]["training"] | run,
        }
        speed, seconds = PROGRESS.findall(self._run("train", settings))[-1]
        return int(speed), int(seconds)

    def bleu(self) -> float:
        files = {"model_path": "model", "src": "test", "output": "output"}
        search = {"beam_size": 4, "max_length": 60, "self_attn_backend": "pytorch"}
        self._run("predict", files | search)
        texts = [self._chinese.decode(line.split()) for line in read_lines(self._folder / "output")]
        return score(self._sources, texts, self._references, Glossary()).bleu

    def _learn_pieces(self, side: str, texts: list[str]) -> SentencePieceProcessor:
        SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_prefix=self._folder / side,
            vocab_size=PIECES_A_SIDE,
            normalization_rule_name="identity",  # or Chinese punctuation would lose its width
            add_dummy_prefix=side == "src",
            minloglevel=2,
        )
        model = SentencePieceProcessor(str(self._folder / f"{side}.model"))
        pieces = model.id_to_piece(list(range(model.eos_id() + 1, len(model))))
        (self._folder / f"{side}.vocabulary").write_text("\n".join(pieces), encoding="utf-8")
        self._write_pieces(side, model, texts)
        return model

    def _write_pieces(self, name: str, model: SentencePieceProcessor, texts: list[str]) -> None:
        lines = "".join(f"{' '.join(pieces)}\n" for pieces in model.encode(texts, out_type=str))
        (self._folder / name).write_text(lines, encoding="utf-8")

    def _run(self, action: str, settings: dict[str, Any]) -> str:
        (self._folder / "settings.yaml").write_text(json.dumps(settings))  # JSON is YAML
        command = [str(self._command), action, "--config", "settings.yaml"]
        finished = subprocess.run(command, cwd=self._folder, capture_output=True, text=True)
        if finished.returncode:
            sys.exit(finished.stderr)
        return finished.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("eole", type=Path)
    parser.add_argument("system", choices=SYSTEMS)
    parser.add_argument("steps", type=int, nargs="+")
    parser.add_argument("--precision", choices=("bf16", "fp32"))
    options = parser.parse_args()
    is_halved = Machine.choose(count_cores()).dtype is torch.bfloat16
    precision = options.precision or ("bf16" if is_halved else "fp32")
    with tempfile.TemporaryDirectory() as folder:
        rival = Rival(options.eole.absolute(), options.data / "bench/tatoeba", Path(folder))
        for steps in options.steps:
            speed, seconds = rival.train(options.system, steps, precision)
            print(
                f"Eole's {options.system} in {precision}, {steps:,} steps in {seconds} s: "
                f"BLEU {rival.bleu():.1f}, trains {speed:,} tokens/s",
                flush=True,
            )


if __name__ == "__main__":
    main()
