"""Write a network as a model folder, unless the model that it started from is better."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from xinda.corpus.cleaning import Row
from xinda.engine.folder import (
    FILES,
    SHORTLIST,
    VOCABULARY,
    Manifest,
    ModelFolder,
    Stage,
    write_model,
)
from xinda.engine.shortlist import Shortlist
from xinda.engine.vocabularies import Vocabulary
from xinda.glossary import Glossary
from xinda.quality.scores import Scores, score
from xinda.training.batches import Batch
from xinda.training.export import export_network
from xinda.training.networks.base import Network, Shape
from xinda.training.weights import Precision
from xinda.translator import Translator


@dataclass(frozen=True)
class Exported:
    """A model folder that is yet to be written."""

    manifest: Manifest
    files: dict[str, bytes]

    def write(self, path: Path) -> None:
        write_model(path, self.manifest, self.files)


def export_model(
    network: Network,
    shape: Shape,
    vocabulary: Vocabulary,
    shortlist: Shortlist,
    precision: Precision,
    samples: Sequence[Batch],
    stages: Sequence[Stage] = (),
) -> Exported:
    files = export_network(network.cpu(), precision, samples)
    files |= {VOCABULARY: vocabulary.serialized, SHORTLIST: shortlist.serialize()}
    return Exported(Manifest(shape.model_dump(), network.size, precision, list(stages)), files)


@dataclass(frozen=True)
class Judge:
    """Scores model folders as `xinda evaluate` does."""

    glossary: Glossary
    threads: int
    say: Callable[[str], None]

    def report(self, label: str, model: Path, rows: Sequence[Row]) -> Scores:
        sources, references = zip(*rows, strict=True)
        translator = Translator(model, glossary=self.glossary, threads=self.threads)
        texts = [result.text for result in translator.translate(sources)]
        scores = score(sources, texts, references, self.glossary)
        self.say(
            f"{label}: BLEU {scores.bleu:.1f} ± {scores.bleu_margin:.1f}, "
            f"chrF {scores.chrf:.1f}, on {len(rows):,} pairs"
        )
        return scores

    def choose(self, parent: ModelFolder, tuned: Exported, rows: Sequence[Row]) -> Exported:
        with TemporaryDirectory() as folder:
            tuned.write(Path(folder))
            before = self.report("Before", parent.path, rows)
            after = self.report("After", Path(folder), rows)
        if (after.bleu, after.chrf) >= (before.bleu, before.chrf):
            return tuned
        self.say(f"Training made the model worse, so this is a copy of {parent.path}")
        return Exported(parent.manifest, {name: parent.read(name) for name in FILES})
