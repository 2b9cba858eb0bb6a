"""Mixing scores into one map: a log-linear model, with one weight for each score, by maximum likelihood."""

import numpy as np

from isogloss.arrays import Array
from isogloss.compiled import LOG_FLOOR, compiled_in_any_order

_STEPS = 25
_TOLERANCE = 2e-4  # nats a post
_BLOCK_POSTS = 64  # keeps a block of scores in the processor's cache
_PENALTY_POSTS, _POSTS_FOR_A_WEIGHT = 3.0, 12
_LEAST_GAIN, _STANDARD_ERRORS = 0.005, 2


def softmax(scores: Array) -> Array:
    """Of each row, in float32. Unlike SciPy's, it never gives a probability of zero."""
    shares = _below_top(np.ascontiguousarray(scores, np.float32))
    np.exp(shares, out=shares)
    shares *= 1 / np.einsum("ij->i", shares)[:, None]
    return shares


@compiled_in_any_order
def _below_top(scores: Array) -> Array:
    """Each score less its row's greatest, down to `LOG_FLOOR`. NumPy takes three times as long."""
    below = np.empty_like(scores)
    for row in range(len(scores)):
        top = scores[row, 0]
        for cell in range(scores.shape[1]):
            top = max(top, scores[row, cell])
        for cell in range(scores.shape[1]):
            below[row, cell] = max(scores[row, cell] - top, np.float32(LOG_FLOOR))
    return below


def log_likelihoods(logits: Array, allowed: Array) -> Array:
    return np.log((softmax(logits) * allowed).sum(axis=1))


def are_clear(gains: Array) -> bool:
    """Whether held-out texts' gains in log likelihood are more than luck, and worth having."""
    return bool(gains.mean() > max(_LEAST_GAIN, _STANDARD_ERRORS * gains.std() / np.sqrt(len(gains))))


def fit_weights(
    scores: Array,
    base: Array,
    allowed: Array,
    start: Array | None = None,
    first_try: Array | None = None,
    negative_penalty: float = 0,
) -> Array:
    """Maximise the probability of each post's `allowed` cells under softmax(base + weights · scores).

    `scores` is scores × posts × cells. The weights are drawn towards `start`, or zero, by a penalty worth
    a few posts, and many more where posts are few for so many weights. Newton's method begins at `first_try`.
    The square of a weight below zero costs `negative_penalty` more.
    """
    start = np.zeros(len(scores)) if start is None else start
    if not len(allowed):
        return start.astype(np.float32)

    def probabilities(weights: Array) -> Array:
        return softmax(base + np.tensordot(weights.astype(np.float32), scores, 1))

    def loss(weights: Array, shares: Array) -> float:
        likelihood = np.log((shares * allowed).sum(axis=1)).sum(dtype=float)
        below_zero = negative_penalty * np.square(weights.clip(max=0)).sum()
        return float((penalty @ (weights - start) ** 2 + below_zero) / 2 - likelihood)

    weights = start if first_try is None else first_try
    shares = probabilities(weights)
    slope, curvature = _derivatives(scores, shares, allowed)
    penalty_posts = _PENALTY_POSTS * max(_POSTS_FOR_A_WEIGHT * len(scores) / len(allowed), 1) ** 2
    penalty = np.diag(curvature).clip(0) * penalty_posts / len(allowed) + 1e-3
    best = loss(weights, shares)
    for _ in range(_STEPS):
        more = negative_penalty * (weights < 0)
        pull = penalty * (weights - start) + more * weights
        step = np.linalg.solve(curvature + np.diag(penalty + more), slope - pull)
        for size in 0.5 ** np.arange(12):
            shares = probabilities(weights + size * step)
            if (gain := best - loss(weights + size * step, shares)) > 0:
                weights, best = weights + size * step, best - gain
                break
        if gain < _TOLERANCE * len(allowed):
            break
        slope, curvature = _derivatives(scores, shares, allowed)
    return weights.astype(np.float32)


def _derivatives(scores: Array, shares: Array, allowed: Array) -> tuple[Array, Array]:
    """The log likelihood's gradient and the Fisher information."""
    targets = shares * allowed
    targets /= targets.sum(axis=1, keepdims=True)
    slope = scores.reshape(len(scores), -1) @ (targets - shares).ravel()
    curvature = np.zeros((len(scores), len(scores)))
    for first in range(0, len(shares), _BLOCK_POSTS):
        block, own = scores[:, first : first + _BLOCK_POSTS], shares[first : first + _BLOCK_POSTS]
        centred = block - np.vecdot(block, own)[..., None]
        centred *= np.sqrt(own)
        centred = centred.reshape(len(scores), -1)
        curvature += centred @ centred.T
    return slope.astype(float), curvature
