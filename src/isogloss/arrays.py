"""The array types that every package passes round, and working through arrays in blocks, on all cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Sparse = Any  # one of scipy's sparse arrays

Part = TypeVar("Part")
Result = TypeVar("Result")

_MOST_THREADS = 8  # more would only wait for the lock
_PARTS_FOR_A_THREAD = 2


class SparseRows(NamedTuple):
    """A CSR matrix, as compiled loops take it."""

    edges: Array
    columns: Array
    values: Array

    @classmethod
    def of(cls, matrix: Sparse) -> "SparseRows":
        """Always with the same types, since each other one would be compiled anew."""
        columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
        return cls(matrix.indptr.astype(np.int64), columns, matrix.data.astype(np.float32, copy=False))


LINE_BYTES = 64  # what memory hands over at once
_LARGE_BLOCK_BYTES = 30_000_000
_BLOCK_ROWS = 512


def aligned(array: Array) -> Array:
    """A copy that starts where a line of memory does, so that its rows take fewer lines to fetch."""
    space = np.empty(array.nbytes + LINE_BYTES, np.uint8)
    copy = np.ndarray(array.shape, array.dtype, space, offset=-space.ctypes.data % LINE_BYTES)
    copy[...] = array
    return copy


def keep_freed_memory() -> None:
    """Have glibc reuse the memory of a chunk's arrays, and not ask the system for it anew each time.

    It hands back whatever is freed beyond twice the largest block that it has seen come and go.
    """
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)


def row_blocks(count: int, size: int = _BLOCK_ROWS) -> Iterator[slice]:
    """Runs of rows. By default, their maps fit in the processor's cache."""
    return (slice(start, start + size) for start in range(0, count, size))


def thread_count() -> int:
    """The cores that this process may use, or OMP_NUM_THREADS, which Snakemake sets for each job."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(asked) if asked.isdigit() else cores, _MOST_THREADS)


def on_all_cores(work: Callable[[Part], Result], parts: list[Part]) -> list[Result]:
    """The results, in the parts' order."""
    threads = min(thread_count(), len(parts) // _PARTS_FOR_A_THREAD)
    if threads < 2:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, parts))


def one_ahead(work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
    """As `map`. Each part is worked on while the caller uses the last result and the next part is made."""
    if thread_count() < 2:
        yield from map(work, parts)
        return
    with ThreadPoolExecutor(1) as worker:
        pending: list[Future[Result]] = []
        for part in parts:
            pending.append(worker.submit(work, part))
            if len(pending) > 1:
                yield pending.pop(0).result()
        yield from (last.result() for last in pending)
