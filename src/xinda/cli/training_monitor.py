"""Show a training run on standard error, and turn Ctrl-C into an orderly stop."""

import signal
import time
from collections import deque
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from xinda.training import schedule

_SECONDS_BETWEEN_LOG_LINES = 30
_STEPS_AVERAGED = 100
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class TerminalMonitor:
    """A live bar in a terminal, and two lines a minute in a log."""

    def __init__(self, quiet: bool = False) -> None:
        self.wants_to_stop = False
        self._console = Console(
            stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True
        )
        self._bar = Progress(
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            "{task.description}",
            console=self._console,
            refresh_per_second=2,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("", total=1, visible=False)
        self._logged_at: float | None = None
        self._recent: deque[tuple[float, int, float]] = deque(maxlen=_STEPS_AVERAGED)
        self._handlers = {number: signal.getsignal(number) for number in _STOP_SIGNALS}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
        self._restore_handlers()

    def say(self, message: str) -> None:
        self._console.print(message)

    def show(self, share_done: float, progress: schedule.Progress, loss: float) -> None:
        if self._logged_at is None:  # until the first step, there is nothing to save
            self._bar.start()
            for number in _STOP_SIGNALS:
                signal.signal(number, self._stop)
        speed, left = self._estimate(progress.seconds, progress.tokens, share_done)
        status = f"Step {progress.steps:,}: loss {loss:.3f}, {speed:,.0f} tokens/s"
        self._bar.update(self._task, completed=share_done, description=status, visible=True)
        now = time.monotonic()
        if self._logged_at is None or now - self._logged_at > _SECONDS_BETWEEN_LOG_LINES:
            self._logged_at = now
            if self._bar.disable:
                self.say(f"{status}, {min(1, share_done):.0%} done, {left} left")

    def _estimate(self, seconds: float, tokens: int, done: float) -> tuple[float, timedelta]:
        """Speed and time left, from the last steps: a resumed run may be on another machine."""
        then, tokens_then, done_then = self._recent[0] if self._recent else (0, 0, 0)
        self._recent.append((seconds, tokens, done))
        left = (seconds - then) * max(0, 1 - done) / (done - done_then or 1)
        return (tokens - tokens_then) / (seconds - then or 1), timedelta(seconds=round(left))

    def _stop(self, *_: object) -> None:
        self.wants_to_stop = True
        self._restore_handlers()  # a second Ctrl-C stops at once

    def _restore_handlers(self) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
