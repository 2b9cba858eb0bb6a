"""Finding the candidate with the least expected cost, without working out every one's."""

import numpy as np

from isogloss.arrays import Array
from isogloss.compiling import compiled_in_any_order
from isogloss.products import product

_RANK = 32
_LARGEST_COST = 1e6  # costs are scaled to this, so that whole numbers tell them apart
_ROUNDING = 1e-5


class CostSearch:
    """Branch and bound. The answer is that of a full search.

    Costs change smoothly over the area, so their few principal components give every candidate's nearly. The
    Cauchy-Schwarz inequality bounds the rest, and only the candidates that may still win are worked out.
    """

    def __init__(self, cost: Array) -> None:
        """`cost` is cells × candidates."""
        exact = cost.astype(float) * _LARGEST_COST / (np.abs(cost).max() + 1e-9)
        components = np.linalg.eigh(exact @ exact.T)[1][:, -_RANK:]
        loadings = components.T @ exact
        self._components, self._loadings, self._by_candidate = (
            np.ascontiguousarray(part, np.float32) for part in (components.T, loadings, exact.T)
        )
        self._left_out = np.linalg.norm(exact - components @ loadings, axis=0).astype(np.float32)

    def __call__(self, probabilities: Array) -> Array:
        """From posts × cells, each post's candidate."""
        maps = np.ascontiguousarray(probabilities, np.float32)
        coordinates, left_out = _projected(maps, self._components)
        estimates = product(coordinates, self._loadings)
        return _search(maps, estimates, left_out, self._left_out, self._by_candidate)


@compiled_in_any_order
def _dot(vector: Array, matrix: Array, row: int) -> np.float32:
    total = np.float32(0)
    for column in range(len(vector)):
        total += vector[column] * matrix[row, column]
    return total


@compiled_in_any_order
def _projected(maps: Array, components: Array) -> tuple[Array, Array]:
    """Each map's coordinates along the components, and the length of what is left of it."""
    coordinates, rests = np.empty((len(maps), len(components)), np.float32), np.empty(len(maps), np.float32)
    for post in range(len(maps)):
        shares = maps[post]
        square = _dot(shares, maps, post) * np.float32(1 + _ROUNDING)
        for component in range(len(components)):
            coordinates[post, component] = along = _dot(shares, components, component)
            square -= along * along
        rests[post] = np.sqrt(np.maximum(square, 0))
    return coordinates, rests


@compiled_in_any_order
def _search(maps: Array, estimates: Array, map_rests: Array, cost_rests: Array, by_candidate: Array) -> Array:
    best, lows = np.zeros(len(maps), np.int64), np.empty(len(by_candidate), np.int32)
    for post in range(len(maps)):
        shares, rest, ceiling = maps[post], map_rests[post], np.int32(2 * _LARGEST_COST)
        for candidate in range(len(lows)):
            doubt = rest * cost_rests[candidate] + np.float32(_ROUNDING * _LARGEST_COST)
            ceiling = min(ceiling, np.int32(estimates[post, candidate] + doubt))
            lows[candidate] = np.int32(estimates[post, candidate] - doubt)
        least = np.float32(2 * _LARGEST_COST)
        for candidate in range(len(lows)):
            if lows[candidate] <= ceiling:
                cost = _dot(shares, by_candidate, candidate)
                if cost < least:
                    best[post], least = candidate, cost
    return best
