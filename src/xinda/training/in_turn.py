"""Make numbered things ahead of their turn, in other processes."""

import os
from collections.abc import Callable, Iterator
from itertools import count
from signal import SIG_IGN, SIGINT, signal

from torch.utils.data import DataLoader, Dataset


class InTurn[Thing]:
    """Stands for `make`. It is quick if asked for the last number again, or for the next."""

    def __init__(self, make: Callable[[int], Thing], processes: int) -> None:
        self._make, self._processes = make, processes
        self._last: tuple[int, Thing] | None = None
        self._following: Iterator[Thing] = iter(())

    def __call__(self, number: int) -> Thing:
        if not self._last or number - self._last[0] not in (0, 1):
            self._last, self._following = None, iter(())  # which `make` may take to a process
            self._following = self._start(number)
        if not self._last or number != self._last[0]:
            self._last = number, next(self._following)
        return self._last[1]

    def _start(self, first: int) -> Iterator[Thing]:
        if not self._processes:
            return map(self._make, count(first))
        loader = DataLoader(
            _Things(self._make),
            batch_size=None,
            sampler=count(first),
            num_workers=self._processes,
            prefetch_factor=1,
            multiprocessing_context="spawn",  # a fork server would die with the parent's group
            worker_init_fn=_leave_stopping_to_the_parent,
        )
        return iter(loader)


class _Things[Thing](Dataset[Thing]):
    def __init__(self, make: Callable[[int], Thing]) -> None:
        self._make = make

    def __getitem__(self, number: int) -> Thing:
        return self._make(number)


def _leave_stopping_to_the_parent(_: int) -> None:
    signal(SIGINT, SIG_IGN)
    if hasattr(os, "setpgrp"):  # schedulers send SIGTERM to the whole group
        os.setpgrp()
