"""The two ways in which features get maps. Each offers several scores, for the mixing to weigh."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from isogloss.geo.cells import Cells
from isogloss.geo.distance import Array
from isogloss.models.atlas.features import KINDS, Corpus, Sparse, narrow

_BLOCK_FEATURES = 512  # keeps a block of maps in the processor's cache


@dataclass(frozen=True)
class Counting:
    """How a source's counts become maps."""

    widths: tuple[float, ...]  # of the smoothing, in units of the posts' spread
    pseudo_counts: tuple[float, ...]  # how hard a rare feature is drawn towards the background
    kinds: tuple[int, ...] = tuple(KINDS)


class HeldOut:
    """Some of a corpus's texts, narrowed to the terms and features that they use."""

    def __init__(self, corpus: Corpus, rows: Array) -> None:
        self.texts, terms = narrow(sparse.diags_array(1 / corpus.lengths[rows]) @ corpus.texts[rows])
        spelling, used = narrow(corpus.weighted_spelling(terms))
        self.features = [used[corpus.kinds[used] == kind] for kind in KINDS]
        self.spelling = [spelling[:, corpus.kinds[used] == kind] for kind in KINDS]

    def score(self, kind: int, maps: Array) -> Array:
        return np.asarray(self.texts @ (self.spelling[kind] @ maps))


class CountMaps:
    """How much more often than the background a feature occurs round each cell, as a log ratio."""

    def __init__(self, corpus: Corpus, labels: Sparse, cells: Cells, counting: Counting) -> None:
        """`labels` is texts × cells, with empty rows for the texts that are not to be counted."""
        self.counting = counting
        self.counts = (labels.T.tocsr() @ corpus.texts @ corpus.spelling).T.tocsr()
        self.totals = self.counts.sum(axis=1)
        background = self.counts.sum(axis=0) + 1e-6
        self.background = (background / background.sum()).astype(np.float32)
        floor = np.float32(0.02 / len(cells))  # where a source has no text, its ratios tend to one
        kernels = [cells.kernel(width) + floor for width in counting.widths]
        self.smoothers = [kernel / (self.background @ kernel) for kernel in kernels]

    def __len__(self) -> int:
        return 2 * len(self.counting.kinds) * len(self.smoothers) * len(self.counting.pseudo_counts)

    def _maps(self, features: Array) -> Iterator[tuple[Array, Array]]:
        """For each width and pseudo-count: the maps, and how far each is from flat (the root of its KL)."""
        counts, totals = self.counts[features], self.totals[features, None]
        if counts.nnz > 4 * len(features):
            counts = counts.toarray()
        for smoother in self.smoothers:
            smoothed = counts @ smoother
            for pseudo in self.counting.pseudo_counts:
                ratios = smoothed + np.float32(pseudo)
                ratios *= 1 / (totals + np.float32(pseudo))
                maps, excess = np.log(ratios), ratios @ self.background - 1
                ratios *= maps
                yield maps, np.sqrt(np.maximum(ratios @ self.background - excess, 0))[:, None]

    def _blocks(self, features: Array) -> Iterator[Array]:
        """Indices into `features` of those that were counted; the others' maps are flat."""
        counted = np.flatnonzero(self.totals[features])
        return (counted[start : start + _BLOCK_FEATURES] for start in range(0, len(counted), _BLOCK_FEATURES))

    def scores(self, held: HeldOut) -> Iterator[Array]:
        variants = len(self.smoothers) * len(self.counting.pseudo_counts)
        for kind in self.counting.kinds:
            features = held.features[kind]
            maps = np.zeros((variants, len(features), len(self.background)), np.float32)
            strengths = np.zeros((variants, len(features), 1), np.float32)
            for block in self._blocks(features):
                for variant, own in enumerate(self._maps(features[block])):
                    maps[variant, block], strengths[variant, block] = own
            for own_maps, own_strengths in zip(maps, strengths, strict=True):
                yield held.score(kind, own_maps)
                own_maps *= own_strengths
                yield held.score(kind, own_maps)

    def add_to(self, table: Array, kinds: Array, weights: Array) -> None:
        """Add to each feature's row its maps, at the weights of their scores."""
        for kind, own in zip(
            self.counting.kinds, weights.reshape(len(self.counting.kinds), -1, 2), strict=True
        ):
            features = np.flatnonzero(kinds == kind)
            for block in self._blocks(features):
                total = table[features[block]]
                for (plain, scaled), (maps, strengths) in zip(own, self._maps(features[block]), strict=True):
                    maps *= plain + scaled * strengths
                    total += maps
                table[features[block]] = total


