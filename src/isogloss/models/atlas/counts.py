"""Counting each feature by cell, and its map: the kernel-smoothed log ratio of naive Bayes."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from isogloss.arrays import Array, Sparse, SparseRows, on_all_cores, row_blocks
from isogloss.compiled import compiled, compiled_in_any_order, log
from isogloss.geo.cells import FEWEST_CELLS, NO_CELL, Cells
from isogloss.models.atlas.features import Selection
from isogloss.models.atlas.settings import FeatureKind, Smoothing
from isogloss.posts.groups import Groups

_FEWEST_DOCUMENTS = 1000

_FLOOR = 0.02  # added to a kernel's rows, so that where a source has no text its ratios tend to one
_USUAL_WEIGHTS = (0.2, 0.4)  # of each kind's plain scores together, and of its scaled ones
_BLOCK_FEATURES = 8192  # for one thread at a time


@dataclass(frozen=True)
class Documents:
    terms: Sparse  # documents × terms, at most one
    places: Sparse  # documents × cells. One with only a region is spread over that region's cells
    first_posts: Array

    @classmethod
    def of_texts(cls, terms: Sparse, places: Array, weights: Array, cells: Cells) -> Self:
        """Each text is a document of some weight. `places` are as `places_of` gives them."""
        shares = sparse.diags_array(weights.astype(np.float32)) @ shares_of_places(cells)[places]
        return cls(terms, shares, np.arange(len(places)))

    @classmethod
    def of_posts(cls, terms: Sparse, places: Array, groups: Groups, cells: Cells) -> Self:
        """An author's posts in one cell make one document, so a word counts once for an author.

        Where authors are few, all of them have every common word. So then each has several documents, which
        show how often.
        """
        shares = max(_FEWEST_DOCUMENTS // len(np.unique(groups.authors)), 1)
        keys = pd.DataFrame({"author": groups.authors, "place": places})
        numbers = (
            keys.assign(share=groups.texts % shares).groupby([*keys, "share"], sort=False).ngroup().to_numpy()
        )
        posts = np.arange(len(numbers), dtype=np.int32)  # wider indices would pass to the product
        weights = groups.copy_weights.astype(np.float32)
        joined = sparse.csr_array((weights, (numbers.astype(np.int32), posts))) @ terms
        np.minimum(joined.data, 1, out=joined.data)
        firsts = np.unique(numbers, return_index=True)[1]
        return cls(joined, shares_of_places(cells)[places[firsts]], firsts)

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        terms, places = (
            sparse.vstack(each, format="csr")
            for each in zip(*((p.terms, p.places) for p in parts), strict=True)
        )
        return cls(terms, places, np.concatenate([part.first_posts for part in parts]))

    def __len__(self) -> int:
        return len(self.first_posts)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.terms[rows], self.places[rows], self.first_posts[rows])

    def feature_counts(self, spelling: Sparse) -> Sparse:
        """Features × cells."""
        return (self.places.T.tocsr() @ self.terms @ spelling).T.tocsr()


@dataclass(frozen=True)
class Examples:
    """Single posts, for learning by gradient descent."""

    rows: Array  # in the corpus
    places: Array  # rows of `shares_of_places`
    weights: Array

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def without(self, rows: Array) -> Self:
        kept = ~np.isin(self.rows, rows)
        return type(self)(self.rows[kept], self.places[kept], self.weights[kept])


def places_of(points: Array, regions: Array, cells: Cells) -> Array:
    """A post's place is its cell or, where it has no coordinates, its region."""
    cell_of_each = cells.assign(points, regions)
    return np.where(cell_of_each != NO_CELL, cell_of_each, len(cells) + regions)


def shares_of_places(cells: Cells) -> Sparse:
    """Places × cells. A region is spread over its cells as the prior is."""
    spread = sparse.csr_array(cells.membership.T * cells.prior)
    spread = sparse.diags_array(1 / spread.sum(axis=1)) @ spread
    return sparse.vstack([sparse.eye_array(len(cells)), spread], format="csr", dtype=np.float32)


class _Counts(NamedTuple):
    by_cell: SparseRows  # features × cells
    totals: Array  # zero for a feature whose maps are flat
    background: Array  # each cell's share of all counts
    smoothers: Array  # widths × cells × cells
    pseudo_counts: Array


