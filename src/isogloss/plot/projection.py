"""Which part of an area a map shows, and how that is laid flat."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import shapely

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.geo.distance import KM_PER_DEGREE, east_scale, weighted_quantile

_OUTLYING = 0.015  # so large a share of the weight, on each side, may lie beyond the frame
_SLACK = 0.2  # of the core's size: how far beyond it a point is still shown
_MOSTLY = 0.5  # where the points span so much of the area, all of it is shown
_EDGE_DEGREES = 0.5  # longer edges would not bend with the projection


@dataclass(frozen=True)
class Projection:
    """An equal-area projection, centred on a frame in degrees."""

    west: float
    south: float
    east: float
    north: float
    name: str = "laea"  # PROJ's: Lambert's azimuthal one, or Equal Earth

    @classmethod
    def whole(cls, area: Area) -> Self:
        west, south, east, north = shapely.total_bounds(area.shapes)
        # Beyond a hemisphere, the azimuthal projection bends land out of recognition.
        return cls(west, south, east, north, "eqearth" if east - west > 180 else "laea")

    @classmethod
    def around(cls, area: Area, points: Array, weights: Array, margin_km: float = 0) -> Self:
        """A few far points, or an overseas territory, do not shrink the rest of the map."""
        low, high = (weighted_quantile(points, share, weights) for share in (_OUTLYING, 1 - _OUTLYING))
        slack = _SLACK * (high - low).max()
        shown = points[((points >= low - slack) & (points <= high + slack)).all(axis=1)]
        margin_degrees = max(margin_km / KM_PER_DEGREE, slack / 2, 0.05)
        margin = margin_degrees / np.array([1, east_scale(shown[:, 0].mean())])
        whole = shapely.total_bounds(area.shapes).reshape(2, 2)[:, ::-1]
        low, high = shown.min(axis=0), shown.max(axis=0)
        corners = np.array([np.maximum(low - margin, whole[0]), np.minimum(high + margin, whole[1])])
        sides = corners[1] - corners[0]
        if (sides <= 0).any() or sides.prod() >= _MOSTLY * (whole[1] - whole[0]).prod():
            corners = whole
        return cls(*corners[:, ::-1].ravel().tolist())

    @property
    def crs(self) -> str:
        longitude = ((self.west + self.east) / 2 + 180) % 360 - 180
        latitude = (self.south + self.north) / 2
        return f"+proj={self.name} +lat_0={latitude:.3f} +lon_0={longitude:.3f} +datum=WGS84"

    @property
    def frame(self) -> Any:
        return shapely.box(self.west, self.south, self.east, self.north)

    @cached_property
    def _project(self) -> Any:
        from pyproj import Transformer

        return Transformer.from_pipeline(self.crs).transform

    def points(self, points: Array) -> Array:
        """From (latitude, longitude) to (x, y) in metres."""
        return np.column_stack(self._project(points[:, 1].tolist(), points[:, 0].tolist()))

    def shapes(self, shapes: Any) -> Array:
        bendable = shapely.segmentize(np.array(shapes, dtype=object), _EDGE_DEGREES)
        return np.asarray(shapely.transform(bendable, lambda xy: self.points(xy[:, ::-1])))


def rings_of(shape: Any) -> Array:
    """The outer rings anticlockwise and the holes clockwise, of a polygon or any collection of them."""
    polygons = shapely.get_parts(shapely.get_parts(shape))
    return np.asarray(shapely.get_rings(shapely.orient_polygons(polygons)))
