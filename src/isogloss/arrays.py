"""The array types that every package passes round, and their place in memory."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Sparse = Any  # one of scipy's sparse arrays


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
