"""The broad ways in which a word's use can vary over an area, such as from north to south."""

import numpy as np

from isogloss.arrays import Array
from isogloss.geo.cells import Cells

_WIDTH = 0.5


def broad_patterns(cells: Cells) -> Array:
    """Cells × the kernel's principal components, the broadest first.

    Each has mean 0 and variance 1 over posts.
    """
    roots, centring = np.sqrt(cells.prior)[:, None], np.eye(len(cells)) - cells.prior
    vectors = np.linalg.eigh(roots * (centring @ cells.kernel(_WIDTH) @ centring.T) * roots.T)[1]
    return np.asarray(vectors[:, :0:-1] / roots, np.float32)
