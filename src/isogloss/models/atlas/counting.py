"""Kernel-smoothed log ratios of each feature's counts, as in naive Bayes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from isogloss.arrays import Array, Sparse, row_blocks
from isogloss.geo.cell_building import FEWEST_CELLS
from isogloss.geo.cells import Cells
from isogloss.models.atlas.selection import Selection
from isogloss.models.atlas.settings import Smoothing

_FLOOR = 0.02  # added to a kernel's rows, so that where a source has no text its ratios tend to one
_USUAL_WEIGHTS = (0.2, 0.4)  # of each kind's plain scores together, and of its scaled ones
_DENSE_CELLS = 0.03  # of a row, filled: from here on a dense product is quicker


class _Estimate(NamedTuple):
    log_ratios: Array  # features × cells
    strengths: Array  # each map's distance from a flat one: the root of its Kullback-Leibler divergence


class CountMaps:
    """How much more often than the background a feature occurs round each cell.

    There is a score for each kind of feature, kernel width and pseudo-count, and another in which each map is
    multiplied by its strength. That one lets a few telling words outweigh many dull ones.
    """

    def __init__(
        self, counts: Sparse, cells: Cells, smoothing: Smoothing, usable: Array | None = None
    ) -> None:
        """`counts` is features × cells. A feature that is not `usable` gets a flat map."""
        self._counts, self._smoothing = counts, smoothing
        self._totals = counts.sum(axis=1) * (1 if usable is None else usable)
        background = counts.sum(axis=0).clip(0) + 1e-6
        self._background = (background / background.sum()).astype(np.float32)
        widths = smoothing.widths if cells.have_places else smoothing.widths[:1]
        fineness = min(np.sqrt(FEWEST_CELLS / len(cells)), 1)
        kernels = [cells.kernel(width * fineness) + np.float32(_FLOOR / len(cells)) for width in widths]
        self._smoothers = [kernel / (self._background @ kernel) for kernel in kernels]
        self._variants = len(widths) * len(smoothing.pseudo_counts)
        self.usual_weights = np.tile(_USUAL_WEIGHTS, len(smoothing.kinds) * self._variants) / self._variants

    def scores(self, selection: Selection) -> Iterator[Array]:
        """Each score, as texts × cells."""
        for kind in self._smoothing.kinds:
            own = selection.of_kind(kind)
            maps = np.zeros((self._variants, len(own.features), len(self._background)), np.float32)
            strengths = np.zeros((self._variants, len(own.features), 1), np.float32)
            for rows in self._counted_blocks(own.features):
                for variant, estimate in enumerate(self._estimates(own.features[rows])):
                    maps[variant, rows], strengths[variant, rows, 0] = estimate
            for variant in range(self._variants):
                yield own.sums(maps[variant])
                yield own.sums(maps[variant] * strengths[variant])

    def add_maps(self, maps: Array, features: Array, kinds: Array, weights: Array) -> None:
        """Add to the row of each of `features` its maps, at the weights of their scores."""
        by_kind = weights.reshape(len(self._smoothing.kinds), self._variants, 2)
        for kind, kind_weights in zip(self._smoothing.kinds, by_kind, strict=True):
            first, last = np.searchsorted(kinds, [kind, kind + 1])
            for rows in self._counted_blocks(features[first:last]):
                mixed = np.zeros((len(rows), maps.shape[1]), np.float32)
                estimates = self._estimates(features[first + rows])
                for (plain, scaled), (log_ratios, strengths) in zip(kind_weights, estimates, strict=True):
                    log_ratios *= (plain + scaled * strengths)[:, None]
                    mixed += log_ratios
                maps[first + rows] += mixed

    def _counted_blocks(self, features: Array) -> Iterator[Array]:
        """The places among `features` of those with any count. The others' maps are flat."""
        counted = np.flatnonzero(self._totals[features] > 1e-3)
        return (counted[block] for block in row_blocks(len(counted)))

    def _estimates(self, features: Array) -> Iterator[_Estimate]:
        counts, totals = self._counts[features], self._totals[features, None]
        if counts.nnz > _DENSE_CELLS * np.prod(counts.shape):
            counts = counts.toarray()
        for smoother in self._smoothers:
            smoothed = counts @ smoother
            for pseudo_count in map(np.float32, self._smoothing.pseudo_counts):
                ratios = smoothed + pseudo_count
                ratios *= 1 / (totals + pseudo_count)
                log_ratios, excess = np.log(ratios), ratios @ self._background - 1
                ratios *= log_ratios
                divergences = np.maximum(ratios @ self._background - excess, 0)
                yield _Estimate(log_ratios, np.sqrt(divergences) * self._smoothing.by_divergence)
