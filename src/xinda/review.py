"""Tell the user what to review: failed checks as messages, and every segment in a report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from xinda.engine.vocabularies import Vocabulary
from xinda.memory import Memory
from xinda.quality.report import Row, place_of, write_report
from xinda.quality.results import Translation


@dataclass
class Review:
    add_row: Callable[[Row], object] | None
    vocabulary: Vocabulary
    memory: Memory
    failures: int = 0

    def note(self, name: str, line: int, result: Translation) -> list[str]:
        """Take in a segment, and return a message for each check that it fails."""
        if self.add_row:
            lengths = (
                len(self.vocabulary.encode_english(_as_utf8(result.source))),
                len(self.vocabulary.encode_chinese(_as_utf8(result.text))),
            )
            is_new = self.memory and result.confidence is not None
            close_match = self.memory.find_close(result.source) if is_new else None
            self.add_row(Row(name, line, result, *lengths, close_match))
        failed = [problem for problem in result.problems if problem.is_failure]
        self.failures += len(failed)
        return [f"{place_of(name, line)}: {problem.kind}: {problem.detail}" for problem in failed]


def _as_utf8(text: str) -> str:
    """JSON can spell half of a character."""
    return text.encode(errors="replace").decode()


@contextmanager
def reviewing(report: Path | None, vocabulary: Vocabulary, memory: Memory) -> Iterator[Review]:
    with write_report(report) if report else nullcontext() as add_row:
        yield Review(add_row, vocabulary, memory)
