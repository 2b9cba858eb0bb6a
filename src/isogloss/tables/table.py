"""What tables of every format share: a header, rows that fit it, and cells that are taken as text."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from isogloss.config.limits import FREE_UNPACKED_BYTES, MAX_COLUMNS, MAX_UNPACKED_RATIO
from isogloss.errors import InputError

logger = logging.getLogger(__name__)

HEADER_WITHIN_ROWS = 30
BATCH_ROWS = 8192  # of a format that Arrow reads

Tables = Iterator[pd.DataFrame]  # one file's, each indexed by the numbers of its lines or rows
Record = dict[str, Any]  # a JSON object


class Block(NamedTuple):
    """Whole lines of a text file."""

    first_line: int
    text: str  # ends with a line feed

    def lines(self) -> list[str]:
        return self.text.replace("\r\n", "\n").split("\n")[:-1]

    def line_numbers(self, count: int) -> pd.Index:
        return pd.RangeIndex(self.first_line, self.first_line + count, name="line")


class Layout(NamedTuple):
    """What a caller tells the readers about the table that it expects."""

    # Which of the caller's columns a name stands for, if any. This is how a header is told from a row.
    meaning: Callable[[str], str | None]
    # The column that tells the right sheet or layer from the others.
    main_column: str
    # Reads a text file with no header, from its first block, the other blocks, its name and its ending.
    headerless: Callable[[Block, Iterator[Block], str, str], Tables]
    # The rows in a JSON object: the object itself, unless it only wraps them.
    unwrap: Callable[[Record], list[Any]]
    # The names of the columns of a text file that has no header.
    given_header: Sequence[str] = ()

    def known(self, names: Iterable[str]) -> set[str]:
        return {column for column in map(self.meaning, names) if column}

    def has_main_column(self, names: Iterable[str]) -> bool:
        return self.main_column in self.known(names)

    def choose(self, headers: dict[str, Iterable[str]], kind: str, source: str) -> str:
        """Of a file's sheets or layers, the one with the main column, or else the only one."""
        found = [name for name, header in headers.items() if self.has_main_column(header)]
        if len(found or headers) != 1:
            raise InputError(
                f"{source} needs exactly one {kind} with a '{self.main_column}' column. "
                f"Found: {', '.join(found) or 'none'}."
            )
        return next(iter(found or headers))


def refuse_swollen(size: float, packed_size: int, source: str, ratio: int = MAX_UNPACKED_RATIO) -> None:
    """A small file can unpack to more than any machine holds."""
    if size > FREE_UNPACKED_BYTES + ratio * packed_size:
        raise InputError(
            f"{source} unpacks to over {FREE_UNPACKED_BYTES // 10**6} MB and over {ratio:,} times its size, "
            "which is the limit. If that is as it should be, save its rows as an uncompressed CSV file."
        )


def header_position(rows: Sequence[list[str]], layout: Layout) -> int | None:
    """The first of the top rows that names the most known columns. A lone word may be a title."""
    ranks = [(len(layout.known(row)), any(row[1:])) for row in rows[:HEADER_WITHIN_ROWS]]
    return ranks.index(max(ranks)) if any(known for known, _ in ranks) else None


def column_names(rows: Sequence[list[str]], position: int, source: str, layout: Layout) -> list[str]:
    """The names in the header at `position`, once it is clear that only titles stand above it."""
    header = list(rows[position])
    while not header[-1].strip():
        header.pop()
    for number, row in enumerate(rows[:position], 1):
        filled = [cell for cell in row if cell.strip()]
        if len(filled) >= max(len(header), 3):
            raise InputError(
                f"{source}, line {number}: this looks like a row, but the header is below it, "
                f"on line {position + 1}. Move the header to the top."
            )
        if filled:
            logger.warning("%s, line %d: skipped as a title above the header.", source, number)
    return _distinct_names(header, source, layout)


def _distinct_names(header: list[str], source: str, layout: Layout) -> list[str]:
    """A header's names, with a number for each column whose name is empty or taken."""
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{source} has {len(header):,} columns, and the limit is {MAX_COLUMNS:,}.")
    names: dict[str, None] = {}
    for number, name in enumerate(map(str.strip, header), 1):
        if name in names and layout.meaning(name):
            raise InputError(f"{source} has two columns named '{name}'. Rename or remove one.")
        names[name if name and name not in names else f"{name or 'column'}_{number}"] = None
    return list(names)


