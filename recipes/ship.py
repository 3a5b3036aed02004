"""Make a finished run the bundled model: python recipes/ship.py RUN

Its shortlist is built anew, since one that `--from` has widened is slower to search.
"""

import sys
from pathlib import Path

from xinda.corpus.preparation import Corpus
from xinda.engine.folder import FILES, SHORTLIST, ModelFolder, write_model
from xinda.engine.shortlist import Shortlist

BUNDLED = Path(__file__).parents[1] / "src/xinda/models/en-zh"  # not an installed copy's


def main() -> None:
    (run,) = map(Path, sys.argv[1:])
    model, examples = ModelFolder(run), Corpus.load(run / "run/data").examples
    shortlist = Shortlist.build(examples.translations, examples.target_counts, model.vocabulary)
    files = {name: model.read(name) for name in FILES} | {SHORTLIST: shortlist.serialize()}
    write_model(BUNDLED, model.manifest, files)


if __name__ == "__main__":
    main()
