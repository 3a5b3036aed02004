"""The processes that `torchrun` starts, or the one process that trains alone.

The leader reads the corpus, decides each step and writes the folder. The others need no files.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import distributed
from torch.distributed.rendezvous import rendezvous

from xinda.errors import XindaError

_LONGEST_WAIT = timedelta(hours=3)  # for the leader to prepare a corpus


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @property
    def is_led_here(self) -> bool:
        return self.rank == 0

    def tell[Shared](self, value: Shared) -> Shared:
        """Send a value from the leader to the others, who `listen`."""
        if self.size > 1:
            with self.contact():
                distributed.broadcast_object_list([value], 0, device=torch.device("cpu"))
        return value

    def listen(self) -> Any:
        box = [None]
        with self.contact():
            distributed.broadcast_object_list(box, 0, device=torch.device("cpu"))
        return box[0]

    def total(self, numbers: Sequence[float]) -> list[float]:
        """The sums of all workers' numbers."""
        totals = torch.tensor(numbers, dtype=torch.float64)
        if self.size > 1:
            with self.contact():
                distributed.all_reduce(totals)
        return totals.tolist()

    @contextmanager
    def contact(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            if self.size > 1 and any(name in str(error).lower() for name in ("gloo", "nccl")):
                raise XindaError(
                    "lost contact with another worker; the same command resumes from the checkpoint"
                ) from error
            raise


@contextmanager
def join_team() -> Iterator[Team]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team()
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
    # After a restart, torchrun's store still holds the addresses of the workers that died.
    store, rank, size = next(rendezvous("env://", timeout=_LONGEST_WAIT))
    attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
    store = distributed.PrefixStore(attempt, store)  # type: ignore[attr-defined]
    distributed.init_process_group(
        backend, timeout=_LONGEST_WAIT, store=store, rank=rank, world_size=size
    )
    try:
        yield Team(rank, size)
    finally:
        distributed.destroy_process_group()
