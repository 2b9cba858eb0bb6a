"""Predictions beside the rows that they are for."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from isogloss.arrays import one_ahead
from isogloss.config import Metric
from isogloss.errors import InputError
from isogloss.geo.distance import COORDINATES
from isogloss.models.atlas.model import MapModel
from isogloss.models.base import PROBABILITY_PREFIX, Model, check_metric, checked_texts
from isogloss.tables.gis import Encoding

_MOST_PROBABILITIES = 10_000_000  # rows × regions, in one chunk


def predict_with_towns(
    model: Model, texts: Iterable[str], metric: Metric | None = None, balanced: bool | None = None
) -> pd.DataFrame:
    """The predictions, with the nearest `town` after each point. It is null if the model has no map."""
    return _with_towns(model, model.predict(texts, metric, balanced))


def _with_towns(model: Model, found: pd.DataFrame) -> pd.DataFrame:
    points = np.column_stack([found[name].to_numpy() for name in COORDINATES])
    towns = model.area.nearest_towns(points) if model.area.has_map else np.full(len(found), None)
    found.insert(3, "town", pd.array(towns, dtype="str"))
    return found


def locate_rows(
    model: Model,
    chunks: Iterable[pd.DataFrame],
    metric: Metric | None = None,
    *,
    balanced: bool | None = None,
    areas: Encoding | None = None,
    probabilities: bool = True,
) -> Iterator[pd.DataFrame]:
    """Each chunk's `id` and `text`, the prediction and its nearest `town`, then the chunk's other columns.

    An input column with the name of one of ours gets the prefix `input_`.
    """
    if areas and not isinstance(model, MapModel):
        raise InputError(
            f"Only `atlas` and `stack` give areas, and this model is of the kind `{model.kind}`."
        )
    if metric is not None:
        check_metric(metric)
    unwanted = [] if probabilities else [PROBABILITY_PREFIX + region for region in model.area.regions]

    def locate(chunk: pd.DataFrame) -> pd.DataFrame:
        if isinstance(model, MapModel):
            texts = checked_texts(chunk["text"]) or [""]  # a stand-in gives an empty table its columns
            found = model.tabulate(texts, metric, balanced, probabilities=probabilities, areas=areas)
        else:
            found = model.predict(chunk["text"], metric, balanced).drop(columns=unwanted, errors="ignore")
        return _beside(chunk, _with_towns(model, found[: len(chunk)]))

    if probabilities or not isinstance(model, MapModel):
        chunks = _at_most(max(_MOST_PROBABILITIES // len(model.area.regions), 1), chunks)
    # Other kinds gain little, and Ctrl-C would have to wait for a slow chunk.
    yield from one_ahead(locate, chunks) if model.kind == "atlas" else map(locate, chunks)


def _beside(chunk: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    others = chunk.drop(columns=["id", "text"])
    ours = {name.lower() for name in found}
    for name in [name for name in others if name.lower() in ours]:
        free = f"input_{name}"
        while free in others:
            free = f"input_{free}"
        others = others.rename(columns={name: free})
    return pd.concat([chunk[["id", "text"]], found, others], axis=1)


def _at_most(rows: int, chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for chunk in chunks:
        for start in range(0, max(len(chunk), 1), rows):
            yield chunk[start : start + rows].reset_index(drop=True)
