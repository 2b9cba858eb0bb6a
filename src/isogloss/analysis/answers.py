"""Predictions as records, for readers and for JSON."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.config import Metric
from isogloss.geo.distance import COORDINATES
from isogloss.models.base import PROBABILITY_PREFIX, Model
from isogloss.models.locating import predict_with_towns


@dataclass(frozen=True)
class Answer:
    """What a method does not know is None."""

    region: str
    latitude: float  # NaN if the model has no map, which JSON writes as null
    longitude: float
    town: str | None  # the nearest; empty if the map has none
    confidence: float | None = None
    radius_km: float | None = None  # holds the true place 80% of the time
    evidence: bool | None = None  # False where the text tells nothing, and the answer is the prior
    probabilities: dict[str, float] | None = None
    dialect_score: float | None = None  # from 0, the standard language, to 1

    def likeliest(self, count: int) -> list[tuple[str, float]]:
        return sorted((self.probabilities or {}).items(), key=lambda pair: -pair[1])[:count]


def answers(
    model: Model, texts: list[str], metric: Metric | None = None, balanced: bool | None = None
) -> list[Answer]:
    table = predict_with_towns(model, texts, metric, balanced)
    columns = {name: table[name].to_numpy() for name in table}
    columns |= {
        name: cells.astype(float).round(6) for name, cells in columns.items() if cells.dtype.kind == "f"
    }
    fields = {name: _or_none(columns[name]) for name in Answer.__dataclass_fields__ if name in columns}
    fields |= {name: columns[name].tolist() for name in COORDINATES}
    regions = model.area.regions
    if PROBABILITY_PREFIX + regions[0] in columns:
        rows = np.column_stack([columns[PROBABILITY_PREFIX + name] for name in regions]).tolist()
        fields["probabilities"] = [dict(zip(regions, row, strict=True)) for row in rows]
    return [Answer(**dict(zip(fields, row, strict=True))) for row in zip(*fields.values(), strict=True)]


def _or_none(cells: Array) -> list[Any]:
    return list(np.where(pd.isna(cells), np.array(None), cells))


def percent(probability: float) -> str:
    """Never 0% or 100%, which would promise too much."""
    shown = f"{probability:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(shown, shown)
