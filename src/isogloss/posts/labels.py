"""A file's regions and coordinates: parsed, and checked against the area."""

import logging
import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.errors import InputError, suggestion
from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES, distinct_points
from isogloss.geo.names import speller
from isogloss.posts.columns import MISSING, find_column
from isogloss.tables.table import text_cells

logger = logging.getLogger(__name__)

_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"


def read_labels(
    table: pd.DataFrame, source: str, area: Area | None, outside_km: float | None
) -> pd.DataFrame:
    """`region, latitude, longitude`, checked against the area. A row that names no region has a null.

    `located` is the region of each point. With no `outside_km` there is no such column and no check: the
    area only helps to tell which column holds regions, and to name numbers.
    """
    points = read_points(table, source)
    labels = pd.DataFrame({"latitude": points[:, 0], "longitude": points[:, 1]}, table.index)
    if area is not None and outside_km is not None:
        labels["located"] = _locate_points(points, table.index, source, area, outside_km)
    table = _name_numbered_regions(_with_region(table, points, source, area), points, source, area)
    return labels.assign(region=_read_regions(table, source, area, check=outside_km is not None))


def refuse_rows(bad: Array, lines: pd.Index, source: str, problem: Callable[[int], str]) -> None:
    """Name the first bad row, and count the rest."""
    rows = np.flatnonzero(bad)
    if len(rows):
        more = f" ({len(rows):,} rows in all)" if len(rows) > 1 else ""
        raise InputError(f"{source}, {lines.name} {lines[rows[0]]}{more}: {problem(rows[0])}")


def read_points(table: pd.DataFrame, source: str) -> Array:
    names = [find_column(column, table.columns) for column in COORDINATES]
    if not any(names):
        return np.full((len(table), 2), np.nan)
    if not all(names):
        raise InputError(
            f"{source} has no '{COORDINATES[names.index(None)]}' column to go with "
            f"'{names[0] or names[1]}'. Its columns are: {', '.join(table.columns)}."
        )
    points = np.column_stack([_degrees(table, str(name), source) for name in names])
    unknown = np.isnan(points)
    half = "give both latitude and longitude, or neither."
    refuse_rows(unknown[:, 0] != unknown[:, 1], table.index, source, lambda _: half)
    refuse_rows(
        (np.abs(points) > [90, 180]).any(axis=1),
        table.index,
        source,
        lambda row: f"{point_text(points[row])} is not on Earth. Are the two swapped, or not in degrees?",
    )
    return points


def _degrees(table: pd.DataFrame, name: str, source: str) -> Array:
    codes, cells = text_cells(table, name, source).factorize()  # a corpus has few distinct places
    plain = cells.str.strip().str.replace(",", ".").str.replace("−", "-").str.removesuffix("°")
    numeric = plain.str.fullmatch(_NUMBER)
    refuse_rows(
        (~numeric & ~plain.str.lower().isin(MISSING))[codes],
        table.index,
        source,
        lambda row: f"{name} is {cells[codes[row]][:40]!r}. Write decimal degrees, such as 45.46.",
    )
    return np.asarray(plain.where(numeric).astype("double[pyarrow]").to_numpy(float, na_value=np.nan)[codes])


def point_text(point: Array) -> str:
    return f"latitude {point[0]:g}, longitude {point[1]:g}"


def regions_at(points: Array, area: Area) -> tuple[Array, Array]:
    """As `Area.locate`, but looking up each place once."""
    codes, places = distinct_points(points)
    found, away = area.locate(places)
    return np.append(found, -1)[codes], np.append(away, 0)[codes]


def _locate_points(points: Array, lines: pd.Index, source: str, area: Area, outside_km: float) -> "pd.Series":
    """The region that each point lies in or next to."""
    found, away = regions_at(points, area)

    def problem(row: int) -> str:
        swapped = abs(points[row, 1]) <= 90 and area.locate(points[[row], ::-1])[1][0] <= outside_km
        fix = "Latitude and longitude are swapped." if swapped else "Remove the post, or choose another area."
        return f"{point_text(points[row])} is {away[row]:,.0f} km outside {area.name}. {fix}"

    refuse_rows(away > outside_km, lines, source, problem)
    return names_at(area.regions, found, lines)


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


def _name_numbered_regions(
    table: pd.DataFrame, points: Array, source: str, area: Area | None
) -> pd.DataFrame:
    """The Parquet copy of GeoLingIt gives each region as its place in alphabetical order."""
    name = find_column("region", table.columns)
    if name is None or not pd.api.types.is_integer_dtype(table[name]):
        return table
    numbers = table[name].to_numpy("int64", na_value=-1)
    if area is None:
        from isogloss.geo.boundaries import build_area

        order = build_area("italy")
    elif any(region.isdigit() for region in area.regions):
        return table
    else:
        order = area
    # Official codes are numbers too, in another order. The coordinates tell them apart, or a zero.
    both = np.flatnonzero((numbers >= 0) & ~np.isnan(points[:, 0]))[:1000]
    if len(both):
        agree = np.mean(order.locate(points[both])[0] == numbers[both]) >= 0.5
    else:
        agree = numbers.max() < 0 or (area is not None and 0 in numbers)
    if agree and numbers.min() >= -1 and numbers.max() < len(order.regions):
        return table.assign(**{name: names_at(order.regions, numbers, table.index)})
    if area is None:
        return table
    raise InputError(
        f"{source}: the numbers in '{name}' are not places in the sorted regions of {area.name}, "
        f"from 0 for {area.regions[0]}. Give the regions by name."
    )


def _read_regions(table: pd.DataFrame, source: str, area: Area | None, *, check: bool) -> "pd.Series":
    """Each post's region as the area spells it, or as the file does when it is not checked against one."""
    name = find_column("region", table.columns)
    if name is None:
        return pd.Series(index=table.index, dtype="str")
    codes, cells = text_cells(table, name, source).str.strip().str.removeprefix("__label__").factorize()
    matched = list(map(speller(area.regions, area.aliases), cells)) if area else [None] * len(cells)
    names = [
        None if cell.lower() in MISSING and not match else cell
        for cell, match in zip(cells, matched, strict=True)
    ]
    if "NA" in cells:  # R's gap, but also the code of Naples and of Namibia
        at = cells.tolist().index("NA")
        where = f"{source}: NA is the label of {(codes == at).sum():,} of {len(codes):,} rows"
        if matched[at]:
            logger.warning("%s, and is read as a region. If it means unknown, empty those cells.", where)
        elif any(names) and all(len(cell) <= 2 for cell in cells):
            logger.warning("%s, and is read as unknown. If it is a place, give it a longer name.", where)
    if area is None or not check:
        return names_at(names, codes, table.index)
    unknown = np.array([bool(given) and not match for given, match in zip(names, matched, strict=True)])
    refuse_rows(
        unknown[codes],
        table.index,
        source,
        lambda row: not_a_region(cells[codes[row]], area),
    )
    return names_at(matched, codes, table.index)


def not_a_region(name: str, area: Area) -> str:
    return f"{name[:60]!r} is not a region of {area.name}. " + suggestion(name.title(), area.regions)


def names_at(names: Sequence[str | None], positions: Array, lines: pd.Index) -> "pd.Series":
    return pd.Series(pd.array(names, dtype="str").take(positions, allow_fill=True), lines)
