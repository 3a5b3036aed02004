"""Train from scratch, and score: python benchmarks/training.py DATA TASK [SYSTEM...]

Each system has all the cores that this process may use, for the task's minutes.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from toy_language import NOUNS, make_pairs

from xinda import Glossary, Translator
from xinda.engine.folder import ModelFolder
from xinda.formats.pairs import read_aligned, read_pairs, write_pairs
from xinda.quality.scores import score

RECIPES = Path(__file__).parents[1] / "recipes"
ARCHITECTURES = ("transformer", "lstm", "conv", "gru")


@dataclass(frozen=True)
class Task:
    corpus: Path
    test: list[tuple[str, str]]
    minutes: float
    systems: tuple[str, ...]
    glossary: Path | None = None


def set_up(name: str, data: Path, scratch: Path) -> Task:
    if name == "toy":
        pairs = make_pairs(6500)
        write_pairs(scratch / "toy.tsv", pairs[:6000])
        write_pairs(
            scratch / "terms.tsv", [(noun, f"鑫{NOUNS[noun]}") for noun in list(NOUNS)[::2]]
        )
        return Task(scratch / "toy.tsv", pairs[6000:], 1.5, ARCHITECTURES, scratch / "terms.tsv")
    folder = data / "bench" / name
    if name == "tatoeba":
        systems = (*ARCHITECTURES, "tutorial-gru", "tutorial-lstm")
        return Task(folder / "train.tsv.xz", list(read_pairs(folder / "test.tsv")), 5, systems)
    dev = list(read_aligned(folder / "dev_en.txt", folder / "dev_zh.txt", None))
    corpus = folder / "train.zh-Hant.tsv.xz"
    return Task(corpus, dev, 20, ("transformer", "tutorial-gru"), folder / "en-zh.dic")


def train(system: str, task: Task, minutes: float, output: Path) -> None:
    command = [sys.executable, "-m", "xinda", "train", task.corpus, "-o", output]
    if system in ARCHITECTURES:
        command += "--arch", system
    else:
        command += "--config", RECIPES / f"{system}.toml"
        command += ["-g", task.glossary] if task.glossary else []
    finished = subprocess.run([*map(str, command), f"--minutes={minutes}"], capture_output=True)
    if finished.returncode:
        sys.exit(finished.stderr.decode())


def report(system: str, task: Task, model: Path) -> None:
    sources, references = zip(*task.test, strict=True)
    manifest, translator = ModelFolder(model).manifest, Translator(model)
    began = time.perf_counter()
    texts = [result.text for result in translator.translate(sources)]
    speed = len(sources) / (time.perf_counter() - began)
    glossary, stage = Glossary(task.glossary or ()), manifest.stages[-1]
    scores = score(sources, texts, references, glossary)
    print(
        f"{system:15}BLEU {scores.bleu:5.1f}, {manifest.parameters / 1e6:4.1f}M parameters, "
        f"trains {stage.tokens / stage.seconds:6,.0f} tokens/s for {stage.seconds:.0f} s, "
        f"translates {speed:5,.0f} sentences/s",
        flush=True,
    )
    if task.glossary:
        texts = [result.text for result in translator.translate(sources, glossary=glossary)]
        forced = score(sources, texts, references, glossary)
        print(
            f"{'':15}BLEU {forced.bleu:5.1f} with the glossary, which places "
            f"{forced.terms_placed:,} of {forced.terms_matched:,} terms; "
            f"without it, {scores.terms_placed:,}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("task", choices=("toy", "tatoeba", "ted"))
    parser.add_argument("systems", nargs="*")
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--keep", type=Path, help="A new folder in which to leave the models.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        task = set_up(options.task, options.data, Path(folder))
        for system in options.systems or task.systems:
            model = Path(options.keep or folder, system)
            train(system, task, options.minutes or task.minutes, model)
            report(system, task, model)


if __name__ == "__main__":
    main()