class CountMaps:
    """How much more often than the background a feature occurs round each cell.

    There is a score for each kind of feature, kernel width and pseudo-count, and another in which each map is
    multiplied by its strength. That one lets a few telling words outweigh many dull ones.
    """

    def __init__(
        self, counts: Sparse, cells: Cells, smoothing: Smoothing, usable: Array | None = None
    ) -> None:
        """`counts` is features × cells. A feature that is not `usable` gets a flat map."""
        totals, background = counts.sum(axis=1), counts.sum(axis=0).clip(0) + 1e-6
        totals *= (totals > 1e-3) & (True if usable is None else usable)
        background /= background.sum()
        widths = smoothing.widths if cells.have_places else smoothing.widths[:1]
        fineness = min(np.sqrt(FEWEST_CELLS / len(cells)), 1)
        kernels = [cells.kernel(width * fineness) + np.float32(_FLOOR / len(cells)) for width in widths]
        smoothers = [kernel / (background @ kernel) for kernel in kernels]
        self._counts = _Counts(
            SparseRows.of(counts),
            *(
                np.array(part, np.float32)
                for part in (totals, background, smoothers, smoothing.pseudo_counts)
            ),
        )
        self._kinds, self._variants = smoothing.kinds, len(widths) * len(smoothing.pseudo_counts)
        self._by_divergence = np.float32(smoothing.by_divergence)
        self.usual_weights = np.tile(_USUAL_WEIGHTS, len(smoothing.kinds) * self._variants) / self._variants

    def scores(self, selection: Selection) -> Iterator[Array]:
        """Each score, as texts × cells."""
        for kind in self._kinds:
            own = selection.of_kind(kind)
            maps, strengths = _every_map(self._counts, own.features)
            for variant in range(self._variants):
                yield own.sums(maps[variant])
                yield own.sums(maps[variant], strengths[variant] * self._by_divergence)

    def add_maps(self, maps: Array, features: Array, kinds: Array, weights: Array) -> None:
        """Add to the row of each of `features` its maps, at the weights of their scores."""
        by_kind = np.zeros((len(FeatureKind), self._variants, 2), np.float32)
        by_kind[[*self._kinds]] = weights.reshape(-1, self._variants, 2) * [1, self._by_divergence]
        on_all_cores(
            lambda rows: _add_mixed(maps[rows], self._counts, features[rows], kinds[rows], by_kind),
            list(row_blocks(len(features), _BLOCK_FEATURES)),
        )


@compiled
def _every_map(counts: _Counts, features: Array) -> tuple[Array, Array]:
    """Variants × features × cells of log ratios, and variants × features of strengths."""
    own_maps, own_strengths, smoothed = _workspace(counts)
    maps = np.zeros((len(own_maps), len(features), len(smoothed)), np.float32)
    strengths = np.zeros(maps.shape[:2], np.float32)
    for row, feature in enumerate(features):
        if counts.totals[feature]:
            _estimate(counts, feature, own_maps, own_strengths, smoothed)
            for variant in range(len(maps)):
                strengths[variant, row] = own_strengths[variant]
                for cell in range(len(smoothed)):
                    maps[variant, row, cell] = own_maps[variant, cell]
    return maps, strengths


@compiled
def _add_mixed(maps: Array, counts: _Counts, features: Array, kinds: Array, weights: Array) -> None:
    """`weights` is kinds × variants × (plain, scaled by strength)."""
    own_maps, strengths, smoothed = _workspace(counts)
    for row, feature in enumerate(features):
        if counts.totals[feature]:
            _estimate(counts, feature, own_maps, strengths, smoothed)
            for variant, strength in enumerate(strengths):
                weight = weights[kinds[row], variant, 0] + weights[kinds[row], variant, 1] * strength
                for cell in range(len(smoothed)):
                    maps[row, cell] += weight * own_maps[variant, cell]


@compiled
def _workspace(counts: _Counts) -> tuple[Array, Array, Array]:
    variants, cells = len(counts.smoothers) * len(counts.pseudo_counts), len(counts.background)
    return (
        np.empty((variants, cells), np.float32),
        np.empty(variants, np.float32),
        np.empty(cells, np.float32),
    )


@compiled_in_any_order
def _estimate(counts: _Counts, feature: int, log_ratios: Array, strengths: Array, smoothed: Array) -> None:
    """Write a feature's map for each width and pseudo-count, and its strength.

    That is its distance from a flat map: the root of its Kullback-Leibler divergence.
    """
    by_cell, totals, background, smoothers, pseudo_counts = counts
    for width in range(len(smoothers)):
        smoothed[:] = 0
        for at in range(by_cell.edges[feature], by_cell.edges[feature + 1]):
            source, count = by_cell.columns[at], by_cell.values[at]
            for cell in range(len(smoothed)):
                smoothed[cell] += count * smoothers[width, source, cell]
        for number, pseudo_count in enumerate(pseudo_counts):
            variant, divergence = width * len(pseudo_counts) + number, np.float32(0)
            scale = np.float32(1) / (totals[feature] + pseudo_count)
            for cell in range(len(smoothed)):
                ratio = (smoothed[cell] + pseudo_count) * scale
                log_ratios[variant, cell] = log_ratio = log(ratio)
                divergence += background[cell] * (ratio * log_ratio - ratio + np.float32(1))
            strengths[variant] = np.sqrt(np.maximum(divergence, 0))
