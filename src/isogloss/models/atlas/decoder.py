"""All that turns a map into an answer: a region, a point, a radius and a likely area."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, get_args

import numpy as np

from isogloss.arrays import Array
from isogloss.compiled import compiled, compiled_in_any_order, product
from isogloss.config import Metric
from isogloss.geo.area import Area
from isogloss.geo.cells import Cells
from isogloss.geo.distance import distinct_points, haversine, pairwise_km, weighted_quantile
from isogloss.geo.mask import PIXEL_KM, LandMask
from isogloss.models.atlas.calibration import COVERAGE, at_lengths, conformal_bounds
from isogloss.models.targets import macro_f1

if TYPE_CHECKING:  # a prediction does without it
    from isogloss.models.atlas.validation import HeldOutTexts

_BOOSTS = (0, 0.25, 0.5, 0.75, 1)
_RAREST = 0.01  # a rarer region is boosted no more than one with this share of posts
_ENOUGH_POINTS = 50


class Maps(NamedTuple):
    probabilities: Array  # texts × cells. A text with no evidence has the prior
    evidence: Array
    dialect_scores: Array
    lengths: Array

    def rows(self, chosen: Array) -> "Maps":
        return Maps(*(part[chosen] for part in self))


@dataclass(frozen=True)
class Decoder:
    cells: Cells
    points: dict[Metric, "PointDecoder"]  # none in an area with no map
    metric: Metric  # what points aim at, unless the caller says otherwise
    boosts: Array  # each region's factor for a balanced choice: macro F1 rewards finding the rare ones
    area_mass: Array  # how much of a map's probability its likely area holds, by the text's length
    balanced: bool = False  # unless the caller says otherwise

    @classmethod
    def fit(
        cls, area: Area, cells: Cells, maps: Maps, held_out: "HeldOutTexts", metric: Metric, balanced: bool
    ) -> Self:
        """From the maps of the held-out texts."""
        maps, held_out = maps.rows(held_out.weights > 0), held_out[held_out.weights > 0]
        is_post = held_out.is_post
        by_region = maps.probabilities[is_post] @ cells.membership
        shares = np.maximum(cells.prior @ cells.membership, _RAREST)
        boosts = max(
            (shares**-power for power in _BOOSTS),
            key=lambda boosts: macro_f1(held_out.regions[is_post], (by_region * boosts).argmax(axis=1)),
        )
        if not area.has_map:
            return cls(cells, {}, metric, boosts, np.ones(1), balanced)

        # A post with only a region stands at a spot drawn from that region's part of its map.
        random, allowed = np.random.default_rng(0), cells.allowed(held_out.points, held_out.regions)
        true_cells = (maps.probabilities * allowed / random.exponential(size=allowed.shape)).argmax(axis=1)
        drawn = cells.spots[true_cells, random.integers(cells.spots.shape[1], size=len(held_out))]
        located = ~np.isnan(held_out.points[:, 0])
        truth = np.where(located[:, None], held_out.points, drawn)
        weights = held_out.weights * (located if located.sum() >= min(_ENOUGH_POINTS, len(located)) else 1)

        decoders = fit_point_decoders(cells, area.mask, maps.probabilities, truth, maps.lengths, weights)
        of_truth = maps.probabilities[np.arange(len(held_out)), true_cells, None]
        likelier = (maps.probabilities * (maps.probabilities > of_truth)).sum(axis=1)
        return cls(
            cells, decoders, metric, boosts, conformal_bounds(likelier, maps.lengths, weights), balanced
        )

    def locate(self, maps: Maps, metric: Metric | None) -> tuple[Array, Array]:
        """Each text's point and radius, which are NaN in an area with no map."""
        if not self.points:
            return np.full((len(maps.lengths), 2), np.nan), np.full(len(maps.lengths), np.nan)
        return self.points[metric or self.metric](maps.probabilities, maps.lengths)

    def by_region(self, probabilities: Array) -> Array:
        if self.cells.shares.size:
            return product(probabilities, self.cells.shares)
        starts = np.flatnonzero(np.diff(self.cells.regions, prepend=-1))  # cells are in their regions' order
        return np.add.reduceat(probabilities, starts, axis=1)

    def merits(self, by_region: Array, evidence: Array) -> Array:
        """Posts × regions, of which the greatest is the balanced answer.

        With no evidence, it is the likeliest.
        """
        return np.where(evidence[:, None], by_region * self.boosts, by_region)

    def likely_cells(self, maps: Maps) -> Array:
        """Posts × cells: the likeliest cells, as many as hold the true one 80% of the time."""
        ranked = np.sort(maps.probabilities, axis=1)[:, ::-1]
        short = ranked.cumsum(axis=1)[:, :-1] <= at_lengths(self.area_mass, maps.lengths)[:, None]
        least = ranked[np.arange(len(ranked)), short.sum(axis=1)]
        return np.asarray(maps.probabilities >= least[:, None])

    def write(self, folder: Path) -> None:
        parts: list[tuple[str, Any]] = [("cells", self.cells), *self.points.items()]
        arrays: dict[str, Any] = {
            f"{name}.{field.name}": getattr(part, field.name)
            for name, part in parts
            for field in fields(part)
        }
        settings: dict[str, Any] = {"metric": self.metric, "balanced": self.balanced}
        np.savez(folder / "decoder.npz", boosts=self.boosts, area_mass=self.area_mass, **settings, **arrays)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """A field that the file lacks, as in format 1, keeps its default."""
        parts: dict[str, dict[str, Any]] = {}
        with np.load(folder / "decoder.npz") as arrays:
            for key, array in arrays.items():
                part, _, name = key.rpartition(".")
                parts.setdefault(part, {})[name] = array.item() if key in ("metric", "balanced") else array
        points = {metric: PointDecoder(**parts[metric]) for metric in get_args(Metric) if metric in parts}
        return cls(Cells(**parts["cells"]), points, **parts[""])


