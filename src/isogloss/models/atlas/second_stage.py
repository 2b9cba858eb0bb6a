"""Stacking: a small network, learned on out-of-fold maps, that corrects a map.

Naive Bayes errs in ways that show in the map itself, such as giving a town what belongs to the next city.
"""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from isogloss.arrays import Array
from isogloss.compiling import compiled
from isogloss.elementary import log
from isogloss.models.maps.mixing import softmax_in_place
from isogloss.products import product

_FILE = "second_stage.npz"
_MOST_LOG_RATIO = 5


@compiled
def network_inputs(logits: Array, log_prior: Array) -> tuple[Array, Array]:
    """The log probabilities; and the clipped log ratios to the prior, beside the probabilities' roots."""
    cells, most = len(log_prior), np.float32(_MOST_LOG_RATIO)
    logs, inputs = logits.astype(np.float32), np.empty((len(logits), 2, cells), np.float32)
    for text in range(len(logs)):
        row = logs[text]
        softmax_in_place(row)
        for cell in range(cells):
            inputs[text, 1, cell], row[cell] = np.sqrt(row[cell]), log(row[cell])
        for cell in range(cells):
            inputs[text, 0, cell] = min(max(row[cell] - log_prior[cell], -most), most) / most
    return logs, inputs.reshape(len(logs), 2 * cells)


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
