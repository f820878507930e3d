"""Where the networks run, and at what precision."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import torch

from kgpop.errors import InputError
from kgpop.models.int8 import Int8

_GPU_BATCHES = 16  # how many times a CPU's batch it takes to keep a GPU busy


def in_halves[T](work: Callable[[np.ndarray], T], rows: np.ndarray) -> list[T]:
    """Do the work on a batch, or on its halves if the GPU's memory cannot hold it."""
    try:
        return [work(rows)]
    except torch.OutOfMemoryError:
        if len(rows) < 2:
            raise
    return [result for half in np.array_split(rows, 2) for result in in_halves(work, half)]


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Let each of PyTorch's operations use this many cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(max(1, count))
    try:
        yield
    finally:
        torch.set_num_threads(before)


@cache
def _gpu_problem(dtype: torch.dtype) -> str:
    """Why the GPU cannot compute in this type, if it cannot. PyTorch also lists a GPU that it has no kernels for."""
    with warnings.catch_warnings(action="ignore"):
        if not torch.cuda.is_available():
            return "PyTorch finds no GPU"
        try:
            if dtype == torch.bfloat16 and not torch.cuda.is_bf16_supported(including_emulation=False):
                return "the GPU has no bfloat16"
            ones = torch.ones(1, 8, 8, dtype=dtype, device="cuda")
            torch.conv1d(ones @ ones, ones).sum().item()
        except RuntimeError as error:
            return f"this build of PyTorch cannot use the GPU ({str(error).splitlines()[0]})"
    return ""


@dataclass(frozen=True)
class Device:
    name: str = "cpu"
    bf16: bool = False
    int8: bool = False

    @classmethod
    def choose(cls, device: str = "auto", precision: str = "auto") -> Self:
        """Take a GPU where one works, and bfloat16 where the hardware multiplies it natively, or else int8.

        A `precision` that some device's `arithmetic` gave is kept to, wherever this runs.
        """
        if precision.startswith("cuda"):
            device = "cuda"
        elif precision not in ("auto", "fp32"):
            return cls("cpu", precision == "bf16", precision == "int8")
        if device == "cuda" and (problem := _gpu_problem(torch.float32)):
            raise InputError(f"--device cuda was given, but {problem}. Use --device cpu or auto.")
        if device != "cpu" and not _gpu_problem(torch.float32):
            return cls("cuda", precision != "fp32" and not _gpu_problem(torch.bfloat16))
        has = torch.cpu.get_capabilities() if precision == "auto" else {}
        return cls("cpu", bool(has.get("avx512_bf16")), bool(has.get("avx2") and not has.get("avx512_bf16")))

    @property
    def arithmetic(self) -> str:
        """What results depend on. In fp32 they are the same everywhere, but for rounding."""
        return "int8" if self.int8 else "fp32" if not self.bf16 else "bf16" if self.name == "cpu" else "cuda-bf16"

    @property
    def dtype(self) -> torch.dtype:
        return torch.bfloat16 if self.bf16 else torch.float32

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.name, torch.bfloat16, enabled=self.bf16)

    def frozen(self, *, spread: bool = False) -> AbstractContextManager[object]:
        """The context in which to run a network whose training is over."""
        return Int8(spread=spread) if self.int8 else nullcontext()

    def map[S, T](self, work: Callable[[S], T], items: Iterable[S]) -> Iterator[T]:
        """Give each of PyTorch's cores its own items, since cores that share a small product mostly wait."""
        cores = torch.get_num_threads() if self.name == "cpu" else 1
        with threads(1), ThreadPoolExecutor(cores) as pool:
            yield from pool.map(work, items)

    def batch(self, on_a_cpu: int) -> int:
        return on_a_cpu * (_GPU_BATCHES if self.name == "cuda" else 1)

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.tensor(array, device=self.name)
