"""Run contenders in turn, each time in a fresh process, and print their ratios."""

import multiprocessing
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Timing = tuple[float, float]  # seconds, and the process's peak memory in MB
Sentence = tuple[list[str], int]  # source tokens, and the number of output tokens


@dataclass(frozen=True)
class Workload:
    lines: list[str]
    glossary: Path | None
    sentences: list[Sentence]
    model: Path | None
    beam: int
    threads: int
    one_by_one: bool = False


Contender = Callable[[Workload], Timing]


def measure(translate: Callable[[], object]) -> Timing:
    began = time.perf_counter()
    translate()
    return time.perf_counter() - began, int(_system_fact("self/status", "VmHWM").split()[0]) / 1024


def compare(title: str, work: Workload, rounds: int, contenders: dict[str, Contender]) -> None:
    """Each ratio says how many times as fast as that contender the first one is."""
    runs = defaultdict(list)
    for _ in range(rounds):
        for name, contender in contenders.items():
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                runs[name].append(pool.apply(contender, [work]))
    count, tokens = len(work.sentences), sum(length for _, length in work.sentences)
    print(f"{title}, beam {work.beam}: {count:,} sentences, {tokens:,} output tokens")
    first = next(iter(runs.values()))
    for name, own in runs.items():
        seconds, megabytes = map(statistics.median, zip(*own, strict=True))
        ratios = [theirs[0] / ours[0] for theirs, ours in zip(own, first, strict=True)]
        print(
            f"  {name:34}{tokens / seconds:7,.0f} tokens/s{1000 * seconds / count:7.1f} ms each"
            f"{statistics.median(ratios):8.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
            f"{megabytes:6.0f} MB" if megabytes else "",
            flush=True,
        )


def describe_cpu() -> str:
    features = set(_system_fact("cpuinfo", "flags").split()) & {"avx2", "avx512_vnni", "amx_int8"}
    return ", ".join([_system_fact("cpuinfo", "model name"), *sorted(features)])


def _system_fact(file: str, name: str) -> str:
    return str(re.findall(rf"{name}\s*:\s*(.*)", Path("/proc", file).read_text())[0])
