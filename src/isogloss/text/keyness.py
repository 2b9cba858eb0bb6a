"""What makes a word regional: its keyness there, by Dunning's (1993) log-likelihood ratio.

A word is counted `counts` times in `trials`, where `expected` would be usual. Its lift is their ratio.
"""

import numpy as np
from scipy.special import xlogy

from isogloss.arrays import Array


def deviance(counts: Array, expected: Array, trials: Array) -> Array:
    """The binomial deviance, which is G² in a table of two columns."""
    others, expected_others = trials - counts, np.maximum(trials - expected, 1e-3)
    terms = xlogy(counts, counts / np.maximum(expected, 1e-9)) + xlogy(others, others / expected_others)
    return np.asarray(2 * np.maximum(terms, 0))


def keyness(counts: Array, expected: Array, trials: Array) -> Array:
    """The deviance's signed root: like a z-score, above 0 for over-use. Small counts inflate it less."""
    return np.asarray(np.sign(counts - expected) * np.sqrt(deviance(counts, expected, trials)))
