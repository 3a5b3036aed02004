"""What `xinda train` is asked to do, and what follows from that alone."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from xinda.corpus.examples import Examples
from xinda.corpus.marking import Pair
from xinda.corpus.subwords import learn_subwords
from xinda.corpus.word_lists import learn_words
from xinda.engine.folder import VOCABULARY, WEIGHTS, ModelFolder
from xinda.engine.vocabularies import Vocabulary
from xinda.engine.vocabularies.marian import MarianVocabulary
from xinda.engine.vocabularies.words import Cutter
from xinda.errors import XindaError
from xinda.glossary import Glossary
from xinda.training.defaults import inherit_shape
from xinda.training.run_folder import UNTIL_TRAINED, Identity, digest
from xinda.training.schedule import Limit
from xinda.training.settings import Settings
from xinda.training.word_vectors import check_widths

_OF_THE_DATA = ("tokens", "lower_case", "min_frequency", "max_pairs", "split", "teach_slots")


@dataclass(frozen=True)
class Job:
    corpora: Sequence[Path]
    output: Path
    limit: Limit = field(default_factory=Limit)
    settings: Settings = field(default_factory=Settings)
    dev: Path | None = None
    glossary: Glossary = field(default_factory=Glossary)
    parent: ModelFolder | None = None
    seed: int = 0
    threads: int = 1
    encoding: str | None = None
    aligned: bool = False

    @cached_property
    def teacher(self) -> ModelFolder | None:
        return ModelFolder(path) if (path := self.settings.learning.teacher) else None

    def check(self) -> None:
        """Raise now, for what would else be found after the corpus is prepared."""
        data, shape = self.settings.data, self.settings.network
        for pattern in (*data.weights, *data.drop_worst):
            if not any(fnmatch(path.name, pattern) for path in self.corpora):
                raise XindaError(f"no corpus file is named like {pattern!r}; mend it in --config")
        if self.parent:
            shape = inherit_shape(shape, self.parent.manifest.network, self.parent.path)
            if data.tokens != "subwords" or any(self.settings.vectors.paths):
                raise XindaError(
                    "--from keeps its model's tokens and embeddings; "
                    "remove data.tokens and [vectors] from --config"
                )
        elif self.settings.stopping.parent_share or data.teach_slots:
            raise XindaError(
                "parent_share and teach_slots in --config need a model given with --from"
            )
        check_widths(self.settings.vectors, shape)
        if self.teacher:
            self._check_teacher(self.teacher)

    def _check_teacher(self, teacher: ModelFolder) -> None:
        data = self.settings.data
        if data.tokens != "subwords" or data.teach_slots:
            raise XindaError(
                "a teacher's tokens are kept; remove data.tokens and teach_slots from --config"
            )
        if self.parent and self.parent.checksums[VOCABULARY] != teacher.checksums[VOCABULARY]:
            raise XindaError(
                f"{self.parent.path} and the teacher {teacher.path} have different vocabularies; "
                "leave out --from, and a new network takes the teacher's"
            )

    def identify(self) -> Identity:
        terms = repr([(entry.source, entry.targets) for entry in self.glossary]).encode()
        data = self.settings.data.model_dump(exclude_defaults=True)
        vectors = self.settings.vectors.model_dump(mode="json", exclude_defaults=True)
        return {
            "corpus": [digest(path) for path in self.corpora],
            "glossary": hashlib.sha256(terms).hexdigest()[:16],
            "--from model": self.parent.checksums[WEIGHTS] if self.parent else None,
            "teacher's vocabulary": self.teacher.checksums[VOCABULARY] if self.teacher else None,
            "--seed": self.seed,
            "--aligned": self.aligned or None,
            "vocabulary size": data.get("vocabulary_size"),
            **{f"data.{name}": data.get(name) for name in _OF_THE_DATA},
            "optimiser": "adam" if self.settings.learning.optimiser == "adam" else None,
            "[vectors]": vectors or None,
            UNTIL_TRAINED: [bool(self.dev), self.encoding],
        }

    def find_vocabulary(self, pairs: Sequence[Pair]) -> Vocabulary:
        data = self.settings.data
        if model := self.parent or self.teacher:
            kept = model.vocabulary
            return (
                kept.with_markers()
                if data.teach_slots and isinstance(kept, MarianVocabulary)
                else kept
            )
        if data.tokens == "subwords":
            return learn_subwords(pairs, data.vocabulary_size, self.threads)
        cutter = Cutter(data.tokens == "characters", data.lower_case)
        return learn_words(pairs, cutter, self.glossary, data.vocabulary_size, data.min_frequency)

    def weigh(self, examples: Examples) -> NDArray[np.float64]:
        """How many times an epoch shows each example, on average."""

        def by_example(by_pattern: dict[str, float], default: float) -> NDArray[np.float64]:
            by_file = [
                next(
                    (value for key, value in by_pattern.items() if fnmatch(path.name, key)), default
                )
                for path in self.corpora
            ]
            return np.array(by_file)[examples.files]

        data = self.settings.data
        is_kept = examples.ranks >= 100 * by_example(data.drop_worst, 0)
        weights = by_example(data.weights, 1.0) * is_kept
        if not weights.any():
            raise XindaError("the weights and drop_worst in --config leave no pair to train on")
        return weights
