"""Lining predictions up with gold, refusing any that do not match one to one."""

import pandas as pd

from isogloss.errors import InputError


def paired(gold: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """`predictions` in the order of `gold`: by id if both have ids, and otherwise by position."""
    if len(gold) != len(predictions):
        raise InputError(f"There are {len(predictions):,} predictions for {len(gold):,} gold posts.")
    if "id" in gold and "id" in predictions:
        ids = pd.Index(predictions["id"])
        if ids.has_duplicates:
            raise InputError(f"The id '{ids[ids.duplicated()][0]}' has more than one prediction.")
        rows = ids.get_indexer(gold["id"])
        if (rows < 0).any():
            raise InputError(f"The gold post '{gold['id'].iloc[rows.argmin()]}' has no prediction.")
        predictions = predictions.iloc[rows]
    return predictions.set_axis(gold.index)
