"""Choose the device and the precision for the machine at hand, at each start."""

import ctypes
import os
import platform
from dataclasses import dataclass
from typing import Self

import torch

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4
_MOST_BATCH_MAKERS = 4


@dataclass(frozen=True)
class Machine:
    device: torch.device
    dtype: torch.dtype
    threads: int

    @classmethod
    def choose(cls, threads: int) -> Self:
        torch.set_num_threads(threads)
        if torch.cuda.is_available():
            device, is_native = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
            # cuDNN plans its attention anew for each shape, and nearly every batch has a new one.
            torch.backends.cuda.enable_cudnn_sdp(False)
        else:
            # Without its own instructions, bfloat16 is 6 to 30 times slower than float32.
            features = torch.cpu.get_capabilities()
            device, is_native = "cpu", any(map(features.get, ("avx512_bf16", "amx_bf16")))
            _keep_freed_memory()
            _keep_few_kernels()
        return cls(torch.device(device), torch.bfloat16 if is_native else torch.float32, threads)

    @property
    def is_gpu(self) -> bool:
        return self.device.type != "cpu"

    @property
    def batch_makers(self) -> int:
        """The processes that it takes to keep a GPU in batches."""
        return min(_MOST_BATCH_MAKERS, self.threads - 1) if self.is_gpu else 0

    @property
    def tokens_at_once(self) -> int:
        """The largest batch worth passing forward whole. A CPU wants it to stay in cache."""
        return 16_000 if self.is_gpu else 2000

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype is torch.bfloat16)

    def __str__(self) -> str:
        threads = "one CPU thread" if self.threads == 1 else f"{self.threads} CPU threads"
        place = "the GPU" if self.is_gpu else threads
        return f"{place} in {str(self.dtype).removeprefix('torch.')}"


def _keep_few_kernels() -> None:
    """oneDNN keeps a bfloat16 kernel for each shape, and batches of all shapes fill gigabytes."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "256")


def _keep_freed_memory() -> None:
    """By default glibc hands each large tensor back, and the next step faults it in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
