"""From the features' maps to the table that prediction reads."""

import numpy as np

from isogloss.arrays import Array, row_blocks
from isogloss.models.atlas.features import Corpus
from isogloss.models.atlas.table import Table
from isogloss.text.hashing import ABSENT, scrambled


def collapse(corpus: Corpus, feature_maps: Array, prior: Array) -> Table:
    """The model is linear, so sums can be made now that prediction would make again for every post.

    A word's row takes in its n-grams, and an n-gram's row its prefixes. Each row is then centred, and
    quantised to 8 bits.
    """
    features = corpus.features
    word_spelling = corpus.word_spelling()
    levels, scales = np.empty(feature_maps.shape, np.int8), np.empty(len(feature_maps), np.float32)
    for rows in row_blocks(len(levels)):
        block = feature_maps[rows].copy()
        if rows.start < word_spelling.shape[0]:  # words come first
            spelled = word_spelling[rows]
            block[: spelled.shape[0]] = spelled @ feature_maps
        prefixes = features.prefixes[rows].copy()
        while len(longer := np.flatnonzero(prefixes != ABSENT)):
            block[longer] += feature_maps[prefixes[longer]]
            prefixes[longer] = features.prefixes[prefixes[longer]]
        block -= (block @ prior.astype(np.float32))[:, None]
        scales[rows] = np.abs(block).max(axis=1) / 127 + 1e-20
        levels[rows] = np.rint(block / scales[rows, None])
    # In the order of their hashes, the rows do not tell which post came first.
    keys, order = np.unique(scrambled(features.hashes), return_index=True)
    return Table(keys, levels[order], scales[order])
