"""The statistics behind the maps. They know only arrays, in which a row is a word and a column is a site."""

import numpy as np
from scipy import sparse

from isogloss.arrays import Array, Sparse
from isogloss.text.keyness import deviance

_SHUFFLES = 1000
_TOTALS = 24  # numbers of users that are shuffled; the others are interpolated
_TAIL = 0.04  # beyond the strongest so many shuffles, the chance falls off exponentially
_LEVELS = np.linspace(0, 1 - _TAIL, 49)


def nearest_neighbours(distances: Array, count: int) -> Sparse:
    """Sites × sites, with a one at each of a site's nearest others."""
    apart = np.where(np.eye(len(distances), dtype=bool), np.inf, distances)
    nearest = np.argsort(apart, axis=1, kind="stable")[:, :count]
    starts = np.arange(len(distances) + 1) * count
    return sparse.csr_array((np.ones(nearest.size), nearest.ravel(), starts), distances.shape)


def morans_i(values: Array, neighbours: Sparse) -> Array:
    """Global Moran's I. It is 0 where nothing varies."""
    centred = values - values.mean(axis=1, keepdims=True)
    together = (centred * (centred @ neighbours.T)).sum(axis=1)
    return _divided(values.shape[1] * together, neighbours.sum() * (centred**2).sum(axis=1))


def getis_ord(values: Array, neighbourhoods: Sparse) -> Array:
    """Getis-Ord Gi* at each site, as a z-score. `neighbourhoods` has ones, and holds each site itself."""
    centred = values - values.mean(axis=1, keepdims=True)
    sites, sizes = values.shape[1], neighbourhoods.sum(axis=1)
    spread = centred.std(axis=1, keepdims=True) * np.sqrt(sizes * (sites - sizes) / max(sites - 1, 1))
    return _divided(centred @ neighbourhoods.T, spread)


def _divided(top: Array, bottom: Array) -> Array:
    return np.asarray(np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 1e-12))


class PermutationTest:
    """What the deviance, added up over neighbourhoods, comes to when authors' places are shuffled.

    Each author counts once, in one site, so a word's shuffled counts are multivariate hypergeometric. They
    depend only on its number of users, and one set of shuffles serves all words.
    """

    def __init__(self, authors: Array, neighbourhoods: Sparse, fewest: int, seed: int) -> None:
        everyone, around = int(authors.sum()), neighbourhoods @ authors
        rare = np.geomspace(min(fewest, everyone / 2), everyone / 2, _TOTALS)
        self._everyone, self._totals = everyone, np.unique(np.maximum(rare.round(), 1).astype(int))
        random, quantiles, excesses = np.random.default_rng(seed), [], []
        for total in self._totals:
            few = total < 4 * len(authors) and everyone < 10**6
            drawn = random.multivariate_hypergeometric(
                authors, total, _SHUFFLES, method="count" if few else "marginals"
            )
            sums = deviance(drawn @ neighbourhoods.T, around * total / everyone, around).sum(axis=1)
            quantiles.append(np.quantile(sums, _LEVELS))
            excess = np.maximum(sums - quantiles[-1][-1], 0).mean() / _TAIL
            excesses.append(max(excess, sums.std() / 2, 1e-9))
        self._quantiles, self._excesses = np.array(quantiles), np.array(excesses)

    def log_p_values(self, deviances: Array, totals: Array) -> Array:
        """For words with these summed deviances and so many users."""
        # A word that all but a few use is as uneven as one that only a few do.
        at, known = np.log(np.maximum(np.minimum(totals, self._everyone - totals), 1)), np.log(self._totals)
        quantiles = np.column_stack([np.interp(at, known, level) for level in self._quantiles.T])
        passed = (quantiles[:, 1:] < deviances[:, None] - 1e-6).sum(axis=1)
        beyond = np.maximum(deviances - quantiles[:, -1], 0) / np.interp(at, known, self._excesses)
        return np.asarray(np.log(1 - _LEVELS[passed]) - beyond)
