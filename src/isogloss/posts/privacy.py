"""Which words several people share. A model keeps no other, since it would tell where one person is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from isogloss.arrays import Array, Sparse
from isogloss.compiled import compiled
from isogloss.posts.groups import UNKNOWN, Groups

_KINDS = 4
_NOBODY = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Users:
    """For each of some things, the least and the greatest number of each kind of witness that uses it.

    That tells one user from several, and can be handed on, from posts to words and from words to n-grams.
    """

    least: Array  # things × the columns of `Groups.witnesses`
    greatest: Array

    @classmethod
    def nobody(cls, count: int) -> Self:
        return cls(np.full((count, _KINDS), _NOBODY, np.int32), np.full((count, _KINDS), -1, np.int32))

    def with_posts(self, rows: Array | slice, groups: Groups) -> Self:
        """The same, but that these rows are the posts in `groups`."""
        numbers = groups.witnesses
        return self._with(rows, np.where(numbers == UNKNOWN, _NOBODY, numbers), numbers)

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
        """Whether there are two different texts or more, and two people or more of one kind."""
        differ = self.least < self.greatest
        return np.asarray(differ[:, 0] & differ[:, 1:].any(axis=1))


def shared_columns(counts: Sparse, groups: Groups) -> Array:
    """Which columns of a CSR matrix of posts × words several people use."""
    return Users.nobody(len(groups)).with_posts(slice(None), groups).of_columns(counts).are_several


@compiled
def _hand_on(least: Array, greatest: Array, edges: Array, columns: Array, width: int) -> tuple[Array, Array]:
    new_least = np.full((width, _KINDS), _NOBODY, np.int32)
    new_greatest = np.full((width, _KINDS), -1, np.int32)
    for row in range(len(least)):
        if least[row, 0] != _NOBODY:
            for column in columns[edges[row] : edges[row + 1]]:
                for kind in range(_KINDS):
                    new_least[column, kind] = min(new_least[column, kind], least[row, kind])
                    new_greatest[column, kind] = max(new_greatest[column, kind], greatest[row, kind])
    return new_least, new_greatest
