"""What translating a text gives."""

from dataclasses import dataclass
from typing import Literal

ProblemKind = Literal[
    "term", "near_miss", "number", "placeholder", "tag", "repetition", "omission", "untranslated"
]


@dataclass(frozen=True, slots=True)
class Problem:
    kind: ProblemKind
    detail: str

    @property
    def is_failure(self) -> bool:
        """A near miss is only worth a look."""
        return self.kind != "near_miss"


@dataclass(frozen=True, slots=True)
class Term:
    """A glossary match: its words as the text has them, and whether its target was used."""

    source: str
    target: str
    placed: bool


@dataclass(frozen=True, slots=True)
class Translation:
    source: str
    text: str
    terms: tuple[Term, ...] = ()
    problems: tuple[Problem, ...] = ()

    def __str__(self) -> str:
        return self.text
