"""Predictions as the shared tasks' scorers read them. Both pair rows by position."""

from pathlib import Path
from typing import Literal

import pandas as pd

from isogloss.errors import InputError
from isogloss.geo.distance import COORDINATES
from isogloss.posts.cells import delimited_lines, header_line
from isogloss.posts.write import open_output


def write_geolingit(
    posts: pd.DataFrame, predictions: pd.DataFrame, subtask: Literal["a", "b"], path: str | Path
) -> None:
    """The test file with its label columns filled in."""
    if "id" in predictions:
        predictions = predictions.set_index("id").reindex(posts["id"])
    if len(predictions) != len(posts):
        raise InputError(f"Cannot write {path}: {len(posts):,} posts have {len(predictions):,} predictions.")
    labels = _complete(predictions, {"a": ["region"], "b": COORDINATES}[subtask], path)
    table = pd.concat([part.reset_index(drop=True) for part in (posts[["id", "text"]], labels)], axis=1)
    with open_output(path) as file:
        file.write(header_line(table, "\t"))
        file.write(delimited_lines(table, "\t", for_spreadsheets=False))


def write_smg(predictions: pd.DataFrame, path: str | Path) -> None:
    points = _complete(predictions, COORDINATES, path)
    with open_output(path) as file:
        file.write(delimited_lines(points, "\t"))


def _complete(predictions: pd.DataFrame, columns: list[str], path: str | Path) -> pd.DataFrame:
    labels = predictions.reindex(columns=columns)
    if missing := labels.isna().any(axis=1).sum():
        raise InputError(f"Cannot write {path}: {missing:,} posts have no predicted {' and '.join(columns)}.")
    return labels
