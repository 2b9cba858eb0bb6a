"""Text files: CSV or TSV under a header, SMG's headerless columns, or one post a line."""

import csv
import re
from collections.abc import Iterator
from itertools import chain

import pandas as pd
import pyarrow as pa

from isogloss.errors import InputError
from isogloss.posts.blocks import Block
from isogloss.posts.columns import known_columns
from isogloss.posts.formulas import unguard_formulas
from isogloss.posts.grid import HEADER_WITHIN_ROWS, column_names, header_position, to_table
from isogloss.posts.quoting import quoted_rows, split_rows, tab_rows

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"
_SMG_ROW = re.compile(r" *[-+−]?\d[\d.,eE+-]* *\t *[-+−]?\d[\d.,eE+-]* *(\t|$)")


def delimited_tables(head: Block, rest: Iterator[Block], source: str, ending: str) -> Iterator[pd.DataFrame]:
    top = [line.rstrip("\r") for line in head.text.split("\n", HEADER_WITHIN_ROWS)[:-1]]
    filled = [line for line in top if line.strip()]
    if header := _find_header(top, source, ending):
        separator, position, names = header
        blocks = chain([head.after(position + 1)], rest)
        if separator == "\t":
            parts = tab_rows(blocks, len(names), source)
        else:
            parts = quoted_rows(
                blocks, separator, len(names), source, padded=f"{separator} " in top[position]
            )
        for rows, lines in parts:
            cells = pa.ListArray.from_arrays(rows.offsets, unguard_formulas(rows.values))
            yield to_table(cells, lines, names, source)
    elif 2 * sum(bool(_SMG_ROW.match(line)) for line in filled) >= max(len(filled), 1):
        with_text = any(line.rstrip().count("\t") > 1 for line in filled)
        names = ["latitude", "longitude", "text"][: 2 + with_text]
        for block in chain([head], rest):
            yield to_table(*split_rows(block, "\t", 3), names, source)
    elif filled and (
        ending in (".csv", ".tsv") or (len(filled) > 1 and all("\t" in line for line in filled))
    ):
        raise InputError(
            f"{source} has no header that names a 'text' column. Its first line is {filled[0][:80]!r}. "
            "Name the column that holds the posts 'text'."
        )
    else:
        for block in chain([head], rest):
            texts = block.lines()
            lines = pd.RangeIndex(block.first_line, block.first_line + len(texts), name="line")
            yield pd.DataFrame({"text": texts}, lines, dtype="str")


def _find_header(top: list[str], source: str, ending: str) -> tuple[str, int, list[str]] | None:
    """The separator, the header's position and its names."""
    found = []
    for separator in _SEPARATORS:
        rows = [_cells(line, separator) for line in top]
        position = header_position(rows)
        if position is not None:
            found.append((len(known_columns(rows[position])), len(rows[position]), separator, position, rows))
    if not found:
        return None
    known, width, separator, position, rows = max(found, key=lambda each: each[:2])
    if known == 1 and ending not in (".csv", ".tsv"):
        # Among plain lines, a post may happen to hold such a word.
        if any(line.strip() for line in top[:position]) or known_columns(rows[position]) != {"text"}:
            return None
        if width > 1 and separator != "\t" and any(len(row) == 1 and '"' not in "".join(top) for row in rows):
            return None
    if width == 1 and ending == ".csv":
        separator = _NO_SEPARATOR
    return separator, position, column_names(rows, position, source)


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000].replace("\r", " ")], delimiter=separator, skipinitialspace=True))
