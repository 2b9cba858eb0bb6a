"""Users' files in, one checked table out: alike for the command line, the workflow and `Atlas`.

Start at `read_posts`. Training uses `read_corpus`, which also chooses the area and sets strays aside.
"""

import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from isogloss.config.limits import OUTSIDE_KM
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.posts.columns import COLUMNS, MISSING, USUAL_NAMES, ColumnNames, find_column, known_columns
from isogloss.posts.fields import SAMPLE_ROWS, advice_on_labels, advice_on_points
from isogloss.posts.labels import read_labels, read_points, refuse_rows
from isogloss.posts.placing import Placed, place_posts, place_test_posts
from isogloss.posts.platforms import GONE
from isogloss.posts.stream import checked_texts, post_tables, posts_layout, row_numbers
from isogloss.tables.read import read_tables, source_name
from isogloss.tables.table import nested_field, text_cells

logger = logging.getLogger(__name__)

Paths = str | Path | Sequence[str | Path]

ORIGIN = ["file", "unit", "line"]  # where a row stands, for messages; its unit is "line" or "row"
_LABELS = ["region", "latitude", "longitude"]


class _File(NamedTuple):
    source: str
    posts: pd.DataFrame
    sample: pd.DataFrame  # its first rows with all their columns, from which to suggest fields


def read_posts(
    paths: Paths, area: Area | None = None, *, outside_km: float = OUTSIDE_KM, **columns: Any
) -> pd.DataFrame:
    """`id, text, region, latitude, longitude, author`, with null for what is not known.

    `columns` are the fields of `ColumnNames`, such as `text_column`.
    """
    return _combine(_read_files(paths, area, outside_km, ColumnNames(**columns)))[COLUMNS]


@cache
def shipped_posts(*paths: Path) -> pd.DataFrame:
    """Of files that come with the package, which every training asks for. Callers must not change it."""
    return read_posts(paths)


def read_rows(
    paths: Paths, area: Area | None, names: ColumnNames = USUAL_NAMES, *, may_lack_columns: bool = False
) -> pd.DataFrame:
    """As `read_posts`, with `ORIGIN`, but left for `place_posts` to check against the area and complete."""
    return _combine(_read_files(paths, area, None, names, may_lack_columns))[COLUMNS + ORIGIN]


def read_gold(
    paths: Paths, area: Area | None = None, *, may_lack_columns: bool = False, **columns: Any
) -> pd.DataFrame:
    """As `read_posts`, but a post may lie anywhere, and there is no `id` unless the files have their own."""
    files = _read_files(paths, area, None, ColumnNames(**columns), may_lack_columns)
    rows = _combine(files)
    posts = (rows if area is None else place_test_posts(rows, area, area_was_named=True))[COLUMNS]
    return posts if all("id" in file.posts for file in files) else posts.drop(columns="id")


def read_predictions(path: str | Path, area: Area | None = None) -> pd.DataFrame:
    """`region, latitude, longitude`, after `id` and `text` if the file has them. A point may be anywhere."""
    source = source_name(path)
    table = _whole_table(read_tables(path, posts_layout()), source, "predictions")
    if known_columns(table.columns) <= {"id", "text", "author"}:
        raise InputError(f"{source} holds no predictions: it has no region, latitude or longitude column.")
    predictions = _completed(_labelled(table, source, area, np.inf))
    if name := find_column("text", table.columns):
        predictions["text"] = checked_texts(table, name, source)
    return predictions[[name for name in COLUMNS if name in predictions]].reset_index(drop=True)


def label_rows(table: pd.DataFrame, source: str, area: Area | None) -> pd.DataFrame:
    """As `read_rows`, for the labels of a table in memory."""
    return _labelled(_numbered(table), source, area, None)[_LABELS + ORIGIN].reset_index(drop=True)


def check_labels(table: pd.DataFrame, source: str, area: Area) -> pd.DataFrame:
    """`region, latitude, longitude` of a table in memory, checked and completed as a file's are."""
    return _completed(_labelled(_numbered(table), source, area, OUTSIDE_KM))[_LABELS].reset_index(drop=True)


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="row"))


# The posts of an experiment


