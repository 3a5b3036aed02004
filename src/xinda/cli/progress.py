"""A progress bar for long input, which short input never pays for."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self

from xinda.quality.results import Translation
from xinda.translator import Translator, group_lines

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_SHOWING = 1.0


class LineProgress:
    def __init__(self, total: int | None, *, prints: bool = False) -> None:
        """A command that `prints` its lines to the terminal shows its progress by them."""
        is_interactive = total is None and sys.stdin.isatty()
        self._is_wanted = sys.stderr.isatty() and not (
            (prints and sys.stdout.isatty()) or is_interactive
        )
        self._total, self._done, self._began = total, 0, time.monotonic()
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self, lines: int) -> None:
        self._done += lines
        if self._is_wanted and time.monotonic() - self._began > _SECONDS_BEFORE_SHOWING:
            self._bar = self._bar or self._start_bar()
            self._bar.update(self._bar.task_ids[0], completed=self._done)

    def _start_bar(self) -> "Progress":
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        bar = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task("Translating", total=self._total, completed=self._done)
        bar.start()
        return bar


def translate_lines(
    translator: Translator, chunks: Iterable[list[str]], progress: LineProgress
) -> Iterator[list[Translation]]:
    """Translate each chunk as it arrives, a group of lines at a time."""
    for chunk in chunks:
        for lines in group_lines(chunk):
            yield translator.translate(lines)
            progress.advance(len(lines))
