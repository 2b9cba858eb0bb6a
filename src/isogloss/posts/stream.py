"""One file of posts, of any size, in chunks that fit in memory."""

import logging
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from isogloss.config.limits import MAX_CHUNK_BYTES, MAX_TEXT_CHARACTERS
from isogloss.errors import InputError
from isogloss.posts.columns import (
    USUAL_NAMES,
    ColumnNames,
    find_column,
    find_columns,
    find_named,
    headerless_tables,
    meaning,
    name_key,
)
from isogloss.posts.fields import named_cells
from isogloss.posts.platforms import exported_posts, find_platform, unwrap, without_repeats
from isogloss.tables.json import RAGGED
from isogloss.tables.read import read_tables, source_name
from isogloss.tables.table import Layout, Tables, as_text, python_values, text_cells

logger = logging.getLogger(__name__)

CHUNK_ROWS = 50_000
_REMEMBERED_IDS = 1_000_000  # to skip an export's repeats, in bounded memory


def stream_rows(path: str | Path, rows: int = CHUNK_ROWS, **columns: Any) -> Tables:
    """At least one chunk, each with `id`, `text` and then the file's other columns. `-` is standard input."""
    source, done = source_name(path), 0
    for table in _regroup(_same_columns(path, ColumnNames(**columns)), rows):
        id_name, table = find_column("id", table.columns), table.reset_index(drop=True)
        ids = text_cells(table, id_name, source).str.strip() if id_name else row_numbers(done, len(table))
        others = table.drop(columns=[name for name in (id_name, "text") if name])
        yield pd.concat([pd.DataFrame({"id": ids, "text": table["text"]}), others], axis=1)
        done += len(table)


def stream_texts(paths: Iterable[str | Path]) -> Iterator[str]:
    for path in paths:
        for table in post_tables(path):
            yield from table["text"].tolist()


def row_numbers(before: int, count: int) -> "pd.Series":
    """Ids for posts that have none."""
    return pa.array(np.arange(before + 1, before + count + 1)).cast(pa.large_string()).to_pandas()


def posts_layout(names: ColumnNames = USUAL_NAMES) -> Layout:
    given = {name_key(name): column for column, name in names.given().items()}

    def meaning_here(name: str) -> str | None:
        return given.get(name_key(name)) or meaning(name)

    posts_in = partial(unwrap, text_column=names.text_column)
    return Layout(meaning_here, "text", headerless_tables, posts_in, names.header())


def post_tables(
    path: str | Path,
    names: ColumnNames = USUAL_NAMES,
    *,
    may_lack_columns: bool = False,
    seen: set[int] | None = None,
    quiet: bool = False,
) -> Tables:
    """One file's tables, each with a checked `text` column. Other named columns are copied to our names.

    A blind test or unlabelled texts `may_lack_columns` that were named for the training posts, but for text.
    Exports repeat posts. A caller who wants every repeat skipped, in any amount of memory, gives `seen`.
    """
    source, platform, skipped = source_name(path), None, 0
    recent: set[int] = set()
    text_column, given = names.text_column, names.given()
    given.pop("text", None)
    first, unfound, listed = True, dict(given), ""
    for table in read_tables(path, posts_layout(names)):
        listed, ragged = listed or ", ".join(table.columns) or "none", table.attrs
        named = {column: named_cells(table, name) for column, name in given.items()}
        unfound = {column: name for column, name in unfound.items() if named[column] is None}
        if text_column and first and named_cells(table, text_column) is None:
            raise InputError(f"{source} has no column '{text_column}'. Its columns are: {listed}.")
        if platform := platform or find_platform(table, text_column):
            spelled = text_column and (find_named(text_column, table.columns) or text_column)
            table = exported_posts(table, platform, spelled)
        else:
            table = _with_text(table, text_column)
        if named.get("id") is not None and given["id"] != "id" and "input_id" not in table:
            table = table.rename(columns={"id": "input_id"})  # predictions still copy it
        for column, cells in named.items():
            if cells is not None:
                table[column] = cells.array
            elif not (may_lack_columns and column in unfound and column in ("id", "author")):
                table[column] = pd.Series(index=table.index, dtype="str")  # no other column may stand in
        if platform:
            table = without_repeats(table, recent if seen is None else seen)
            wanted = table["text"].notna().to_numpy()
            table, skipped = table[wanted], skipped + int((~wanted).sum())
            if len(recent) > _REMEMBERED_IDS:
                recent.clear()
        if first and "text" not in table:
            raise InputError(
                f"{source} has no 'text' column. Its columns are: {listed}. "
                "Name the one that holds the posts with --text-column, or data.text_column in a config."
            )
        table = table.assign(text=checked_texts(table, "text", source) if "text" in table else "")
        first, table.attrs = False, ragged
        yield table
    if unfound and not first and not may_lack_columns:
        lacking = next(iter(unfound.values()))
        raise InputError(f"{source} has no column '{lacking}'. Its columns are: {listed}.")
    if skipped and not quiet:
        logger.info(
            "%s: skipped %s rows that are repeats, deleted posts or no posts.", source, f"{skipped:,}"
        )


