"""Which words several people share. A model keeps no other, since it would tell where one person is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from isogloss.arrays import Array, Sparse
from isogloss.compiled import compiled
from isogloss.posts.groups import Groups

_NOBODY = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Users:
    """For each of some things, the least and the greatest number among the authors and texts that use it.

    That tells one user from several, and can be handed on, from posts to words and from words to n-grams.
    """

    least: Array  # things × (author, text)
    greatest: Array

    @classmethod
    def nobody(cls, count: int) -> Self:
        return cls(np.full((count, 2), _NOBODY, np.int32), np.full((count, 2), -1, np.int32))

    def with_posts(self, rows: Array | slice, groups: Groups) -> Self:
        """The same, but that these rows are the posts in `groups`."""
        vouches = ~groups.is_cut_retweet
        numbers = groups.witnesses[vouches]
        return self._with(np.arange(len(self.least))[rows][vouches], numbers, numbers)

    def with_everybody(self, rows: Array) -> Self:
        """The same, but that all in these rows counts as shared."""
        return self._with(rows, 0, _NOBODY)

    def without(self, rows: Array) -> Self:
        return self._with(rows, _NOBODY, -1)

    def _with(self, rows: Array | slice, least: Array | int, greatest: Array | int) -> Self:
        changed = type(self)(self.least.copy(), self.greatest.copy())
        changed.least[rows], changed.greatest[rows] = least, greatest
        return changed

    def of_columns(self, matrix: Sparse) -> Self:
        """The users of the columns of a CSR matrix whose rows are these things."""
        return type(self)(
            *_hand_on(self.least, self.greatest, matrix.indptr, matrix.indices, matrix.shape[1])
        )

    @property
    def are_any(self) -> Array:
        return np.asarray(self.least[:, 0] != _NOBODY)

    @property
    def are_several(self) -> Array:
        """Whether there are two authors or more, in two different texts or more."""
        return np.asarray((self.least < self.greatest).all(axis=1))


def shared_columns(counts: Sparse, groups: Groups) -> Array:
    """Which columns of a CSR matrix of posts × words several people use."""
    return Users.nobody(len(groups)).with_posts(slice(None), groups).of_columns(counts).are_several


@compiled
def _hand_on(least: Array, greatest: Array, edges: Array, columns: Array, width: int) -> tuple[Array, Array]:
    new_least, new_greatest = np.full((width, 2), _NOBODY, np.int32), np.full((width, 2), -1, np.int32)
    for row in range(len(least)):
        if least[row, 0] != _NOBODY:
            for column in columns[edges[row] : edges[row + 1]]:
                for kind in range(2):
                    new_least[column, kind] = min(new_least[column, kind], least[row, kind])
                    new_greatest[column, kind] = max(new_greatest[column, kind], greatest[row, kind])
    return new_least, new_greatest
