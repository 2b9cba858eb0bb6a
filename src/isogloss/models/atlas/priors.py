"""Where a new post is likely to be from, before it is read."""

import numpy as np

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.geo.cells import Cells
from isogloss.geo.distance import COORDINATES

_STEPS = 50


def smoothed_priors(area: Area, cells: Cells, posts: Array, folds: Array, allowed: Array) -> Array:
    """Folds × cells: the shares of the `posts` left in each fold, mixed with the people's and even ones.

    The posts alone would say that nobody writes from where none of them is. Held-out posts, with their
    `folds` and `allowed` cells, show how often somebody does. This is deleted interpolation.
    """
    shares = (posts + 1e-9) / (posts + 1e-9).sum(axis=1, keepdims=True)
    parts = np.array(np.broadcast_arrays(shares, _people(area, cells), 1 / len(cells)))
    chances, weights = np.array([(part[folds] * allowed).sum(axis=1) for part in parts]), np.ones(len(parts))
    for _ in range(_STEPS):  # expectation maximisation, with one more post for each part
        credit = (weights[:, None] * chances / (weights @ chances)).sum(axis=1) + 1
        weights = credit / credit.sum()
    return np.tensordot(weights, parts, 1)


def _people(area: Area, cells: Cells) -> Array:
    people = np.ones(len(cells))
    if area.has_map:
        towns = area.towns[COORDINATES].to_numpy()
        np.add.at(people, cells.assign(towns, area.locate(towns)[0]), area.towns["population"].to_numpy())
    return people / people.sum()