def _with_text(table: pd.DataFrame, text_column: str | None) -> pd.DataFrame:
    """The table with its posts in the column `text`, or with no such column if it has none."""
    names = [find_named(text_column, table.columns)] if text_column else find_columns("text", table.columns)
    texts = named_cells(table, text_column) if text_column else table[names[0]] if names else None
    for other in names[1:]:  # in JSON, rows may differ in what they call it
        if texts is not None and texts.dtype == table[other].dtype == "str" and texts.hasnans:
            texts = texts.where(texts.notna(), table[other].array)
    others = table.drop(columns=[name for name in names[:1] if name])
    if "text" in others:
        free = "input_text"
        while free in others:
            free = f"input_{free}"
        others = others.rename(columns={"text": free})
    return others if texts is None else others.assign(text=texts)


def checked_texts(table: pd.DataFrame, name: str, source: str) -> "pd.Series":
    texts = text_cells(table, name, source)
    lengths = texts.str.len()
    if (lengths > MAX_TEXT_CHARACTERS).any():
        raise InputError(
            f"{source}, {table.index.name} {lengths.idxmax()}: the text has {lengths.max():,} characters, "
            f"and the limit is {MAX_TEXT_CHARACTERS:,}. Split it into shorter posts."
        )
    return texts


def _same_columns(path: str | Path, given: ColumnNames) -> Tables:
    """In JSON any row may add a key, so all rows are seen before the first is given."""
    tables = post_tables(path, given)
    first = next(tables, pd.DataFrame({"text": []}, dtype="str"))
    if not first.attrs.get(RAGGED):
        yield from chain([first], tables)
    elif str(path) != "-" and Path(path).is_file():
        names = dict.fromkeys(name for table in chain([first], tables) for name in table)
        again = post_tables(path, given, quiet=True)
        yield from (_as_texts(table, names) for table in again)
    else:
        with tempfile.TemporaryFile() as kept:  # a pipe can be read only once
            names, count = {}, 0
            for table in chain([first], tables):
                pickle.dump(table, kept)
                names, count = names | dict.fromkeys(table), count + 1
            kept.seek(0)
            yield from (_as_texts(pickle.load(kept), names) for _ in range(count))


def _as_texts(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    lines = pd.RangeIndex(len(table))
    absent = pd.Series(index=lines, dtype="str")
    columns = {
        name: cells if cells.dtype == "str" else as_text(python_values(cells), lines)
        for name, cells in table.set_axis(lines).items()
    }
    return pd.DataFrame({name: columns.get(name, absent) for name in names})


def _regroup(tables: Iterable[pd.DataFrame], rows: int) -> Tables:
    held: list[pd.DataFrame] = []
    count, size, any_rows = 0, 0.0, False
    for table in tables:
        row_bytes = table.memory_usage(index=False).sum() / max(len(table), 1)
        start = 0
        while start < len(table):
            room = min(rows - count, int(np.ceil((MAX_CHUNK_BYTES - size) / max(row_bytes, 1))))
            held.append(table.iloc[start : start + room])
            start, count, size = start + room, count + len(held[-1]), size + len(held[-1]) * row_bytes
            any_rows = True
            if count >= rows or size >= MAX_CHUNK_BYTES:
                yield pd.concat(held)
                held, count, size = [], 0, 0.0
    if held or not any_rows:
        yield pd.concat(held or [table])
