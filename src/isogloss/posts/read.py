"""Users' files in, one checked table out."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.config.limits import OUTSIDE_KM
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.names import speller
from isogloss.posts.columns import COLUMNS, find_column, known_columns
from isogloss.posts.labels import locate_points, name_numbered_regions, read_points, read_regions, refuse_rows
from isogloss.posts.scored_posts import place_test_posts
from isogloss.posts.source import checked_texts, post_authors, post_tables, posts_layout, row_numbers
from isogloss.tables.cells import text_cells
from isogloss.tables.reading import read_tables, source_name

Paths = str | Path | Sequence[str | Path]

ORIGIN = ["file", "unit", "line"]  # where a row stands, for messages; its unit is "line" or "row"
_LABELS = ["region", "latitude", "longitude"]
_NO_AUTHOR = ["na", "n/a", "#n/a", "nan", "none", "null", "\\n", "-"]


def read_posts(
    paths: Paths,
    area: Area | None = None,
    *,
    outside_km: float = OUTSIDE_KM,
    text_column: str | None = None,
    author_column: str | None = None,
) -> pd.DataFrame:
    """`id, text, region, latitude, longitude, author`, with null for what is not known."""
    return _combine(_read_files(paths, area, outside_km, text_column, author_column))[COLUMNS]


def read_rows(
    paths: Paths, area: Area | None, *, text_column: str | None = None, author_column: str | None = None
) -> pd.DataFrame:
    """As `read_posts`, with `ORIGIN`, but left for `place_posts` to check against the area and complete."""
    return _combine(_read_files(paths, area, None, text_column, author_column))[COLUMNS + ORIGIN]


def label_rows(table: pd.DataFrame, source: str, area: Area | None) -> pd.DataFrame:
    """As `read_rows`, for the labels of a table in memory."""
    return _labelled(_numbered(table), source, area, None)[_LABELS + ORIGIN].reset_index(drop=True)


def check_labels(table: pd.DataFrame, source: str, area: Area) -> pd.DataFrame:
    """`region, latitude, longitude` of a table in memory, checked and completed as a file's are."""
    return _completed(_labelled(_numbered(table), source, area, OUTSIDE_KM))[_LABELS].reset_index(drop=True)


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="row"))


def read_gold(
    paths: Paths,
    area: Area | None = None,
    *,
    text_column: str | None = None,
    author_column: str | None = None,
) -> pd.DataFrame:
    """As `read_posts`, but a post may lie anywhere, and there is no `id` unless the files have their own."""
    files = _read_files(paths, area, None, text_column, author_column)
    rows = _combine(files)
    posts = (rows if area is None else place_test_posts(rows, area, area_was_named=True))[COLUMNS]
    return posts if all("id" in file for _, file in files) else posts.drop(columns="id")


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


def _read_files(
    paths: Paths,
    area: Area | None,
    outside_km: float | None,
    text_column: str | None,
    author_column: str | None,
) -> list[tuple[str, pd.DataFrame]]:
    files = []
    seen: set[int] = set()
    for path in [paths] if isinstance(paths, str | Path) else paths:
        source = source_name(path)
        tables = post_tables(path, text_column, author_column, seen=seen)
        with_authors = (each.assign(author=post_authors(each, source)) for each in tables)
        table = _whole_table(with_authors, source, "posts")
        authors = _one_spelling(table["author"], author_column)
        labels = _labelled(table, source, area, outside_km)
        files.append((source, labels.assign(text=table["text"], author=authors)))
    if not files:
        raise InputError("No file of posts was named.")
    return files


def _one_spelling(authors: "pd.Series", author_column: str | None) -> "pd.Series":
    """Ana and ANA are one author. In a column that the user named, NA may be a place and not a gap."""
    keys = authors.str.normalize("NFKC").str.lower()
    known = keys.notna() if author_column else keys.notna() & ~keys.isin(_NO_AUTHOR)
    return authors.groupby(keys.array, dropna=False).transform("first").where(known.array).astype("str")


def _with_region(table: pd.DataFrame, points: Array, source: str, area: Area | None) -> pd.DataFrame:
    """A `dialect`, `variety` or `label` column stands in for a missing region column."""
    name = find_column("label", table.columns)
    if name is None or find_column("region", table.columns):
        return table
    has_points = not np.isnan(points).all()
    if has_points and (
        table[name].dtype == object or (name.lower() == "label" and _are_classes(table[name]))
    ):
        return table
    labels = text_cells(table, name, source)
    if has_points and area is not None and not any(map(speller(area.regions), labels.unique())):
        return table  # they are labels of something else, and the points give the regions
    return table.assign(region=labels)


def _are_classes(cells: "pd.Series") -> bool:
    """Numbers and truth values beside coordinates are the labels of another task, such as sentiment."""
    return all(re.fullmatch(r"[-\d.]*|true|false", str(cell).lower()) for cell in cells.dropna().unique())


def _labelled(table: pd.DataFrame, source: str, area: Area | None, outside_km: float | None) -> pd.DataFrame:
    """With no `outside_km`, the area only helps to tell which column holds regions, and to name numbers."""
    points = read_points(table, source)
    labels = pd.DataFrame({"latitude": points[:, 0], "longitude": points[:, 1]}, table.index)
    labels = labels.assign(file=source, unit=table.index.name, line=table.index)
    if area is not None and outside_km is not None:
        labels["located"] = locate_points(points, table.index, source, area, outside_km)
    table = _with_region(table, points, source, area)
    table = name_numbered_regions(table, points, source, area)
    labels["region"] = read_regions(table, source, None if outside_km is None else area)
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


def _combine(files: list[tuple[str, pd.DataFrame]]) -> pd.DataFrame:
    posts = pd.concat([file for _, file in files], ignore_index=True)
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


def _join(posts: pd.DataFrame, files: list[tuple[str, pd.DataFrame]]) -> pd.DataFrame:
    """Make one post of rows that have the same id and text, and give different kinds of label."""
    same_id = posts.groupby("id", sort=False)
    other_text = posts["text"] != same_id["text"].transform("first")
    labelled = posts[["region", "latitude"]].notna()
    labelled_twice = (labelled.groupby(same_id.ngroup()).cumsum() > 1).any(axis=1)
    clashes = np.flatnonzero(other_text | labelled_twice)
    if len(clashes):
        places = [(source, file.index.name, line) for source, file in files for line in file.index]
        row, repeated = clashes[0], posts["id"].iloc[clashes[0]]
        here, first = ("{}, {} {}".format(*places[at]) for at in (row, (posts["id"] == repeated).idxmax()))
        reason = "another text" if other_text.iloc[row] else "the same kind of label"
        raise InputError(
            f"{here}: the id {repeated!r} is also in {first}, with {reason}. Give each post its own id."
        )
    return same_id.first().reset_index()
