"""Ridge regression from a document's features onto the area's broad patterns."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse

from isogloss.arrays import Array, row_blocks
from isogloss.models.atlas.counts import Documents
from isogloss.models.atlas.features import Corpus, Selection, narrow
from isogloss.models.atlas.settings import Settings

_PSEUDO_DOCUMENTS = 20


class RidgeMaps:
    """Unlike counting, regression discounts what features share. Each band of patterns gives one score."""

    def __init__(
        self, corpus: Corpus, documents: Documents, usable: Array, patterns: Array, settings: Settings
    ):
        self._patterns = patterns = patterns[:, : settings.ridge_bands[-1]]
        self._bands = [slice(*ends) for ends in pairwise(settings.ridge_bands)]
        self.usual_weights = np.zeros(len(self._bands))
        targets, (texts, terms) = documents.places @ patterns, narrow(documents.terms)

        # As with idf, a rare feature is penalised less; and so is one that leans towards some place.
        spelling = corpus.spelling[terms]
        counts, sums = texts.sum(axis=0) @ spelling, spelling.T @ (texts.T @ targets)
        leaning = np.linalg.norm(sums, axis=1) / (counts + _PSEUDO_DOCUMENTS)
        scales = np.log1p(len(documents) / (counts + 1)) * leaning * usable
        spelling = corpus.weighted_spelling(terms)
        spelling.data *= scales[spelling.indices]
        spelling.eliminate_zeros()
        spelling, used = narrow(spelling)
        norms = np.sqrt(texts @ spelling.power(2).sum(axis=1))
        typical = np.median(norms) + 1e-6
        texts = sparse.diags_array(1 / (norms + np.float32(0.1) * typical)) @ texts

        def times_gram(vectors: Array) -> Array:
            by_feature = spelling.T @ (texts.T @ vectors)
            return np.asarray(texts @ (spelling @ by_feature) + settings.ridge_penalty * vectors)

        dual = _conjugate_gradients(times_gram, targets, settings.ridge_steps)
        self._coefficients = np.zeros((len(corpus.features), targets.shape[1]), np.float32)
        self._coefficients[used] = spelling.T @ (texts.T @ dual) * (scales[used] / typical)[:, None]

    def scores(self, selection: Selection) -> Iterator[Array]:
        fitted = selection.sums(self._coefficients[selection.features])
        return (fitted[:, band] @ self._patterns[:, band].T for band in self._bands)

    def add_maps(self, maps: Array, features: Array, kinds: Array, weights: Array) -> None:
        bands = zip(self._bands, weights, strict=True)
        patterns = np.hstack([self._patterns[:, band] * weight for band, weight in bands]).T
        for block in row_blocks(len(maps)):
            maps[block] += self._coefficients[features[block]] @ patterns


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
