"""Independent answers that several tests check against."""

import numpy as np
from sklearn.metrics.pairwise import haversine_distances


def all_km(rows, columns):
    return haversine_distances(np.radians(rows), np.radians(columns)) * 6371.0088


def paired_km(one, other):
    return all_km(one, other).diagonal()
