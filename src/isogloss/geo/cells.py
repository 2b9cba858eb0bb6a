"""The places that a map gives a probability for: small where posts are many, and each in one region."""

import heapq
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.geo.distance import (
    COORDINATES,
    KM_PER_DEGREE,
    east_scale,
    haversine,
    pairwise_km,
    weighted_quantile,
)
from isogloss.geo.mask import PIXEL_KM
from isogloss.geo.towns import MIN_POPULATION

NO_CELL = -1
_ACROSS_BORDER = 0.5  # how much of their likeness two cells keep across a border
_NEAR = 0.1  # of the spread
_POINTS_AT_ONCE = 20_000

SPOTS = 32
PRIOR_POSTS = 30  # the population counts for this many posts, so that no place is impossible
FEWEST_CELLS, MOST_CELLS = 128, 512  # where the number follows the data
_COARSENESS = 0.035  # of the posts' spread: how far from its cell's centre a post may lie, on average
_SITES_IN_A_CELL = 2
_DECIMALS = 2  # about a kilometre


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


@dataclass(frozen=True)
class _Support:
    """The weighted points that cells are made of: posts, towns and regions' centres."""

    points: Array
    regions: Array
    weights: Array


def build_cells(
    area: Area,
    points: Array,
    regions: Array,
    count: int | None = None,
    guides: Array | None = None,
    weights: Array | None = None,
) -> Cells:
    """From posts' points (NaN where unknown), regions and weights. `guides` are more points that shape cells.

    Without a `count`, posts that are spread evenly, as in a survey, get more cells than a few cities do.
    """
    weights = np.ones(len(points)) if weights is None else weights
    if not area.has_map:
        return _label_cells(np.bincount(regions, weights, len(area.regions)))
    support = _support(area, points, regions, weights, np.empty((0, 2)) if guides is None else guides)
    # So many regions cannot each have a cell, as every word's map would grow with them.
    spans_regions = len(area.regions) > max(count or 0, MOST_CELLS)
    owners = np.zeros_like(support.regions) if spans_regions else support.regions
    sites = len(np.unique(points[~np.isnan(points[:, 0])].round(_DECIMALS) @ [1000, 1]))
    fewest = count or (MOST_CELLS if spans_regions else FEWEST_CELLS)
    most = count or min(MOST_CELLS, sites // _SITES_IN_A_CELL)
    plane = flat(support.points, support.points[:, 0].mean())
    groups = _bisect(plane, support.weights, owners, fewest, most)

    medians = [weighted_quantile(support.points[group], 0.5, support.weights[group]) for group in groups]
    centres = np.unique(np.column_stack([[owners[group[0]] for group in groups], medians]), axis=0)
    draft = Cells(centres[:, 1:], centres[:, 0].astype(int), np.empty(0), np.empty(0))
    kept, members = np.unique(draft.assign(support.points, owners), return_inverse=True)
    by_cell = np.split(np.argsort(members, kind="stable"), np.cumsum(np.bincount(members))[:-1])
    spots = np.array([_spots(support.points[own], support.weights[own]) for own in by_cell])
    mass = np.zeros((len(kept), len(area.regions)))
    np.add.at(mass, (members, support.regions), support.weights)
    shares = (mass / mass.sum(axis=1, keepdims=True)).astype(np.float32) if spans_regions else np.empty(0)
    return Cells(draft.points[kept], mass.argmax(axis=1), mass.sum(axis=1) / mass.sum(), spots, shares)


def _label_cells(posts: Array) -> Cells:
    """With no map, each label is a cell that lies nowhere."""
    nowhere, mass = np.full((len(posts), 2), np.nan), posts + 0.5
    return Cells(nowhere, np.arange(len(posts)), mass / mass.sum(), nowhere[:, None])


def _support(area: Area, points: Array, regions: Array, weights: Array, guides: Array) -> _Support:
    towns, every_region = area.towns[COORDINATES].to_numpy(), np.arange(len(area.regions))
    people_regions = np.concatenate([area.locate(towns)[0], every_region])
    population = (
        np.append(area.towns["population"].to_numpy(), np.full(len(every_region), MIN_POPULATION)) + 1.0
    )
    located = ~np.isnan(points[:, 0])
    # Posts with only a region are placed as its people are.
    unplaced = np.bincount(regions[~located], weights[~located], len(area.regions))
    per_head = PRIOR_POSTS / population.sum() + unplaced / np.bincount(people_regions, population)
    # Cells end up in model folders, which must not hold anyone's exact position.
    posts = pd.DataFrame(points[located].round(_DECIMALS), columns=COORDINATES)
    sites = (
        pd.Series(weights[located]).groupby([posts["latitude"], posts["longitude"], regions[located]]).sum()
    )
    site_table = sites.index.to_frame().to_numpy(float)
    guide_weights = np.full(len(guides), PRIOR_POSTS / max(len(guides), 1))
    return _Support(
        np.concatenate([site_table[:, :2], towns, area.centres, guides]),
        np.concatenate([site_table[:, 2].astype(int), people_regions, area.locate(guides)[0]]),
        np.concatenate([sites.to_numpy(), population * per_head[people_regions], guide_weights]),
    )


def _bisect(plane: Array, weights: Array, owners: Array, fewest: int, most: int) -> list[Array]:
    """Bisecting k-means: start from the regions, and keep halving the group with the greatest scatter."""
    heap: list[tuple[float, int, Array]] = []

    def offsets_of(group: Array) -> Array:
        return np.asarray(plane[group] - np.average(plane[group], axis=0, weights=weights[group]))

    def scatter_of(group: Array) -> float:
        return float(weights[group] @ np.hypot(*offsets_of(group).T))

    def push(group: Array) -> None:
        heapq.heappush(heap, (-scatter_of(group), group[0], group))

    for region in np.unique(owners):
        push(np.flatnonzero(owners == region))
    fine_enough = _COARSENESS * scatter_of(np.arange(len(plane)))
    while -heap[0][0] > 1e-6:
        if len(heap) >= fewest and (len(heap) >= most or -sum(entry[0] for entry in heap) <= fine_enough):
            break
        _, _, group = heapq.heappop(heap)
        offsets = offsets_of(group)
        weighted = offsets * weights[group, None]
        side = offsets @ np.linalg.eigh(offsets.T @ weighted)[1][:, 1] > 0
        for _ in range(6):  # two-means, from the cut across the longest axis
            one, other = (half @ weighted / (half @ weights[group]) for half in (side, ~side))
            side = offsets @ (one - other) > (one @ one - other @ other) / 2
        push(group[side])
        push(group[~side])
    return [group for _, _, group in heap]


def _spots(points: Array, weights: Array) -> Array:
    """Evenly spaced picks by weight, along the points sorted from south to north."""
    order = np.lexsort(points.T[::-1])
    passed = np.cumsum(weights[order])
    return points[order[np.searchsorted(passed, (np.arange(SPOTS) + 0.5) / SPOTS * passed[-1])]]
