"""What is counted: documents, each of which is one voice at one place."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from isogloss.arrays import Array, Sparse
from isogloss.geo.cells import NO_CELL, Cells
from isogloss.posts.groups import Groups

_FEWEST_DOCUMENTS = 1000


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
