"""The places that a map gives a probability for. `cell_building` makes them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.geo.distance import KM_PER_DEGREE, east_scale, haversine, pairwise_km, weighted_quantile
from isogloss.geo.mask import PIXEL_KM

NO_CELL = -1
_ACROSS_BORDER = 0.5  # how much of their likeness two cells keep across a border
_NEAR = 0.1  # of the spread
_POINTS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Cells:
    points: Array  # each cell's median; NaN in an area with no map
    regions: Array  # each cell's index into area.regions
    prior: Array  # each cell's share of posts
    spots: Array  # cells × points that stand for where a cell's posts are
    # Cells × regions, only where regions are so many that a cell holds several. `regions` then has the
    # largest.
    shares: Array = field(default_factory=lambda: np.empty(0))

    def __len__(self) -> int:
        return len(self.points)

    @property
    def have_places(self) -> bool:
        return not np.isnan(self.points[0, 0])

    @cached_property
    def spread_km(self) -> float:
        """The posts' median distance from their centroid: the unit that makes other lengths fit any area."""
        distances = haversine(self.points, self.prior @ self.points)
        return max(float(weighted_quantile(distances, 0.5, self.prior)), 1.0)

    @cached_property
    def log_prior(self) -> Array:
        return np.log(self.prior, dtype=np.float32)

    @cached_property
    def membership(self) -> Array:
        """Cells × regions: the share of the cell that is in the region. Every region has some."""
        if self.shares.size:
            return self.shares
        return (self.regions[:, None] == np.arange(self.regions.max() + 1)).astype(np.float32)

    def kernel(self, width: float) -> Array:
        """How alike each two cells are. `width` is in units of `spread_km`."""
        if not self.have_places:
            return np.eye(len(self), dtype=np.float32)
        same_side = self._sides[:, None] == self._sides
        nearness = np.exp(-self._distances_km / (width * self.spread_km))
        return (nearness * np.where(same_side, 1, _ACROSS_BORDER)).astype(np.float32)

    def with_neighbours(self, share: float) -> Array:
        """Cells × cells, for label smoothing: each row gives this share of its cell to those near it."""
        near = self.kernel(_NEAR) * self.prior
        near *= share / near.sum(axis=1, keepdims=True)
        return np.asarray(near + (1 - share) * np.eye(len(self)), np.float32)

    @cached_property
    def _distances_km(self) -> Array:
        return pairwise_km(self.points, self.points)

    @cached_property
    def _sides(self) -> Array:
        """For each cell, the part of the area whose border it keeps to: its region, or else all."""
        return np.zeros_like(self.regions) if self.shares.size else self.regions

    def assign(self, points: Array, regions: Array) -> Array:
        """The nearest cell in each point's own region, or `NO_CELL` for a point of NaNs."""
        if not self.have_places:
            return regions
        found, sides = np.full(len(points), NO_CELL), np.zeros_like(regions) if self.shares.size else regions
        for side in np.unique(sides):
            rows, own = (
                np.flatnonzero((sides == side) & ~np.isnan(points[:, 0])),
                np.flatnonzero(self._sides == side),
            )
            sites, posts = (
                flat(part, self.points[own, 0].mean()) for part in (self.points[own], points[rows])
            )
            for start in range(0, len(rows), _POINTS_AT_ONCE):
                block = slice(start, start + _POINTS_AT_ONCE)
                found[rows[block]] = own[((sites**2).sum(axis=1) - 2 * posts[block] @ sites.T).argmin(axis=1)]
        return found

    def allowed(self, points: Array, regions: Array) -> Array:
        """Posts × cells: a post's own cell, or all of its region's if it has no coordinates."""
        found = self.assign(points, regions)[:, None]
        return np.where(found != NO_CELL, found == np.arange(len(self)), self.membership.T[regions] > 0)

    def shapes(self, area: Area) -> Array:
        """The polygon of each cell: the part of its region that `assign` gives it."""
        import shapely

        shapes = np.empty(len(self), dtype=object)
        for side, outline in enumerate([shapely.union_all(area.shapes)] if self.shares.size else area.shapes):
            own = np.flatnonzero(self._sides == side)
            squeeze = np.array([east_scale(self.points[own, 0].mean()), 1])
            sites = shapely.multipoints(self.points[own, ::-1] * squeeze)
            frame = shapely.box(*(np.reshape(outline.bounds, (2, 2)) * squeeze).ravel())
            tiles = shapely.get_parts(shapely.voronoi_polygons(sites, extend_to=frame, ordered=True))
            tiles = shapely.transform(tiles, lambda xy, by=squeeze: xy / by)
            shapes[own] = shapely.intersection(tiles, outline) if len(own) > 1 else [outline]
        # Posts just off a coarse coast can make a cell that is all at sea.
        adrift = shapely.area(shapes) == 0
        shapes[adrift] = shapely.buffer(shapely.points(self.points[adrift, ::-1]), PIXEL_KM / KM_PER_DEGREE)
        return shapes


def flat(points: Array, latitude: float) -> Array:
    """Points on a plane that is true to scale at this latitude."""
    return points * [1, east_scale(latitude)]
