"""Time each command on some input and on ten times as much: python benchmarks/features.py DATA

Each is run as a user runs it, on distinct sentences of Tatoeba. Growth is in CPU time, less that
of a run on ten sentences, so that neither start-up nor a second core hides any.
"""

import argparse
import itertools
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from documents import TEMPLATES, write_document

from xinda.formats.pairs import read_pairs, write_pairs

FORMATS = (*TEMPLATES, ".docx")
TINY, TRANSLATED, READ = 10, 500, 5000

# The process tells its own peak memory, since what its parent is told includes the parent's.
LAUNCHER = """import sys, xinda.cli
try: xinda.cli.main()
finally: print(open("/proc/self/status").read(), file=sys.stderr)"""

# Each feature's smaller size, and its command.
FEATURES = {
    **{suffix: (TRANSLATED, f"translate document{suffix} -o out{suffix}") for suffix in FORMATS},
    "report": (TRANSLATED, "translate en --report out.html"),
    "traditional": (TRANSLATED, "translate en --to zh-TW"),
    "glossary": (READ, "check few few -g terms.tsv"),
    "memory": (READ, "translate en --memory pairs.tsv"),
    "close-matches": (
        TRANSLATED,
        f"translate edited --memory ../{10 * READ}/pairs.tsv --report out.jsonl",
    ),
    "check": (READ, "check en zh"),
    "evaluate": (READ, "evaluate en zh --hypothesis zh"),
    "corpus-clean": (READ, "corpus clean pairs.tsv -o out.tsv"),
    "corpus-split": (READ, "corpus split pairs.tsv -o out"),
    "corpus-stats": (READ, "corpus stats pairs.tsv"),
    "glossary-check": (READ, "glossary check terms.tsv"),
    "glossary-convert": (READ, "glossary convert terms.tsv -o out.xlsx"),
    "glossary-extract": (READ, "glossary extract pairs.tsv"),
}


def write_inputs(folder: Path, pairs: list[tuple[str, str]]) -> Path:
    folder.mkdir()
    english, chinese = map(list, zip(*pairs, strict=True))
    edited = [f"Well, {line}" for line in english]
    for name, lines in {
        "en": english,
        "zh": chinese,
        "few": english[:TINY],
        "edited": edited,
    }.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    write_pairs(folder / "pairs.tsv", pairs)
    write_pairs(folder / "terms.tsv", [(one[:-1][:40], other[:-1][:12]) for one, other in pairs])
    if len(pairs) <= 10 * TRANSLATED:
        for suffix in FORMATS:
            write_document(folder / f"document{suffix}", english)
    return folder


class Cost(NamedTuple):
    cpu_seconds: float
    seconds: float
    megabytes: float


def run(command: str, folder: Path, may_refuse: bool = False) -> Cost:
    began, cpu_began = time.perf_counter(), _cpu_seconds()
    process = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *command.split()], cwd=folder, capture_output=True
    )
    errors = process.stderr.decode()
    allowed = {0, int("check" in command.split()), 2 * may_refuse}
    if process.returncode not in allowed or "Traceback" in errors:
        sys.exit(f"xinda {command}: {errors[:500]}")
    kilobytes = int(re.findall(r"VmHWM:\s*(\d+)", errors)[0])
    return Cost(_cpu_seconds() - cpu_began, time.perf_counter() - began, kilobytes / 1024)


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def distinct_phrases(sentences: list[str], count: int) -> Iterator[str]:
    """Short ones, which put the most lines into memory at once."""
    words = list(
        {
            word: None
            for line in sentences
            for word in line.split()
            if word.isalpha() and word.islower()
        }
    )
    return map(" ".join, itertools.islice(itertools.product(words[:2000], repeat=2), count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("features", nargs="*", help=", ".join(FEATURES))
    parser.add_argument("--lines", type=int, help="Find the peak memory on so many lines instead.")
    parser.add_argument("--beam", type=int, default=4, help="For --lines.")
    options = parser.parse_args()
    by_english = dict(read_pairs(options.data / "bench/tatoeba/train.tsv.xz"))
    pairs = [pair for pair in by_english.items() if min(map(len, pair)) > 3]
    with tempfile.TemporaryDirectory() as name:
        if options.lines:
            with Path(name, "en").open("w", encoding="utf-8") as file:
                file.writelines(
                    f"{line}\n" for line in distinct_phrases(list(by_english), options.lines)
                )
            glossary = options.data.resolve() / "dev/kubernetes/glossary.tsv"
            command = f"translate en -o out -g {glossary} --beam {options.beam}"
            _, seconds, megabytes = run(command, Path(name))
            print(f"{options.lines:,} lines: {seconds:.0f} s, {megabytes:.0f} MB")
            return
        folders = {
            size: write_inputs(Path(name, str(size)), pairs[:: len(pairs) // size][:size])
            for size in {TINY, TRANSLATED, READ, 10 * TRANSLATED, 10 * READ}
        }
        for feature in options.features or FEATURES:
            size, command = FEATURES[feature]
            start = min(run(command, folders[TINY], may_refuse=True) for _ in range(3))
            small = min(run(command, folders[size]) for _ in range(3))
            large = run(command, folders[10 * size])
            growth = (large.cpu_seconds - start.cpu_seconds) / (
                small.cpu_seconds - start.cpu_seconds
            )
            print(
                f"{feature:17}{start.seconds:.2f} s to start;{size:6,} in {small.seconds:5.2f} s;"
                f"{10 * size:7,} in {large.seconds:5.2f} s, {large.megabytes:.0f} MB;",
                f"{growth:.1f}x",
                flush=True,
            )


if __name__ == "__main__":
    main()