def read_corpus(
    files: Mapping[str, Paths],
    area: Area | None,
    names: ColumnNames = USUAL_NAMES,
    *,
    outside_km: float = OUTSIDE_KM,
) -> Placed:
    """The posts to learn from, with a `split` column that holds their key in `files`.

    They are placed together, so that a label which only dev has is a region too.
    """
    splits = []
    for split, paths in files.items():
        read = _read_files(paths, area, None, names)
        if split == "train":
            _refuse_unlabelled(read)
        splits.append(_combine(read)[COLUMNS + ORIGIN].assign(split=split))
    return place_posts(pd.concat(splits, ignore_index=True), area, outside_km=outside_km)


def _refuse_unlabelled(files: list[_File]) -> None:
    if all(file.posts[_LABELS].isna().all(axis=None) for file in files):
        raise InputError(
            f"No post has a region or coordinates in {files[0].source}. {advice_on_labels(files[0].sample)}"
        )


def split_of(placed: Placed, split: str) -> pd.DataFrame:
    """The posts table of one of `read_corpus`'s splits."""
    return placed.posts.loc[placed.posts["split"] == split, COLUMNS].reset_index(drop=True)


def strays_table(placed: Placed) -> pd.DataFrame:
    return placed.strays[["file", "line", "reason", *COLUMNS]].reset_index(drop=True)


def tell_of_placing(placed: Placed, strays_are_in: str | Path) -> None:
    """As warnings, which a notebook and the workflow's terminal show too."""
    if placed.chosen:
        logger.warning("%s", placed.chosen)
    if placed.set_aside:
        logger.warning("%s They are listed in %s.", placed.set_aside, strays_are_in)


def read_test_posts(
    paths: Paths,
    area: Area,
    names: ColumnNames = USUAL_NAMES,
    *,
    area_was_named: bool,
    outside_km: float = OUTSIDE_KM,
) -> pd.DataFrame:
    rows = read_rows(paths, area, names, may_lack_columns=True)
    return place_test_posts(rows, area, area_was_named=area_was_named, outside_km=outside_km)[COLUMNS]


def read_unlabelled(paths: Iterable[str | Path], names: ColumnNames = USUAL_NAMES) -> pd.DataFrame:
    """`text, author`. Labels are never read, so a test file may be among them."""
    files = []
    for path in paths:
        files.append(read_texts(path, names))
        if files[-1].empty:
            raise InputError(f"{source_name(path)} holds no posts.")
    return pd.concat(files, ignore_index=True)


def read_texts(path: str | Path, names: ColumnNames = USUAL_NAMES) -> pd.DataFrame:
    source = source_name(path)
    tables = [
        table[["text"]].assign(author=post_authors(table, source))
        for table in post_tables(path, names, may_lack_columns=True, seen=set())
        if len(table)
    ]
    return pd.concat(tables) if tables else pd.DataFrame({"text": [], "author": []}, dtype="str")


def unlabelled_note(posts: pd.DataFrame, unlabelled: pd.DataFrame) -> str:
    """The label for scores on these posts, of a method that has read `unlabelled`."""
    count = posts["text"].isin(unlabelled["text"]).sum()
    return f"{count:,} of these texts were read unlabelled in training" if count else ""


def starts_with_points(path: str | Path, names: ColumnNames = USUAL_NAMES) -> bool:
    """A quick look at a file's first rows. What is wrong with the file is told when it is read."""
    try:
        table = next(post_tables(path, names, quiet=True), pd.DataFrame())
        return bool(find_column("latitude", table.columns) and np.isfinite(read_points(table, "")).any())
    except InputError:
        return False


# From files to one table


def _read_files(
    paths: Paths,
    area: Area | None,
    outside_km: float | None,
    names: ColumnNames,
    may_lack_columns: bool = False,
) -> list[_File]:
    files = []
    seen: set[int] = set()
    for path in [paths] if isinstance(paths, str | Path) else paths:
        source = source_name(path)
        tables = post_tables(path, names, may_lack_columns=may_lack_columns, seen=seen)
        first = next(filter(len, tables), pd.DataFrame())
        with_authors = (each.assign(author=post_authors(each, source)) for each in chain([first], tables))
        table = _whole_table(with_authors, source, "posts")
        authors = table["author"]
        if not names.author_column:  # in a column that the user named, NA may be a place and not a gap
            authors = authors.mask(authors.str.lower().isin(MISSING))
        posts = _labelled(table, source, area, outside_km).assign(text=table["text"], author=authors)
        sample = first.head(SAMPLE_ROWS)
        if posts["latitude"].isna().all() and (advice := advice_on_points(sample)):
            logger.warning("%s gives no points. %s", source, advice)
        files.append(_File(source, posts, sample))
    if not files:
        raise InputError("No file of posts was named.")
    return files


