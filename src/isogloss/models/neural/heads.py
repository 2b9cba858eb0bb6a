"""The heads that read a text's state, their losses, and the places that a `places` head chooses from."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from isogloss.arrays import Array
from isogloss.config.neural import Places
from isogloss.geo.distance import haversine

NO_CLASS = -1
_DROPOUT = 0.1

# The heads behind each value of a recipe's `head`. `region` and `coordinates` are GeoLingIt's, with ReLU;
# `point` and `places` are geoBERT's, with tanh.
HEAD_NAMES = {
    "region": ["region"],
    "multitask": ["region", "coordinates"],
    "point": ["point"],
    "places": ["places"],
}
CLASSIFIERS = ("region", "places")


class Head(nn.Module):
    """`anchors` says what the outputs mean: each class's point, or else the rows of `joint_scaling`."""

    def __init__(self, name: str, width: int, anchors: Array | Tensor) -> None:
        super().__init__()
        activation = nn.Tanh() if name in ("point", "places") else nn.ReLU()
        self.layers = nn.Sequential(
            nn.Linear(width, width), activation, nn.Dropout(_DROPOUT), nn.Linear(width, len(anchors))
        )
        self.register_buffer("anchors", torch.tensor(anchors.tolist(), dtype=torch.float32))

    def forward(self, states: Tensor) -> Tensor:
        return self.layers(states).float()

    def scaled(self, points: Tensor) -> Tensor:
        return (points - self.anchors[0]) / self.anchors[1]

    def unscaled(self, outputs: Tensor) -> Tensor:
        return outputs * self.anchors[1] + self.anchors[0]


def joint_scaling(points: Array) -> Tensor:
    """Each axis's mean, and below them the one standard deviation that both axes share."""
    mean = points.mean(axis=0)
    spread = (points - mean).std() or 1.0
    return torch.tensor([mean.tolist(), [spread, spread]])


def class_loss(scores: Tensor, classes: Tensor) -> Tensor:
    """Cross-entropy, averaged over the rows that have a class."""
    total = functional.cross_entropy(scores, classes, ignore_index=NO_CLASS, reduction="sum")
    return total / (classes != NO_CLASS).sum().clamp(min=1)


def point_loss(outputs: Tensor, targets: Tensor, power: int) -> Tensor:
    """Absolute or squared error, averaged over both axes of the rows that have a point."""
    known = ~targets.isnan()
    errors = (outputs - targets.nan_to_num()) * known
    return errors.abs().pow(power).sum() / known.sum().clamp(min=1)


def multitask_loss(scores: Tensor, classes: Tensor, outputs: Tensor, targets: Tensor, alpha: float) -> Tensor:
    """Equation 3. Knowing nothing costs ln(regions) in one loss and 1 in the other: that is their scale."""
    scale = math.log(max(scores.shape[1], 2))
    return class_loss(scores, classes) + alpha * scale * point_loss(outputs, targets, power=2)


def fit_places(points: Array, settings: Places, seed: int) -> Array:
    """A finite set of places, so that geolocation can be classification.

    They are those that hold at least one of the training points, from south to north.
    """
    if settings.scheme == "kmeans":
        return np.unique(_cluster_centres(points, settings.clusters, seed), axis=0)
    if settings.scheme == "cells":
        return np.unique(np.round(points / settings.degrees), axis=0) * settings.degrees
    corner, span = points.min(axis=0), np.ptp(points, axis=0)
    step = np.where(span > 0, span, 1) / settings.divisions
    return np.unique(np.round((points - corner) / step), axis=0) * step + corner


def assign_places(points: Array, places: Array) -> Array:
    """Each point's class: the place nearest in degrees, which is how every scheme snaps a point."""
    from scipy.spatial import KDTree

    return np.asarray(KDTree(places).query(points)[1])


def reconstruction_km(points: Array, places: Array) -> float:
    """The median error of a classifier that is always right."""
    return float(np.median(haversine(points, places[assign_places(points, places)])))


def _cluster_centres(points: Array, clusters: int, seed: int) -> Array:
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    distinct, counts = np.unique(points, axis=0, return_counts=True)
    if len(distinct) <= clusters:
        return distinct
    with threadpool_limits(1):  # sums over several threads come out differently from run to run
        means = KMeans(clusters, n_init=10, random_state=seed).fit(distinct, sample_weight=counts)
    return np.asarray(means.cluster_centers_)
