"""Loops that numba compiles, once for each kind of processor."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding, ir
from numba.core import cgutils
from numba.core.caching import CompileResultCacheImpl, FunctionCache, InTreeCacheLocator
from numba.core.runtime import rtsys
from numba.extending import intrinsic
from platformdirs import user_cache_path

Loop = TypeVar("Loop", bound=Callable[..., Any])


def compiled(loop: Loop) -> Loop:
    """Compile on the first call, keep the result on disk, and let other threads run meanwhile."""
    return _compiled(loop, {"contract", "nsz"})


def compiled_in_any_order(loop: Loop) -> Loop:
    """The same for a loop whose sums and maxima may be taken in any order, and so eight terms at once."""
    return _compiled(loop, {"contract", "nsz", "reassoc", "nnan"})


def _compiled(loop: Loop, liberties: set[str]) -> Loop:
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", fastmath=liberties)(loop)
    with suppress(RuntimeError):  # nowhere to write: compile in every process
        dispatcher._cache = _Cache(loop)
    return cast(Loop, dispatcher)


class _Locator(InTreeCacheLocator):
    """The folder's name already follows the code, so its place and date do not count, and copies share it."""

    def get_cache_path(self) -> str:
        return str(_cache_folder())

    def get_source_stamp(self) -> int:
        return 0


class _Files(CompileResultCacheImpl):
    _locator_classes = (_Locator,)  # type: ignore[assignment]


class _Cache(FunctionCache):
    _impl_class = _Files

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would ready the whole compiler first, which doubles a cold start.

        Loops that predictions use also do without NumPy's reductions, such as `.sum()`, which load SciPy.
        """
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


@cache
def _cache_folder() -> Path:
    """In the user's cache, since the install may be read-only.

    Nodes that share a home folder would number their files alike, and could load each other's code. And numba
    misses a change to a loop in another file. So the name follows the processor and every file with loops
    or with their flags.
    """
    processor = binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    sources = {path: path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))}
    loops = b"".join(
        code for path, code in sources.items() if b"@compiled" in code or path.name == "traits.py"
    )
    base = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("isogloss"))
    return base / f"{zlib.crc32(processor.encode()):08x}-{zlib.crc32(loops):08x}"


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
