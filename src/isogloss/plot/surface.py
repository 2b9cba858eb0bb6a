"""From values at scattered points to a smooth surface, and from that to contours."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

import numpy as np
import shapely
from contourpy import contour_generator

from isogloss.arrays import Array
from isogloss.geo.area import containing
from isogloss.geo.distance import EARTH_RADIUS_KM, east_scale, pairwise_km, unit_vectors

_REACH = 0.22  # of the points' mean distance from their middle
_LEAST_REACH_KM, _MOST_REACH_KM = 5, 300
_CROWD = 4  # points, whose distance says how thickly they stand
_DENSITY_BLUR = 1.75  # of the points' median blur
_PIXELS, _BLOCK_PIXELS = 40_000, 512
_RIM = 3  # pixels beyond the bounds, so that no contour runs along a coast


def reach_km(points: Array) -> float:
    """How far around it each of these points speaks for the land."""
    vectors = _in_space(points)
    extent_km = np.linalg.norm(vectors - vectors.mean(axis=0), axis=1).mean()
    return float(np.clip(_REACH * extent_km, _LEAST_REACH_KM, _MOST_REACH_KM))


class Surface:
    """Shepard's inverse distance weighting, onto a grid of pixels. A field has a value for each pixel."""

    def __init__(self, points: Array, bounds: Any, has_value: Array | slice = slice(None)) -> None:
        west, south, east, north = bounds
        squeeze = east_scale((south + north) / 2)
        step = np.sqrt((north - south) * (east - west) * squeeze / _PIXELS)
        self._y = np.arange(south - _RIM * step, north + (_RIM + 1) * step, step)
        self._x = np.arange(west - _RIM * step / squeeze, east + (_RIM + 1) * step / squeeze, step / squeeze)
        self._pixels = np.stack(np.meshgrid(self._y, self._x, indexing="ij"), axis=-1).reshape(-1, 2)
        self._points, self._has_value, self._reach_km = points[has_value], has_value, reach_km(points)
        # Crowded points blend, rather than each making a bull's-eye.
        spacing_km = np.sort(pairwise_km(self._points, points), axis=1)[:, min(_CROWD, len(points) - 1)]
        self._blur_km = np.clip(0.8 * spacing_km, self._reach_km / 2, 1.5 * self._reach_km)

    def _weights(self) -> Iterator[Array]:
        """Pixels × points, a block of pixels at a time. They fall with the eighth power of distance."""
        middle = _in_space(self._points).mean(axis=0)
        points, pixels = (
            (_in_space(part) - middle).astype(np.float32) for part in (self._points, self._pixels)
        )
        offsets = ((points**2).sum(axis=1) + self._blur_km**2).astype(np.float32)
        for start in range(0, len(pixels), _BLOCK_PIXELS):
            block = pixels[start : start + _BLOCK_PIXELS]
            nearness = self._reach_km**2 / ((block**2).sum(axis=1)[:, None] + offsets - 2 * block @ points.T)
            nearness *= nearness
            yield nearness * nearness

    def spread(self, values: Array) -> Array:
        """A field for each row of values, which has a column for each point."""
        layers = np.column_stack([values[:, self._has_value].T, np.ones(len(self._points))]).astype(
            np.float32
        )
        sums = np.concatenate([weights @ layers for weights in self._weights()])
        return np.asarray(sums[:, :-1].T / sums[:, -1], dtype=float)

    def above(self, field: Array, levels: Iterable[float]) -> list[Any]:
        """For each level, the shape in which the field is above it."""
        contours = contour_generator(
            self._x, self._y, field.reshape(len(self._y), -1), fill_type="OuterOffset"
        )
        return [_shape(contours.filled(level, np.inf)) for level in levels]


class Density(Surface):
    """For masses, such as probabilities: each point's is shared out over the land that it weighs on."""

    def __init__(self, points: Array, land: Array) -> None:
        super().__init__(points, shapely.total_bounds([*land, shapely.multipoints(points[:, ::-1])]))
        self._is_land = containing(land, self._pixels) >= 0
        # A point's own pixel is land too, or an islet smaller than a pixel would lose its mass.
        rows, columns = np.searchsorted(self._y, points[:, 0]), np.searchsorted(self._x, points[:, 1])
        self._is_land[rows * len(self._x) + columns] = True
        # One blur for all and squared weights, or a crowd of points would spread its mass over empty land.
        self._blur_km[:] = _DENSITY_BLUR * np.median(self._blur_km)
        # Kept, since the page draws a new map at every key press.
        self._shares = np.empty((len(self._pixels), len(points)), np.float32)
        for start, weights in zip(count(0, _BLOCK_PIXELS), self._weights()):
            self._shares[start : start + len(weights)] = _squared_shares(weights)
        self._sizes = self._is_land.astype(np.float32) @ self._shares

    def holding(self, masses: Array, fractions: Array) -> list[Any]:
        """For each fraction of the whole mass, the smallest shape whose land holds it."""
        field = (self._shares @ (masses / self._sizes).astype(np.float32)).astype(float)
        on_land = field[self._is_land]
        return self.above(field, np.quantile(on_land, 1 - fractions, weights=on_land, method="inverted_cdf"))


def _squared_shares(weights: Array) -> Array:
    # Subnormal numbers are slow, so far points keep a share too small to matter.
    squares = np.maximum(weights / weights.max(axis=1, keepdims=True), 1e-9) ** 2
    return np.asarray(squares / squares.sum(axis=1, keepdims=True))


def _shape(outlines: Any) -> Any:
    rings = (np.split(points, starts[1:-1]) for points, starts in zip(*outlines, strict=True))
    return shapely.MultiPolygon([(shell, holes) for shell, *holes in rings])


def _in_space(points: Array) -> Array:
    return EARTH_RADIUS_KM * unit_vectors(points)
