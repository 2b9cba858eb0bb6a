"""Stacking: a small network, learned on out-of-fold maps, that corrects a map.

Naive Bayes errs in ways that show in the map itself, such as giving a town what belongs to the next city.
"""

import logging
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from isogloss.arrays import Array
from isogloss.compiled import product
from isogloss.geo.cells import Cells
from isogloss.models.atlas.mixing import are_clear, fit_weights, log_likelihoods, softmax

_FILE = "second_stage.npz"
_MOST_LOG_RATIO = 5

logger = logging.getLogger(__name__)

_FEWEST_TEXTS = 1000
_BATCH, _STEPS = 128, 1000
_MOST_EPOCHS = 30
_RATE, _DECAY, _DROPOUT = 0.015, 0.1, 0.2
_NEIGHBOUR_SHARE = 0.5


def network_inputs(logits: Array, log_prior: Array) -> tuple[Array, Array]:
    """The log probabilities; and the clipped log ratios to the prior, beside the probabilities' roots."""
    probabilities = softmax(logits)
    logs = np.log(probabilities)
    ratios = logs - log_prior
    ratios *= np.float32(1 / _MOST_LOG_RATIO)
    return logs, np.hstack([ratios.clip(-1, 1, out=ratios), np.sqrt(probabilities, out=probabilities)])


@dataclass
class Network:
    """One hidden layer of rectified linear units."""

    hidden_weights: Array
    hidden_biases: Array
    output_weights: Array
    output_biases: Array

    def __call__(self, inputs: Array) -> Array:
        hidden = np.maximum(product(inputs, self.hidden_weights) + self.hidden_biases, 0)
        return product(hidden, self.output_weights) + self.output_biases

    @property
    def parts(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)]


@dataclass
class SecondStage:
    network: Network
    map_weight: Array  # of the first stage's log probabilities, to which the network's outputs are added

    def __call__(self, logits: Array, log_prior: Array) -> Array:
        logs, inputs = network_inputs(logits, log_prior)
        logs *= self.map_weight
        logs += self.network(inputs)
        return logs

    def write(self, folder: Path) -> None:
        np.savez(folder / _FILE, map_weight=self.map_weight, **vars(self.network))

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not (folder / _FILE).is_file():
            return None
        with np.load(folder / _FILE) as file:
            arrays = dict(file)
        return cls(map_weight=arrays.pop("map_weight"), network=Network(**arrays))


def fit_second_stage(
    logits: Array, allowed: Array, halves: Array, fitting: Array, cells: Cells, hidden_units: int, seed: int
) -> tuple[SecondStage | None, Array]:
    """The second stage, unless the `fitting` texts show no gain from it; and those texts' logits with it.

    One network learns from the texts of half 0, and one from those of half 1. A text is judged only by a
    network that has not seen it: by both, if it is in neither half.
    """
    if not hidden_units or min((halves == 0).sum(), (halves == 1).sum()) < _FEWEST_TEXTS / 2:
        return None, logits[fitting]
    logs, inputs = network_inputs(logits, cells.log_prior)
    random, targets = np.random.default_rng(seed), _targets(logs, allowed, cells)
    networks = [
        _trained(inputs[halves == half], logs[halves == half], targets[halves == half], hidden_units, random)
        for half in (0, 1)
    ]

    logs, inputs, allowed, halves = logs[fitting], inputs[fitting], allowed[fitting], halves[fitting]
    first_share = np.select([halves == 0, halves == 1], [0, 1], 0.5).astype(np.float32)[:, None]
    corrections = first_share * networks[0](inputs) + (1 - first_share) * networks[1](inputs)
    terms = np.array([logs, corrections, np.broadcast_to(cells.log_prior, logs.shape)])
    weights = fit_weights(terms, np.zeros(1, np.float32), allowed, np.array([1.0, 0, 0]))
    corrected = np.tensordot(weights, terms, 1)
    gains = log_likelihoods(corrected, allowed) - log_likelihoods(logs, allowed)
    helps = are_clear(gains)
    logger.info("The second stage gains %.3f nats a text, and is %s", gains.mean(), "on" if helps else "off")
    if not helps:
        return None, logits[fitting]
    of_map, of_networks, of_prior = weights
    both = Network(
        np.hstack([network.hidden_weights for network in networks]),
        np.hstack([network.hidden_biases for network in networks]),
        np.vstack([network.output_weights for network in networks]) * of_networks / 2,
        sum(network.output_biases for network in networks) * of_networks / 2 + of_prior * cells.log_prior,
    )
    return SecondStage(both, np.array(of_map)), corrected


def _targets(logs: Array, allowed: Array, cells: Cells) -> Array:
    """The true cell, with label smoothing over its near neighbours. A region's cells share as in the map."""
    exact = np.exp(logs) * allowed
    exact /= exact.sum(axis=1, keepdims=True)
    return np.asarray(exact @ cells.with_neighbours(_NEIGHBOUR_SHARE))


def _trained(inputs: Array, logs: Array, targets: Array, units: int, random: np.random.Generator) -> Network:
    """By AdamW on the cross-entropy, with dropout and a learning rate that falls in a line."""
    mean, width, cell_count = inputs.mean(axis=0), inputs.shape[1], logs.shape[1]
    start = (
        random.normal(0, width**-0.5, (width, units)),
        np.zeros(units),
        np.zeros((units, cell_count)),
        np.zeros(cell_count),
    )
    network = Network(*(part.astype(np.float32) for part in start))
    slopes, squares = ([np.zeros_like(part) for part in network.parts] for _ in range(2))
    steps = int(min(_STEPS, _MOST_EPOCHS * len(inputs) / _BATCH))
    for step in range(1, steps + 1):
        rows = random.integers(len(inputs), size=_BATCH)
        kept = (random.random((_BATCH, units), np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
        gradients = _gradients(network, inputs[rows] - mean, logs[rows], targets[rows], kept)
        rate = np.float32(_RATE * (1 - (step - 1) / steps))
        unbiased = np.float32(np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
        for part, gradient, slope, square in zip(network.parts, gradients, slopes, squares, strict=True):
            slope += 0.1 * (gradient - slope)
            square += 0.01 * (gradient * gradient - square)
            part -= rate * (unbiased * slope / (np.sqrt(square) + 1e-6) + _DECAY * part)
    network.hidden_biases -= mean @ network.hidden_weights
    return network


def _gradients(network: Network, inputs: Array, logs: Array, targets: Array, kept: Array) -> list[Array]:
    """Backpropagation, in the order of `network.parts`. `kept` is dropout's factor for each unit."""
    before = inputs @ network.hidden_weights + network.hidden_biases
    passed = (before > 0) * kept
    hidden = before * passed
    errors = (softmax(logs + hidden @ network.output_weights + network.output_biases) - targets) / len(inputs)
    hidden_errors = errors @ network.output_weights.T * passed
    return [inputs.T @ hidden_errors, hidden_errors.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)]
