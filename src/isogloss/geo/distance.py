"""Great-circle distance. A point is a (latitude, longitude) pair in degrees, on an array's last axis."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from isogloss.arrays import Array
from isogloss.config import Metric

EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180
COORDINATES = ["latitude", "longitude"]


def haversine(first: ArrayLike, second: ArrayLike) -> Array:
    """Kilometres between points, with broadcasting."""
    a, b = np.radians(np.asarray(first, dtype=float)), np.radians(np.asarray(second, dtype=float))
    halves = np.sin((a - b) / 2) ** 2
    share = halves[..., 0] + np.cos(a[..., 0]) * np.cos(b[..., 0]) * halves[..., 1]
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.clip(share, 0, 1)))


def pairwise_km(rows: Array, columns: Array) -> Array:
    return haversine(rows[:, None], columns[None])


def east_scale(latitude: float) -> float:
    """How much shorter a degree of longitude is than one of latitude."""
    return float(np.cos(np.radians(latitude)))


def weighted_quantile(values: Array, share: float, weights: Array) -> Array:
    return np.asarray(np.quantile(values, share, axis=0, weights=weights, method="inverted_cdf"))


def summarise_km(errors: Array, metric: Metric) -> Any:
    return np.mean(errors) if metric == "mean_km" else np.median(errors)


def unit_vectors(points: Array) -> Array:
    """Points on the unit sphere, where straight-line distance ranks as great-circle distance does."""
    latitude, longitude = np.radians(np.asarray(points, dtype=float)).T
    return np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )


def distinct_points(points: Array) -> tuple[Array, Array]:
    """Each point's index among the distinct ones (-1 for NaNs), and those. Corpora have few places."""
    codes, places = pd.factorize(points[:, 0] + 1j * points[:, 1])  # pandas hashes a pair only as one number
    return codes, np.column_stack([places.real, places.imag])


class Nearest:
    """Finds, for any points, the index of the nearest in kilometres among fixed ones."""

    def __init__(self, fixed: Array) -> None:
        from scipy.spatial import KDTree  # slow to import, and most predictions never need it

        # With scipy's defaults, a point far from all the fixed ones takes a hundred times as long.
        self._tree = KDTree(unit_vectors(fixed), leafsize=64, balanced_tree=False, compact_nodes=False)

    def __call__(self, points: Array) -> Array:
        return np.asarray(self._tree.query(unit_vectors(points))[1])
