"""Some of a corpus's texts, narrowed to the terms and features that they use, so that scoring is cheap."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from isogloss.arrays import Array, Sparse, SparseRows
from isogloss.models.atlas.features import Corpus
from isogloss.models.atlas.settings import FeatureKind
from isogloss.products import sparse_product


def narrow(matrix: Sparse) -> tuple[Sparse, Array]:
    """A CSR matrix without its empty columns, and the indices of those that are left."""
    is_used = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 0
    columns = (np.cumsum(is_used, dtype=matrix.indices.dtype) - 1)[matrix.indices]
    used = np.flatnonzero(is_used)
    return sparse.csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(used))), used


@dataclass(frozen=True)
class Selection:
    texts: Sparse  # texts × terms, each row divided by its text's length
    spelling: Sparse  # terms × `features`
    features: Array  # their numbers in the corpus, rising
    kinds: Array

    @classmethod
    def of(cls, corpus: Corpus, rows: Array) -> Self:
        texts, terms = narrow(sparse.diags_array(1 / corpus.lengths[rows]) @ corpus.texts[rows])
        spelling, features = narrow(corpus.weighted_spelling(terms))
        return cls(texts, spelling, features, corpus.features.kinds[features])

    def of_kind(self, kind: FeatureKind) -> Self:
        own = slice(*np.searchsorted(self.kinds, [kind, kind + 1]))
        spelling = self.spelling[:, own]
        terms = np.flatnonzero(np.diff(spelling.indptr))
        return type(self)(self.texts[:, terms], spelling[terms], self.features[own], self.kinds[own])

    def sums(self, rows_of_features: Array, factors: Array | None = None) -> Array:
        """For each text, the weighted sum of its features' rows, each times the feature's factor."""
        spelling = SparseRows.of(self.spelling)
        if factors is not None:
            spelling = spelling._replace(values=spelling.values * factors[spelling.columns])
        return sparse_product(SparseRows.of(self.texts), sparse_product(spelling, rows_of_features))