def table_of_rows(rows: pa.ListArray, lines: pd.Index, names: list[str], source: str) -> pd.DataFrame:
    """From each row's cells of text. Empty rows are dropped, and any other that does not fit is refused."""
    offsets, cells = rows.offsets.to_numpy(), rows.values
    starts, ends = offsets[:-1], offsets[1:]
    empty = pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)).to_numpy(zero_copy_only=False)
    filled = np.concatenate([[0], np.cumsum(~empty)])
    kept = filled[ends] > filled[starts]
    starts, ends, lines = starts[kept], ends[kept], lines[kept]
    last = starts + len(names)
    misfits = np.flatnonzero((ends < last) | (filled[ends] > filled[np.minimum(last, ends)]))
    if len(misfits):
        row = misfits[0]
        raise InputError(
            f"{source}, {lines.name} {lines[row]}: found {ends[row] - starts[row]} cells, not {len(names)} "
            f"({', '.join(names)}). Look for a missing cell, or a separator or line break inside a text."
        )
    columns = [cells.take(starts + place) for place in range(len(names))]
    return pa.table(columns, names).to_pandas().set_axis(lines)


def tables_of_batches(batches: Iterable[Any], source: str, layout: Layout) -> Tables:
    """From Arrow's batches, whose types are kept: NumPy's would depend on whether a batch holds a null."""

    def pandas_type(kind: pa.DataType) -> pd.ArrowDtype | None:
        return None if kind in (pa.string(), pa.large_string()) else pd.ArrowDtype(kind)

    row = 1
    for batch in batches:
        names = _distinct_names(batch.schema.names, source, layout)
        columns = [getattr(column, "storage", column) for column in batch.columns]  # geometry is plain bytes
        table = pa.table(columns, names).to_pandas(types_mapper=pandas_type)
        yield table.set_axis(pd.RangeIndex(row, row + len(table), name="row"))
        row += len(table)


def text_cells(table: pd.DataFrame, name: str, source: str) -> "pd.Series":
    """A column of any plain type as text, with "" for a missing cell."""
    cells = table[name]
    if cells.dtype == object:
        for line, value in cells.items():
            if isinstance(value, dict | list):
                kind = "an object" if isinstance(value, dict) else "a list"
                raise InputError(f"{source}, {table.index.name} {line}: '{name}' is {kind}, not text.")
        cells = as_text(cells.mask(cells.isna(), None).tolist(), table.index)
    try:
        cells = cells if cells.dtype == "str" else cells.astype("large_string[pyarrow]")
    except (pa.ArrowException, ValueError):
        raise InputError(f"{source}: column '{name}' holds {cells.dtype}, not text.") from None
    return cells.astype("str").fillna("")


def as_text(values: list[Any], index: pd.Index) -> "pd.Series":
    """Values from JSON as a column of text. Objects and lists become JSON again."""
    try:
        texts = pa.array(values, pa.large_string())
    except (pa.ArrowException, UnicodeError):
        texts = pa.array(list(map(_text, values)), pa.large_string())
    return texts.to_pandas().set_axis(index)


def _text(value: Any) -> str | None:
    if value is None or value != value:  # Python writes a missing number as NaN
        return None
    if type(value) in (int, float):
        return str(value)
    is_json = isinstance(value, dict | list | bool)
    text = json.dumps(value, ensure_ascii=False, default=str) if is_json else str(value)
    # A text cut short in the middle of an emoji ends in half a surrogate pair, which UTF-8 cannot hold.
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def as_column(values: list[Any], index: pd.Index) -> "pd.Series":
    """As `as_text`, but a column that holds an object or a list keeps its values as they are."""
    if {dict, list}.isdisjoint(map(type, values)):
        return as_text(values, index)
    return pd.Series(values, index, dtype=object)


def python_values(cells: "pd.Series") -> list[Any]:
    """With None for a missing cell."""
    return cells.tolist() if cells.dtype == object else pa.array(cells, from_pandas=True).to_pylist()


def dig(value: Any, path: str) -> Any:
    """The field `a.b`, whether it is nested or has that whole name, or None. `a.0` is a list's first item."""
    if isinstance(value, list):
        value = {str(place): item for place, item in enumerate(value)}
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    first, dot, rest = path.partition(".")
    return dig(value.get(first), rest) if dot else None


def nested_field(table: pd.DataFrame, path: str) -> "pd.Series | None":
    """The field `b.c` of the objects in column `a`, for the path `a.b.c`. None if no row has it."""
    first, dot, rest = path.partition(".")
    if not dot or first not in table or table[first].dtype == "str":
        return None
    values = [dig(value, rest) for value in python_values(table[first])]
    return as_column(values, table.index) if any(value is not None for value in values) else None
