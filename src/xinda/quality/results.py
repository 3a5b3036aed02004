"""What translating or auditing a text gives."""

from dataclasses import dataclass, field
from typing import Literal

from xinda.text.segments import Pieces

ProblemKind = Literal[
    "term", "forbidden", "near_miss", "number", "placeholder", "tag", "repetition", "omission",
    "untranslated", "inconsistent",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Problem:
    kind: ProblemKind
    detail: str
    is_doubt: bool = field(default=False, repr=False)

    @property
    def is_failure(self) -> bool:
        """A near miss or a doubt is only worth a look."""
        return self.kind != "near_miss" and not self.is_doubt


@dataclass(frozen=True, slots=True)
class Term:
    """A glossary match: its words as the text has them, and whether its target was used."""

    source: str
    target: str
    placed: bool
    entry: str = field(default="", compare=False, repr=False)  # as the glossary has it
    start: int = field(default=0, compare=False, repr=False)
    target_start: int | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Translation:
    source: str
    text: str
    terms: tuple[Term, ...] = ()
    problems: tuple[Problem, ...] = ()
    from_memory: bool = False  # wholly or in part
    # The mean probability of a token in the least sure sentence, where the model wrote any.
    confidence: float | None = field(default=None, compare=False)
    pieces: Pieces = field(default=(), compare=False, repr=False)

    def __str__(self) -> str:
        return self.text
