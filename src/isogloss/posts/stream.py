"""One file of posts, of any size, in chunks that fit in memory."""

import logging
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from isogloss.config.limits import MAX_CHUNK_BYTES, MAX_TEXT_CHARACTERS
from isogloss.errors import InputError
from isogloss.posts.columns import find_column, find_columns, find_named, headerless_tables, meaning, name_key
from isogloss.posts.platforms import exported_posts, find_platform, unwrap, without_repeats
from isogloss.tables.json import RAGGED
from isogloss.tables.read import read_tables, source_name
from isogloss.tables.table import Layout, Tables, as_text, nested_field, python_values, text_cells

logger = logging.getLogger(__name__)

CHUNK_ROWS = 50_000
_REMEMBERED_IDS = 1_000_000  # to skip an export's repeats, in bounded memory


def stream_rows(path: str | Path, rows: int = CHUNK_ROWS, *, text_column: str | None = None) -> Tables:
    """At least one chunk, each with `id`, `text` and then the file's other columns. `-` is standard input."""
    source, done = source_name(path), 0
    for table in _regroup(_same_columns(path, text_column), rows):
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


def posts_layout(text_column: str | None = None) -> Layout:
    def meaning_here(name: str) -> str | None:
        return "text" if text_column and name_key(name) == name_key(text_column) else meaning(name)

    return Layout(meaning_here, "text", headerless_tables, partial(unwrap, text_column=text_column))


def post_tables(
    path: str | Path,
    text_column: str | None = None,
    author_column: str | None = None,
    *,
    seen: set[int] | None = None,
    quiet: bool = False,
) -> Tables:
    """One file's tables, each with a checked `text` column. A named `author_column` is copied to `author`.

    Exports repeat posts. A caller who wants every repeat skipped, in any amount of memory, gives `seen`.
    """
    source, platform, skipped = source_name(path), None, 0
    recent: set[int] = set()
    first, found_author, names = True, False, ""
    for table in read_tables(path, posts_layout(text_column)):
        names, ragged = names or ", ".join(table.columns) or "none", table.attrs
        authors = _named_cells(table, author_column) if author_column else None
        if text_column and first and _named_cells(table, text_column) is None:
            raise InputError(f"{source} has no column '{text_column}'. Its columns are: {names}.")
        if platform := platform or find_platform(table, text_column):
            named = text_column and (find_named(text_column, table.columns) or text_column)
            table = without_repeats(exported_posts(table, platform, named), recent if seen is None else seen)
            wanted = table["text"].notna().to_numpy()
            table, authors = table[wanted], None if authors is None else authors[wanted]
            skipped += int((~wanted).sum())
            if len(recent) > _REMEMBERED_IDS:
                recent.clear()
        else:
            table = _with_text(table, text_column)
        if first and "text" not in table:
            raise InputError(
                f"{source} has no 'text' column. Its columns are: {names}. "
                "Name the one that holds the posts with --text-column, or data.text_column in a config."
            )
        table = table.assign(text=checked_texts(table, "text", source) if "text" in table else "")
        if author_column:
            table["author"] = pd.Series(index=table.index, dtype="str") if authors is None else authors.array
        first, found_author, table.attrs = False, found_author or authors is not None, ragged
        yield table
    if author_column and not first and not found_author:
        raise InputError(f"{source} has no column '{author_column}'. Its columns are: {names}.")
    if skipped and not quiet:
        logger.info(
            "%s: skipped %s rows that are repeats, deleted posts or no posts.", source, f"{skipped:,}"
        )


def _named_cells(table: pd.DataFrame, given: str) -> "pd.Series | None":
    return table[name] if (name := find_named(given, table.columns)) else nested_field(table, given)


def _with_text(table: pd.DataFrame, text_column: str | None) -> pd.DataFrame:
    """The table with its posts in the column `text`, or with no such column if it has none."""
    names = [find_named(text_column, table.columns)] if text_column else find_columns("text", table.columns)
    texts = _named_cells(table, text_column) if text_column else table[names[0]] if names else None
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


def _same_columns(path: str | Path, text_column: str | None) -> Tables:
    """In JSON any row may add a key, so all rows are seen before the first is given."""
    tables = post_tables(path, text_column)
    first = next(tables, pd.DataFrame({"text": []}, dtype="str"))
    if not first.attrs.get(RAGGED):
        yield from chain([first], tables)
    elif str(path) != "-" and Path(path).is_file():
        names = dict.fromkeys(name for table in chain([first], tables) for name in table)
        again = post_tables(path, text_column, quiet=True)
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
