"""Compiling loops with numba, and the arithmetic that such loops share."""

import logging
import os
import pickle
import shutil
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy import float32
from platformdirs import user_cache_path

from isogloss.arrays import LINE_BYTES, Array, SparseRows

logger = logging.getLogger(__name__)

Loop = TypeVar("Loop", bound=Callable[..., Any])

_CACHE_BYTES, _FILE_BYTES = 2**24, 2**19  # about four times what all loops take, and the largest one

LOG_FLOOR = -40.0  # smaller probabilities would be denormal numbers further on, which are slow
_LOG_TWO = float32(np.log(2))
_FRACTION_BITS, _EXPONENT_OF_ONE = 23, 127  # in a float32
_ROOT_OF_HALF = float32(0.5**0.5).view(np.int32)
_EXP_SERIES = tuple(float32(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))
_ARTANH_SERIES = tuple(float32(2 / power) for power in (7, 5, 3, 1))


def compiled(loop: Loop) -> Loop:
    """Compile on the first call, keep the result on disk, and let other threads run meanwhile."""
    return _compiled(loop, {"contract", "nsz"})


def compiled_in_any_order(loop: Loop) -> Loop:
    """The same for a loop whose sums and maxima may be taken in any order, and so eight terms at once."""
    return _compiled(loop, {"contract", "nsz", "reassoc", "nnan"})


def _compiled(loop: Loop, liberties: set[str]) -> Loop:
    # numba reads its setting as it wraps a function. The user's own functions must not see ours.
    settings: Any = numba.config
    users_folder, settings.CACHE_DIR = settings.CACHE_DIR, str(_cache_folder())
    try:
        wrap = numba.njit(cache=_prepare_cache(), nogil=True, error_model="numpy", fastmath=liberties)
        return cast(Loop, wrap(loop))
    finally:
        settings.CACHE_DIR = users_folder


@cache
def _cache_folder() -> Path:
    """In the user's cache, since the install may be read-only.

    Nodes that share a home folder would number their files alike, and could load each other's code. And numba
    misses a change to a loop in another file. So the name follows the processor and every file with loops.
    """
    processor = binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    loops = b"".join(code for code in sources if b"@compiled" in code)
    base = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("isogloss"))
    return base / f"{zlib.crc32(processor.encode()):08x}-{zlib.crc32(loops):08x}"


@cache
def _prepare_cache() -> bool:
    """Whether the cache can be used. numba would fail in the middle of a call on a full or damaged one."""
    folder = _cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as trial:  # only writing shows a quota
            trial.write(bytes(_FILE_BYTES))
        for path in folder.glob("*/*.nb[ic]"):
            _remove_if_cut_short(path)
        if shutil.disk_usage(folder).free >= _CACHE_BYTES:
            return True
        cause = "its disk is full"
    except OSError as error:
        cause = str(error.strerror)
    logger.warning("Each start is slow, as compiled loops cannot be kept in %s: %s.", folder, cause)
    return False


def _remove_if_cut_short(path: Path) -> None:
    """As a crash leaves a file. numba's are pickles, which all end alike, and it makes a missing one anew."""
    with suppress(FileNotFoundError), path.open("rb", buffering=0) as file:  # another process may be first
        file.seek(max(os.fstat(file.fileno()).st_size - 1, 0))
        if file.read() != pickle.STOP:
            path.unlink()


@intrinsic
def _prefetch(_: Any, table: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(table)(context, builder, arguments[0])
        address = cgutils.get_item_pointer(
            context, builder, table, array, list(arguments[1 : 1 + table.ndim])
        )
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        to_read, keep_near, is_data = number(0), number(3), number(1)
        builder.call(function, [builder.bitcast(address, pointer), to_read, keep_near, is_data])

    return numba.void(table, numba.intp, numba.intp), generate


# In a compiled loop, `prefetch(table, row, column)` starts to bring that place from memory, and goes on.
prefetch: Any = _prefetch


@compiled
def exp(power: float32) -> float32:
    """A power of two, times Taylor's series for the rest.

    `power` must be below 88, and counts as `LOG_FLOOR` at the least. In a loop, numba's own exp and log call
    the C library for each number. These two are plain arithmetic, which takes eight numbers at once.
    """
    power = power if power > float32(LOG_FLOOR) else float32(LOG_FLOOR)
    twos = np.floor(power * (float32(1) / _LOG_TWO) + float32(0.5))
    rest, series = power - twos * _LOG_TWO, float32(0)
    for factor in _EXP_SERIES:
        series = series * rest + factor
    return series * np.int32(np.int32(twos) + _EXPONENT_OF_ONE << _FRACTION_BITS).view(float32)


@compiled
def log(number: float32) -> float32:
    """Of a positive number: that of a power of two, and a series for the rest, which is near one."""
    bits = float32(number).view(np.int32)
    twos = np.int32(np.int32(bits - _ROOT_OF_HALF) >> _FRACTION_BITS)
    rest = np.int32(bits - (twos << _FRACTION_BITS)).view(float32)
    ratio, series = (rest - float32(1)) / (rest + float32(1)), float32(0)
    for factor in _ARTANH_SERIES:
        series = series * (ratio * ratio) + factor
    return series * ratio + float32(twos) * _LOG_TWO


@compiled
def product(rows: Array, matrix: Array) -> Array:
    """`rows @ matrix`, in float32. Three rows take four terms at a time, which keeps the processor busy.

    BLAS rounds a row by its place in the batch, which now and then tips a post to another answer.
    """
    count, terms = rows.shape
    padded = np.zeros((-(-count // 3) * 3, -(-terms // 4) * 4), np.float32)
    for row in range(count):
        for term in range(terms):
            padded[row, term] = rows[row, term]
    out, last = np.zeros((len(padded), matrix.shape[1]), np.float32), terms - 1
    for row in range(0, len(padded), 3):
        first, second, third = out[row], out[row + 1], out[row + 2]
        for at in range(0, terms, 4):
            a, b, c = _four(padded[row], at), _four(padded[row + 1], at), _four(padded[row + 2], at)
            w, x = matrix[at], matrix[min(at + 1, last)]
            y, z = matrix[min(at + 2, last)], matrix[min(at + 3, last)]
            for column in range(len(first)):
                m = w[column], x[column], y[column], z[column]
                first[column] = first[column] + a[0] * m[0] + a[1] * m[1] + a[2] * m[2] + a[3] * m[3]
                second[column] = second[column] + b[0] * m[0] + b[1] * m[1] + b[2] * m[2] + b[3] * m[3]
                third[column] = third[column] + c[0] * m[0] + c[1] * m[1] + c[2] * m[2] + c[3] * m[3]
    return out[:count]


@compiled
def _four(row: Array, at: int) -> tuple[float, float, float, float]:
    return row[at], row[at + 1], row[at + 2], row[at + 3]


_AHEAD = 8  # terms, whose rows are fetched early


@compiled
def sparse_product(rows: SparseRows, matrix: Array) -> Array:
    """`rows @ matrix`, in float32. SciPy's waits for each row's memory, and takes 2.4 times as long."""
    edges, columns, values = rows
    out = np.empty((len(edges) - 1, matrix.shape[1]), np.float32)
    for row in range(len(out)):
        sums = out[row]
        sums[:] = 0
        for at in range(edges[row], edges[row + 1]):
            for column in range(0, len(sums), LINE_BYTES // matrix.itemsize):
                prefetch(matrix, columns[min(at + _AHEAD, len(columns) - 1)], column)
            terms, value = matrix[columns[at]], values[at]
            for column in range(len(sums)):
                sums[column] += value * terms[column]
    return out