def _whole_table(tables: Iterable[pd.DataFrame], source: str, content: str) -> pd.DataFrame:
    kept = [_columns_that_we_read(table) for table in tables if len(table)]
    if not kept:
        raise InputError(f"{source} holds no {content}.")
    return pd.concat(kept)


def _columns_that_we_read(table: pd.DataFrame) -> pd.DataFrame:
    known = known_columns(table.columns)
    if ("latitude" in known) != ("longitude" in known):
        return table  # the refusal lists them all
    return table[[name for name in table if known_columns([name])]]


def post_authors(table: pd.DataFrame, source: str) -> "pd.Series":
    """Null where unknown. An author who is an object is told by a field of that object."""
    name = find_column("author", table.columns)
    fields = [
        nested_field(table, f"{name}.{key}") for key in ("id", "id_str", "username", "screen_name", "name")
    ]
    cells = next((field for field in fields if field is not None), table[name] if name else None)
    if cells is None or cells.dtype == object or pa.types.is_nested(pa.array(cells[:0]).type):
        return pd.Series(index=table.index, dtype="str")
    authors = text_cells(cells.to_frame("author"), "author", source).str.strip()
    # @eva is eva. A column of numbers with a gap in it comes back from pandas as 123.0.
    authors = authors.str.replace(r"^(?:@|/?u/)(.)", r"\1", regex=True)
    authors = authors.str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    return authors.mask(authors.isin(["", *GONE]))


def _one_spelling(authors: "pd.Series") -> "pd.Series":
    """Ana and ANA are one author."""
    keys = authors.str.normalize("NFKC").str.lower()
    return authors.groupby(keys.array, dropna=False).transform("first").astype("str")


def _labelled(table: pd.DataFrame, source: str, area: Area | None, outside_km: float | None) -> pd.DataFrame:
    """Each row's labels and `ORIGIN`, and its id if the table has ids."""
    labels = read_labels(table, source, area, outside_km)
    labels = labels.assign(file=source, unit=table.index.name, line=table.index)
    if name := find_column("id", table.columns):
        ids = labels["id"] = text_cells(table, name, source).str.strip()
        refuse_rows(ids == "", table.index, source, lambda _: "the id is empty. Fill it, or drop the column.")
        refuse_rows(
            ids.duplicated(),
            table.index,
            source,
            lambda row: (
                f"the id {ids.iloc[row]!r} is also on {table.index.name} {(ids == ids.iloc[row]).idxmax()}. "
                "Give each post its own id, or drop the column."
            ),
        )
    return labels


def _combine(files: list[_File]) -> pd.DataFrame:
    posts = pd.concat([file.posts for file in files], ignore_index=True)
    posts["author"] = _one_spelling(posts["author"])
    numbers = row_numbers(0, len(posts))
    if "id" in posts and len(files) > 1:
        numbers = numbers.mask(numbers.isin(posts["id"]), "row-" + numbers)  # another file has that id
        posts = _join(posts.assign(id=posts["id"].fillna(numbers)), files)
    elif "id" not in posts:
        posts["id"] = numbers
    return _completed(posts)


def _completed(labels: pd.DataFrame) -> pd.DataFrame:
    """A row that names no region gets that of its point."""
    return labels.assign(region=labels["region"].fillna(labels["located"])) if "located" in labels else labels


def _join(posts: pd.DataFrame, files: list[_File]) -> pd.DataFrame:
    """Make one post of rows that have the same id and text, and give different kinds of label."""
    same_id = posts.groupby("id", sort=False)
    other_text = posts["text"] != same_id["text"].transform("first")
    labelled = posts[["region", "latitude"]].notna()
    labelled_twice = (labelled.groupby(same_id.ngroup()).cumsum() > 1).any(axis=1)
    clashes = np.flatnonzero(other_text | labelled_twice)
    if len(clashes):
        places = [(source, rows.index.name, line) for source, rows, _ in files for line in rows.index]
        row, repeated = clashes[0], posts["id"].iloc[clashes[0]]
        here, first = ("{}, {} {}".format(*places[at]) for at in (row, (posts["id"] == repeated).idxmax()))
        reason = "another text" if other_text.iloc[row] else "the same kind of label"
        raise InputError(
            f"{here}: the id {repeated!r} is also in {first}, with {reason}. Give each post its own id."
        )
    return same_id.first().reset_index()