_NEIGHBOURS = 8
_MOST_CANDIDATES = 1200
_REACH = 0.9  # of the median error: the radius within which `median_km` seeks the most probability
_NEAR_SITES = 4  # the distance to so many shows how finely the training posts tell places apart
_LEAST_STRETCH = 0.1


@dataclass(frozen=True)
class PointDecoder:
    """Minimum Bayes risk decoding: the candidate with the least expected cost."""

    candidates: Array  # points on land
    cost: Array  # cells × candidates
    far_km: Array  # candidates × cells: how far a radius must reach to hold most of the cell
    stretch: Array  # the conformal factor of the radius, by the text's length
    margin_km: Array = field(
        default_factory=lambda: np.zeros(1)
    )  # of the radius, for each candidate or for all

    def __call__(self, probabilities: Array, lengths: Array) -> tuple[Array, Array]:
        """Each post's point and radius in km."""
        best, radii = self.unstretched(probabilities)
        margins = self.margin_km.take(best, mode="clip")
        return self.candidates[best], np.hypot(radii * at_lengths(self.stretch, lengths), margins)

    def unstretched(self, probabilities: Array) -> tuple[Array, Array]:
        """Each post's candidate, and the radius round it that holds 80% of the map."""
        best = self._search(probabilities)
        return best, _radii(probabilities, best, *self._by_distance, COVERAGE)

    @cached_property
    def _search(self) -> "CostSearch":
        return CostSearch(self.cost)

    @cached_property
    def _by_distance(self) -> tuple[Array, Array]:
        return np.argsort(self.far_km, axis=1, kind="stable").astype(np.uint16), np.sort(self.far_km, axis=1)


@compiled
def _radii(
    probabilities: Array, best: Array, cells_by_distance: Array, sorted_km: Array, share: float
) -> Array:
    """It stops as soon as the share is reached. NumPy's cumulative sums take 17 times as long."""
    radii = np.empty(len(best), np.float32)
    for post, candidate in enumerate(best):
        held = np.float32(0)
        for rank in range(probabilities.shape[1]):
            held += probabilities[post, cells_by_distance[candidate, rank]]
            if held >= share:
                break
        radii[post] = sorted_km[candidate, rank]
    return radii


def fit_point_decoders(
    cells: Cells, mask: LandMask, probabilities: Array, truth: Array, lengths: Array, weights: Array
) -> dict[Metric, PointDecoder]:
    """From the maps, true points, lengths and weights of held-out texts."""
    candidates, at_cells = _candidates(cells, mask)
    site_of_spot, sites = distinct_points(cells.spots.reshape(-1, 2))
    site_km, cell_sites = (
        pairwise_km(sites, candidates).astype(np.float32),
        site_of_spot.reshape(len(cells), -1),
    )
    far_rank = int(COVERAGE * cell_sites.shape[1])
    far_km = np.array([np.sort(site_km[own], axis=0)[far_rank] for own in cell_sites]).T + PIXEL_KM
    # Held-out posts come from the sites that training saw, and a new one from anywhere between them.
    margin_km = np.sort(site_km, axis=0)[: _NEAR_SITES + 1][-1]
    blends = (cells.kernel(0.3) * cells.prior).astype(np.float32)  # likely maps, where held-out posts are few

    def calibrated(site_costs: Array) -> tuple[PointDecoder, float]:
        cost = np.array([site_costs[own].mean(axis=0) for own in cell_sites])
        # Most midpoints are never the best, and would only slow prediction down.
        kept = np.union1d(at_cells, (np.concatenate([probabilities, blends]) @ cost).argmin(axis=1))
        cost = np.ascontiguousarray(cost[:, kept])
        decoder = PointDecoder(candidates[kept], cost, far_km[kept], np.array(1.0), margin_km[kept])
        best, radii = decoder.unstretched(probabilities)
        errors = haversine(decoder.candidates[best], truth)
        stretch = np.maximum(conformal_bounds(errors / radii, lengths, weights), _LEAST_STRETCH)
        return replace(decoder, stretch=stretch), float(weighted_quantile(errors, 0.5, weights))

    for_mean, median_km = calibrated(site_km)
    for_median = for_mean
    for _ in range(3):  # the best radius is about the median that it leads to
        reach = (site_km / np.float32(max(_REACH * median_km, PIXEL_KM))) ** 2
        for_median, median_km = calibrated(-1 / (1 + reach * reach * reach))
    return {"mean_km": for_mean, "median_km": for_median}


