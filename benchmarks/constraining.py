"""What the guarantee costs a model that knows no markers: python benchmarks/constraining.py DATA

The bundled model has learnt from sentences both with and without markers, so it can run both ways.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

from quality import read_sets, report_bleu, report_tags

from xinda import Glossary, Translator
from xinda.engine.folder import BUNDLED, ModelFolder
from xinda.engine.model import Batch, Model, Results
from xinda.engine.rules import Rules
from xinda.engine.search import Request, SearchOptions
from xinda.engine.spelt_search import SpeltBeams
from xinda.lines import Line
from xinda.text.segments import Segment


class WatchedModel(Model):
    constrained = 0

    def search_batch(self, batch: Batch) -> Results:
        self.constrained += len(batch.requests) * (batch.beams is SpeltBeams)
        return super().search_batch(batch)


def seconds_for(model: Model, requests: Sequence[Request]) -> float:
    began = time.process_time()
    model.search(requests, SearchOptions())
    return time.process_time() - began


def report_cost(model: WatchedModel, sources: list[str], glossary: Glossary) -> None:
    lines = [Line(Segment(text), glossary, model.vocabulary) for text in sources]
    requests = [draft.request for line in lines for draft in line.drafts]
    needy, alone = [], 0.0
    for request in requests:
        if request.spelt and request.spelt.spellings:
            before, seconds = model.constrained, seconds_for(model, [request])
            if model.constrained > before:
                needy.append(request)
                alone += seconds
    free = [request._replace(rules=Rules(), spelt=None) for request in needy]
    print(
        f"{len(needy):,} of {len(requests):,} sentences need constraining, and then take "
        f"{alone / sum(seconds_for(model, [request]) for request in free):.2f} times their free "
        f"time alone, {seconds_for(model, needy) / seconds_for(model, free):.2f} in batches"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, default=BUNDLED)
    options = parser.parse_args()
    test, folder = read_sets(options.data)["kubernetes"], options.data / "dev/kubernetes"
    model = WatchedModel.open(ModelFolder(options.model), threads=2)
    translator = Translator(model)
    for has_markers in {model.vocabulary.has_markers: 0, False: 0}:
        model.vocabulary.has_markers = has_markers
        for file in ("agreed.tsv", "glossary.tsv"):
            way = "markers" if has_markers else "spelt"
            report_bleu(translator, f"{way}, {file}", test, Glossary(folder / file))
    report_tags(translator, options.data)
    report_cost(model, test[0], Glossary(folder / "glossary.tsv"))


if __name__ == "__main__":
    main()