class RidgeMaps:
    """Ridge regression onto the area's broad patterns. Unlike counting, it discounts what features share."""

    _BANDS = (0, 2, 6, 16)  # of eigenvectors, from the broadest
    _PENALTY = 2
    _STEPS = 10

    def __init__(self, corpus: Corpus, labels: Sparse, cells: Cells) -> None:
        self.patterns = _patterns(cells, self._BANDS[-1])
        rows = np.flatnonzero(np.diff(labels.indptr))
        targets, (texts, terms) = labels[rows] @ self.patterns, narrow(corpus.texts[rows])
        spelling, used = narrow(corpus.weighted_spelling(terms))

        # A feature that is rare, and leans somewhere, is penalised less.
        by_term = texts.T @ np.column_stack([np.ones(len(rows), np.float32), targets])
        sums = (corpus.spelling[terms].T @ by_term)[used]
        leaning = np.linalg.norm(sums[:, 1:], axis=1) / (sums[:, 0] + 20)
        scales = np.log1p(len(rows) / (sums[:, 0] + 1)) * np.sqrt(leaning)
        spelling.data *= scales[spelling.indices]
        norms = np.sqrt(texts @ spelling.power(2).sum(axis=1))
        typical = np.median(norms) + 1e-6
        texts = sparse.diags_array(1 / (norms + np.float32(0.1) * typical)) @ texts

        def gram(vectors: Array) -> Array:
            return np.asarray(
                texts @ (spelling @ (spelling.T @ (texts.T @ vectors))) + self._PENALTY * vectors
            )

        dual = _conjugate_gradients(gram, targets, self._STEPS)
        self.coefficients = np.zeros((len(corpus.keys), targets.shape[1]), np.float32)
        self.coefficients[used] = spelling.T @ (texts.T @ dual) * (scales / typical)[:, None]

    def __len__(self) -> int:
        return len(self._BANDS) - 1

    def scores(self, held: HeldOut) -> Iterator[Array]:
        fitted = np.sum([held.score(kind, self.coefficients[held.features[kind]]) for kind in KINDS], axis=0)
        for band in map(slice, self._BANDS, self._BANDS[1:]):
            yield fitted[:, band] @ self.patterns[:, band].T

    def add_to(self, table: Array, kinds: Array, weights: Array) -> None:
        patterns = (self.patterns * np.repeat(weights, np.diff(self._BANDS))).T
        for start in range(0, len(table), _BLOCK_FEATURES):
            table[start : start + _BLOCK_FEATURES] += (
                self.coefficients[start : start + _BLOCK_FEATURES] @ patterns
            )


def _patterns(cells: Cells, count: int) -> Array:
    """Cells × the kernel's leading eigenvectors, each with mean 0 and variance 1 over posts."""
    roots, centring = np.sqrt(cells.prior)[:, None], np.eye(len(cells)) - cells.prior
    vectors = np.linalg.eigh(roots * (centring @ cells.kernel(0.5) @ centring.T) * roots.T)[1]
    leading = vectors[:, :0:-1][:, :count] / roots
    return np.pad(leading, [(0, 0), (0, count - leading.shape[1])]).astype(np.float32)


def _conjugate_gradients(multiply: Callable[[Array], Array], targets: Array, steps: int) -> Array:
    """Solve for every column at once, which scipy's solver cannot."""
    solution, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    size = np.einsum("ij,ij->j", residual, residual) + 1e-12
    for _ in range(steps):
        moved = multiply(direction)
        rate = size / (np.einsum("ij,ij->j", direction, moved) + 1e-12)
        solution += rate * direction
        residual -= rate * moved
        size, before = np.einsum("ij,ij->j", residual, residual) + 1e-12, size
        direction = residual + size / before * direction
    return solution
