"""What a caller hands to `Atlas`, as the library's own tables and areas."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
import shapely

from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.boundary import build_area
from isogloss.geo.distance import COORDINATES
from isogloss.models.base import checked_texts
from isogloss.posts.read import check_labels, label_rows, post_authors


def area_of(area: Any, region_column: str | None) -> Area:
    """From a name, country codes, a boundary file, or a GeoDataFrame, which is read as its file would be."""
    if isinstance(area, str | Path):
        return build_area(area, region_column)
    if isinstance(area, list | tuple) and all(isinstance(code, str) for code in area):
        return build_area(",".join(area), region_column)
    if not isinstance(area, geopandas.GeoDataFrame | geopandas.GeoSeries):
        raise InputError(f"area must be a name, country codes, a file or a GeoDataFrame, not {area!r:.40}.")
    units = geopandas.GeoDataFrame(geometry=area) if isinstance(area, geopandas.GeoSeries) else area
    units = units.reset_index(drop=units.index.name in (None, *units))  # `dissolve` leaves names in the index
    units = units.astype({name: "str" for name, cells in units.items() if cells.dtype == object})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "area.parquet")
        units.to_parquet(path)
        try:
            return build_area(path, region_column)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "the area")) from None


def are_numbered(y: Any, area: Area | None) -> bool:
    """Whether `y` holds whole numbers that are not the names of the area's regions."""
    if area is None or not area.has_map or isinstance(y, pd.DataFrame):
        return False
    values = _array(y)
    whole = values.ndim == 1 and values.dtype.kind in "iu" and len(values) > 0
    return whole and not set(np.unique(values).astype(str)) <= set(area.regions)


def labels_in(y: Any, area: Area | None, count: int) -> pd.DataFrame:
    """`region, latitude, longitude` for `count` texts, ready for `place_posts`."""
    if area is not None and are_numbered(y, area):
        if np.min(y) < 0 or np.max(y) >= len(area.regions):
            raise InputError(f"y: the regions of {area.name} have the numbers 0 to {len(area.regions) - 1}.")
        y = np.take(area.regions, y)
    table = label_rows(_as_table(y), "y", area)
    if len(table) != count:
        raise InputError(f"There are {count:,} texts and {len(table):,} labels.")
    return table


def authors_in(authors: Any, count: int) -> "pd.Series":
    if authors is None:
        return pd.Series(index=range(count), dtype="str")
    if np.ndim(authors) != 1 or len(authors) != count:
        raise InputError(f"authors must be a list or a column, with one for each of the {count:,} texts.")
    return post_authors(pd.DataFrame({"author": pd.array(list(authors), dtype="str")}), "authors")


def unlabelled_in(unlabelled: Iterable[str] | pd.DataFrame) -> pd.DataFrame:
    """`text, author`, from texts or from a table of posts."""
    authors = None
    if isinstance(unlabelled, pd.DataFrame):
        if "text" not in unlabelled:
            raise InputError("unlabelled must be a list of texts, or a table with the column text.")
        unlabelled, authors = unlabelled["text"], unlabelled.get("author")
    texts = checked_texts(unlabelled)
    return pd.DataFrame({"text": pd.array(texts, dtype="str"), "author": authors_in(authors, len(texts))})


def checked_words(words: pd.DataFrame, area: Area) -> pd.DataFrame:
    if not isinstance(words, pd.DataFrame) or not {"region", "word", "count"} <= set(words):
        raise InputError("words must be a table with the columns region, word and count.")
    if not pd.api.types.is_numeric_dtype(words["count"]) or not (words["count"] >= 0).all():
        raise InputError("words: each count must be a number, 0 or more.")
    return words.assign(region=check_labels(words[["region"]], "words", area)["region"].array)


def _array(y: Any) -> np.ndarray:
    try:
        return np.asarray(y)
    except ValueError:
        raise InputError("y mixes pairs with other values. Write (nan, nan) for an unknown point.") from None


def _as_table(y: Any) -> pd.DataFrame:
    if isinstance(y, geopandas.GeoDataFrame):
        others = pd.DataFrame(y.drop(columns=y.geometry.name)).reset_index(drop=True)
        return others.assign(**_coordinates(y.geometry))
    if isinstance(y, pd.DataFrame) and all(isinstance(name, str) for name in y.columns):
        return y
    values = _array(y)
    if values.ndim == 1 and values.dtype == object and shapely.is_geometry(values).any():
        points = np.where(shapely.is_geometry(values), values, np.array(None))
        crs = getattr(getattr(y, "array", y), "crs", None)
        return _coordinates(geopandas.GeoSeries(points, crs=crs))
    if values.ndim == 1:
        return pd.DataFrame({"region": pd.array(values, dtype="str")})
    if values.ndim != 2 or values.shape[1] != 2:
        raise InputError(
            f"y must hold region names or (latitude, longitude) pairs, not the shape {values.shape}."
        )
    return pd.DataFrame(values, columns=COORDINATES)


def _coordinates(points: Any) -> pd.DataFrame:
    """Points with no CRS are in degrees, with x as the longitude."""
    if others := set(points.geom_type.dropna()) - {"Point"}:
        raise InputError(f"y holds a {min(others)}. Give a point for each text.")
    points = points if points.crs is None else points.to_crs(4326)
    return pd.DataFrame({"latitude": points.y.to_numpy(), "longitude": points.x.to_numpy()})
