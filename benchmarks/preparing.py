"""Time `xinda train`'s preparation of DATA/train, or of a part: python benchmarks/preparing.py DATA

That is reading, cleaning, learning a vocabulary, aligning, mining phrases and storing the arrays.
"""

import argparse
import resource
import tempfile
from itertools import islice
from pathlib import Path

from timing import measure

from xinda import Glossary
from xinda.corpus.preparation import Preparer
from xinda.formats.pairs import read_corpora
from xinda.training.job import Job
from xinda.translator import count_cores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="Take one pair in so many.")
    options = parser.parse_args()
    paths = sorted(options.data.glob("train/*/*.tsv.xz"))
    files = (islice(rows, 0, None, options.every) for rows in read_corpora(paths, None, False))
    with tempfile.TemporaryDirectory() as folder:
        job = Job(paths, Path(folder), threads=count_cores())
        prepare = Preparer(Glossary(), job.threads, print).prepare
        seconds, megabytes = measure(
            lambda: prepare(files, "the corpus", job.find_vocabulary).save(job.output)
        )
    worker = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"{seconds:.0f} s; at most {megabytes:,.0f} MB, and {worker:,.0f} MB in a worker")


if __name__ == "__main__":
    main()