def _candidates(cells: Cells, mask: LandMask) -> tuple[Array, Array]:
    """The cells' points and the midpoints between near cells, on land; and which are the cells' own."""
    count = min(_NEIGHBOURS, _MOST_CANDIDATES // len(cells))
    near = np.argsort(pairwise_km(cells.points, cells.points), axis=1, kind="stable")[:, : count + 1]
    midpoints = (cells.points[:, None] + cells.points[near]) / 2
    candidates, numbers = np.unique(mask.rectify(midpoints.reshape(-1, 2)), axis=0, return_inverse=True)
    return candidates, numbers[:: near.shape[1]]


_RANK = 32
_LARGEST_COST = 1e6  # costs are scaled to this, so that whole numbers tell them apart
_ROUNDING = 1e-5


class CostSearch:
    """Branch and bound. The answer is that of a full search, which takes 2.5 times as long over 460 cells.

    Costs change smoothly over the area, so their few principal components give every candidate's nearly. The
    Cauchy-Schwarz inequality bounds the rest, and only the candidates that may still win are worked out.
    """

    def __init__(self, cost: Array) -> None:
        """`cost` is cells × candidates."""
        exact = cost.astype(float) * _LARGEST_COST / (np.abs(cost).max() + 1e-9)
        components = np.linalg.eigh(exact @ exact.T)[1][:, -_RANK:]
        loadings = components.T @ exact
        self._components, self._loadings, self._by_candidate = (
            np.ascontiguousarray(part, np.float32) for part in (components.T, loadings, exact.T)
        )
        self._left_out = np.linalg.norm(exact - components @ loadings, axis=0).astype(np.float32)

    def __call__(self, probabilities: Array) -> Array:
        """From posts × cells, each post's candidate."""
        maps = np.ascontiguousarray(probabilities, np.float32)
        coordinates, left_out = _projected(maps, self._components)
        estimates = product(coordinates, self._loadings)
        return _least_costs(maps, estimates, left_out, self._left_out, self._by_candidate)


@compiled_in_any_order
def _dot(vector: Array, matrix: Array, row: int) -> np.float32:
    total = np.float32(0)
    for column in range(len(vector)):
        total += vector[column] * matrix[row, column]
    return total


@compiled_in_any_order
def _projected(maps: Array, components: Array) -> tuple[Array, Array]:
    """Each map's coordinates along the components, and the length of what is left of it."""
    coordinates, rests = np.empty((len(maps), len(components)), np.float32), np.empty(len(maps), np.float32)
    for post in range(len(maps)):
        shares = maps[post]
        square = _dot(shares, maps, post) * np.float32(1 + _ROUNDING)
        for component in range(len(components)):
            coordinates[post, component] = along = _dot(shares, components, component)
            square -= along * along
        rests[post] = np.sqrt(np.maximum(square, 0))
    return coordinates, rests


@compiled_in_any_order
def _least_costs(
    maps: Array, estimates: Array, map_rests: Array, cost_rests: Array, by_candidate: Array
) -> Array:
    best, lows = np.zeros(len(maps), np.int64), np.empty(len(by_candidate), np.int32)
    for post in range(len(maps)):
        shares, rest, ceiling = maps[post], map_rests[post], np.int32(2 * _LARGEST_COST)
        for candidate in range(len(lows)):
            doubt = rest * cost_rests[candidate] + np.float32(_ROUNDING * _LARGEST_COST)
            ceiling = min(ceiling, np.int32(estimates[post, candidate] + doubt))
            lows[candidate] = np.int32(estimates[post, candidate] - doubt)
        least = np.float32(2 * _LARGEST_COST)
        for candidate in range(len(lows)):
            if lows[candidate] <= ceiling:
                cost = _dot(shares, by_candidate, candidate)
                if cost < least:
                    best[post], least = candidate, cost
    return best
