"""A progress bar for long input, which short input never pays for."""

import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_SHOWING = 1.0


class SegmentProgress:
    def __init__(self, *, prints: bool) -> None:
        """A command that `prints` its lines to the terminal shows its progress by them."""
        self._is_wanted = sys.stderr.isatty() and not (prints and sys.stdout.isatty())
        self._began = time.monotonic()
        self._bar: Progress | None = None
        self.begin("", None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def begin(self, title: str, total: int | None) -> None:
        self._title, self._total, self._done = title, total, 0

    def advance(self, segments: int) -> None:
        self._done += segments
        if self._is_wanted and time.monotonic() - self._began > _SECONDS_BEFORE_SHOWING:
            bar = self._bar = self._bar or _start_bar()
            bar.update(
                bar.task_ids[0], description=self._title, total=self._total, completed=self._done
            )


def _start_bar() -> Progress:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, markup=False),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=None)
    bar.start()
    return bar
