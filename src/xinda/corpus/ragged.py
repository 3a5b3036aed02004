"""Many short lists of numbers in two flat arrays, which a file can map into memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from xinda.formats.files import write_whole

Integers = NDArray[np.integer]


@dataclass(frozen=True)
class Ragged:
    values: Integers
    starts: Integers  # one more than there are lists

    @classmethod
    def from_lengths(
        cls, values: Sequence[int] | Integers, lengths: Sequence[int] | Integers
    ) -> Self:
        return cls(np.asarray(values), np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        return cls(load_array(folder, name), load_array(folder, f"{name}-starts"))

    def save(self, folder: Path, name: str) -> None:
        save_array(folder, name, self.values)
        save_array(folder, f"{name}-starts", self.starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> Integers:
        return self.values[self.starts[index] : self.starts[index + 1]]

    @property
    def lengths(self) -> Integers:
        return np.diff(self.starts)


def save_array(folder: Path, name: str, array: NDArray[np.generic]) -> None:
    with write_whole(folder / f"{name}.npy") as scratch, scratch.open("wb") as file:
        np.save(file, array)


def load_array(folder: Path, name: str) -> Integers:
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
