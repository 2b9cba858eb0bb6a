"""Lining predictions up with gold, refusing any that do not match one to one."""

import numpy as np
import pandas as pd

from isogloss.errors import InputError
from isogloss.posts.labels import region_key


def paired(gold: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """`predictions` in the order of `gold`: by id if both have ids, and otherwise by position."""
    if len(gold) != len(predictions):
        raise InputError(f"There are {len(predictions):,} predictions for {len(gold):,} gold posts.")
    if "id" in gold and "id" in predictions:
        ids = pd.Index(predictions["id"])
        if (repeated := gold["id"][gold["id"].duplicated()]).size:
            raise InputError(f"More than one gold post has the id '{repeated.iloc[0]}'.")
        if ids.has_duplicates:
            raise InputError(f"The id '{ids[ids.duplicated()][0]}' has more than one prediction.")
        rows = ids.get_indexer(gold["id"])
        if (rows < 0).any():
            raise InputError(f"The gold post '{gold['id'].iloc[rows.argmin()]}' has no prediction.")
        predictions = predictions.iloc[rows]
    predictions = predictions.set_axis(gold.index)
    if "text" in gold and "text" in predictions:
        _check_texts(gold["text"], predictions["text"])
    return predictions


def _check_texts(gold: pd.Series, predicted: pd.Series) -> None:
    """Only letters and digits count, since other programs change quotes and spaces when they save a file."""
    for row in np.flatnonzero(gold != predicted):
        one, other = gold.iloc[row], predicted.iloc[row]
        if other and region_key(one) != region_key(other):
            raise InputError(
                f"Gold post {row + 1} is {one[:40]!r}, but its prediction is for {other[:40]!r}. "
                "Are the files for the same posts, with the same ids or in the same order?"
            )
