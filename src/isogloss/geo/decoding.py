"""From probabilities over cells to the best point for a metric, and a radius round it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from isogloss.arrays import Array
from isogloss.compiling import compiled
from isogloss.config import Metric
from isogloss.geo.cells import Cells
from isogloss.geo.cost_search import CostSearch
from isogloss.geo.coverage import COVERAGE, at_lengths, conformal_bounds
from isogloss.geo.distance import distinct_points, haversine, pairwise_km, weighted_quantile
from isogloss.geo.mask import PIXEL_KM, LandMask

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
    def _search(self) -> CostSearch:
        return CostSearch(self.cost)

    @cached_property
    def _by_distance(self) -> tuple[Array, Array]:
        return np.argsort(self.far_km, axis=1, kind="stable").astype(np.uint16), np.sort(self.far_km, axis=1)


@compiled
def _radii(
    probabilities: Array, best: Array, cells_by_distance: Array, sorted_km: Array, share: float
) -> Array:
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
