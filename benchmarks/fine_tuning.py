"""What five minutes on 700 pairs gain and cost: python benchmarks/fine_tuning.py DATA

The model is thrown away, since it has learnt from an evaluation set.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from quality import read_sets, report_bleu

from xinda import Glossary, Translator
from xinda.formats.pairs import write_pairs

PAIRS = 700


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    sets = read_sets(parser.parse_args().data)
    pairs = list(zip(*sets["tico19"], strict=True))
    random.Random(1).shuffle(pairs)
    rest = [source for source, _ in pairs[PAIRS:]], [target for _, target in pairs[PAIRS:]]
    with tempfile.TemporaryDirectory() as folder:
        write_pairs(corpus := Path(folder, "pairs.tsv"), pairs[:PAIRS])
        command = ["xinda", "train", str(corpus), "--from=bundled", f"-o{folder}/tuned"]
        subprocess.run([sys.executable, "-m", *command], check=True)
        for when, model in (("before", None), ("after", Path(folder, "tuned"))):
            for name, test in (("the rest of tico19", rest), ("flores", sets["flores"])):
                report_bleu(Translator(model), f"{name}, {when}", test, Glossary())


if __name__ == "__main__":
    main()
