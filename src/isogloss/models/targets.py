"""What models aim at: posts' labels as arrays, and macro F1 over them."""

from typing import Any

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES
from isogloss.text.reader import Reading


def labelled(posts: pd.DataFrame, role: str = "training") -> pd.DataFrame:
    """The posts that have a region, as all that have coordinates do."""
    known = posts[posts["region"].notna()]
    if known.empty:
        raise InputError(f"None of the {role} posts has a region or coordinates.")
    return known.reset_index(drop=True)


def points_of(posts: pd.DataFrame) -> Array:
    """NaN where unknown."""
    return posts[COORDINATES].to_numpy(dtype=float, na_value=np.nan)


def labels_of(posts: pd.DataFrame, area: Area) -> tuple[Array, Array]:
    """Labelled posts' points, in the area's own range of longitude, and region indices."""
    return area.unwrap(points_of(posts)), area.region_indices(posts["region"])


def as_read(posts: pd.DataFrame, area: Area, reading: Reading) -> pd.DataFrame:
    """For a network to learn from: texts cleaned, and points in the area's own range of longitude."""
    latitudes, longitudes = area.unwrap(points_of(posts)).T
    return posts.assign(text=reading.clean(posts["text"].tolist()), latitude=latitudes, longitude=longitudes)


def located_points(posts: pd.DataFrame, area: Area) -> tuple[Array, Array]:
    """Which labelled posts have coordinates, and those. If none has, their regions' centres stand in."""
    points, regions = labels_of(posts, area)
    rows = np.flatnonzero(~np.isnan(points[:, 0]))
    if len(rows):
        return rows, points[rows]
    return np.arange(len(posts)), area.centres[regions]


def region_f1(gold: Array, predicted: Array, count: int) -> Array:
    """Each region's F1, from region indices below `count`; NaN for a region that gold does not hold."""
    hits = np.bincount(gold[gold == predicted], minlength=count)
    support = np.bincount(gold, minlength=count)
    return 2 * hits / np.where(support > 0, support + np.bincount(predicted, minlength=count), np.nan)


def macro_f1(gold: Array, predicted: Array) -> float:
    """As GeoLingIt scores it: over the regions in gold, so guessing an absent region costs recall only.

    Gold labels that the area lacks (index -1) count as one more region, which is always missed.
    """
    gold, predicted = np.asarray(gold) + 1, np.asarray(predicted) + 1
    return float(np.nanmean(region_f1(gold, predicted, max(gold.max(), predicted.max()) + 1)))


def cost(name: str, score: Any) -> Any:
    """A score, or an array of them, turned so that lower is better."""
    return -score if name == "macro_f1" else score
