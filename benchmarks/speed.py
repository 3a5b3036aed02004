"""Xinda beside CTranslate2 int8 on the same cores: python benchmarks/speed.py DATA [PART...]

Xinda is timed from text to text, with a glossary, its checks and their retries.
CTranslate2 gets ready tokens, and is forced to write as many as Xinda did.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from peer import OPUS_MT, OPUS_MT_PIECES, build_peer, give_shortlist, run_peer
from products import describe_products
from timing import Contender, Timing, Workload, compare, describe_cpu, measure

from xinda import Translator
from xinda.engine.folder import ModelFolder
from xinda.engine.model import Model
from xinda.engine.runtime import Runtime
from xinda.engine.shortlist import Shortlist, find_safe_ids
from xinda.formats.files import read_lines
from xinda.lines import Line
from xinda.text.segments import Segment

SETS = ("flores", "kubernetes")
OPUS_PEER = "CTranslate2, OPUS-MT's shape"
PARTS = ("greedy", "beam", "gains", "sentence", "start", "products")


def plan(work: Workload, lines: list[str]) -> Workload:
    """Find the distinct sentences of some lines, and the lengths of their translations."""
    translator = make_translator(work)
    model = translator.model
    requests = {
        draft.request: None
        for line in lines
        for draft in Line(Segment(line), translator.glossary, model.vocabulary).drafts
    }
    sentences = [
        (list(map(str, request.ids)), len(best.ids))
        for request, (best, *_) in zip(
            requests, model.search(requests, translator.options), strict=True
        )
    ]
    return replace(work, lines=lines, sentences=sentences)


def make_translator(work: Workload, has_shortlist: bool = True) -> Translator:
    folder = ModelFolder(work.model)
    shortlist = Shortlist.read(folder)
    if not has_shortlist:
        every_id = np.flatnonzero(find_safe_ids(folder.vocabulary))
        shortlist = Shortlist(every_id, shortlist.translations[:, :1])
    model = Model(Runtime(folder), folder.vocabulary, shortlist, work.threads)
    return Translator(model, glossary=work.glossary, beam=work.beam)


def run_xinda(work: Workload, has_shortlist: bool = True, threads: int | None = None) -> Timing:
    translator = make_translator(replace(work, threads=threads or work.threads), has_shortlist)
    translator.translate("Warm up.")
    calls = [[line] for line in work.lines] if work.one_by_one else [work.lines]
    return measure(lambda: list(map(translator.translate, calls)))


def seconds_to_first_translation(work: Workload) -> float:
    command = [sys.executable, "-m", "xinda", "translate", f"-g{work.glossary}"]
    command += [f"-m{work.model}"] if work.model else []
    began = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdin.write(b"Delete the old token before you restart the node.\n")
        process.stdin.close()
        assert process.stdout.readline()
        return time.perf_counter() - began


def run_part(part: str, work: Workload, rounds: int, peers: dict[str, Contender]) -> None:
    usual: dict[str, Contender] = {"Xinda": run_xinda}
    usual |= {name: peer for name, peer in peers.items() if name != OPUS_PEER}
    if part in ("greedy", "beam"):
        work = plan(replace(work, beam=1 if part == "greedy" else 4), work.lines)
        alone = {"Xinda, one core": partial(run_xinda, threads=1)} if part == "beam" else {}
        compare("Throughput", work, rounds, usual | alone)
    elif part == "gains":
        whole = partial(run_xinda, has_shortlist=False)
        contenders: dict[str, Contender] = {
            "Xinda": run_xinda,
            "Xinda, no shortlist": whole,
            OPUS_PEER: peers[OPUS_PEER],
        }
        compare("A third of the lines", plan(work, work.lines[::3]), rounds, contenders)
    elif part == "sentence":
        lines = [line for line in work.lines if ". " not in line][::15]
        compare("One at a time", replace(plan(work, lines), one_by_one=True), rounds, usual)
    elif part == "start":
        times = [seconds_to_first_translation(work) for _ in range(3 * rounds)]
        print(
            f"Cold start: {statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})"
        )
    else:
        for beam in (1, 4):
            print(f"Beam {beam}: {describe_products(replace(work, beam=beam))}", flush=True)


def build_peers(model: ModelFolder, folder: Path) -> dict[str, Contender]:
    same = build_peer(model.manifest.network, len(model.vocabulary), folder / "same")
    opus = build_peer(OPUS_MT, OPUS_MT_PIECES, folder / "opus")
    shortlist = Shortlist.read(model)
    give_shortlist(same, shortlist.common.tolist(), shortlist.translations.tolist())
    return {
        "CTranslate2": partial(run_peer, folder=same),
        "CTranslate2, our shortlist": partial(run_peer, folder=same, has_shortlist=True),
        OPUS_PEER: partial(run_peer, folder=opus),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--model", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.parts).difference(PARTS):
        parser.error(f"unknown part {unknown.pop()}")
    dev = options.data / "dev"
    lines = list({line: None for name in SETS for line in read_lines(dev / name / "source.en")})
    work = Workload(lines, dev / "kubernetes/glossary.tsv", [], options.model, 4, options.threads)
    print(f"{describe_cpu()}, {options.threads} threads")
    with tempfile.TemporaryDirectory() as folder:
        peers = build_peers(ModelFolder(options.model), Path(folder))
        for part in options.parts or PARTS:
            run_part(part, work, options.rounds, peers)


if __name__ == "__main__":
    main()
