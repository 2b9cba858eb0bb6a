"""Macro F1 and distance, as the organisers compute them, of predictions that pair one to one with gold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.errors import InputError
from isogloss.geo.distance import COORDINATES, haversine, summarise_km
from isogloss.geo.names import region_key, speller
from isogloss.models.targets import macro_f1

SCORES = ("macro_f1", "mean_km", "median_km")


@dataclass(frozen=True)
class Outcomes:
    """How each post fared. An unknown region has the index -1, and an unknown distance is NaN."""

    gold: Array
    predicted: Array
    errors_km: Array
    radii_km: Array

    @classmethod
    def of(cls, gold: pd.DataFrame, predictions: pd.DataFrame) -> "Outcomes":
        predictions = paired(gold, predictions)
        for column in ("region", "latitude"):
            missing = (predictions[column].isna() & gold[column].notna()).to_numpy()
            if missing.any() and predictions[column].notna().any():
                raise InputError(f"The prediction for gold post {missing.argmax() + 1} has no {column}.")
        regions = _region_numbers(gold["region"], predictions["region"])
        errors = haversine(gold[COORDINATES], predictions[COORDINATES])
        radii = predictions.reindex(columns=["radius_km"]).to_numpy(dtype=float)[:, 0]
        return cls(regions[: len(gold)], regions[len(gold) :], errors, radii)

    @property
    def count(self) -> int:
        """How many posts can be scored at all."""
        return int((((self.gold >= 0) & (self.predicted >= 0)) | ~np.isnan(self.errors_km)).sum())

    def score(self, name: str, rows: Array | slice = slice(None)) -> float:
        """One of `SCORES` over the posts in `rows`; NaN if none of them can be scored so."""
        if name == "macro_f1":
            gold, predicted = self.gold[rows], self.predicted[rows]
            known = (gold >= 0) & (predicted >= 0)
            return macro_f1(gold[known], predicted[known]) if known.any() else np.nan
        errors = self.errors_km[rows]
        errors = errors[~np.isnan(errors)]
        return float(summarise_km(errors, name)) if len(errors) else np.nan  # type: ignore[arg-type]

    def coverage(self) -> float:
        """The share of true places within `radius_km`."""
        known = ~np.isnan(self.errors_km + self.radii_km)
        return float(np.mean(self.errors_km[known] <= self.radii_km[known])) if known.any() else np.nan


def _region_numbers(gold: pd.Series, predicted: pd.Series) -> Array:
    """For gold and then the predictions, a number that all spellings of one region share."""
    true, guessed = (side.dropna().unique().tolist() for side in (gold, predicted))
    numbered = {all(map(str.isdigit, names)) for names in (true, guessed) if names}
    if len(numbered) > 1 and set(true).isdisjoint(guessed):
        raise InputError(
            "One file gives regions by number, and the other by name. Use names. "
            "A Parquet file's numbers can also be named by --area."
        )
    keys, as_true = {name: region_key(name) or name for name in true + guessed}, speller(true)
    used = {keys[name] for name in guessed}
    for name in guessed:
        # Predictions that hold both names, such as Bern and Bern/Jura, mean two regions.
        if (match := as_true(name)) and keys[match] not in used:
            keys[name] = keys[match]
    return pd.factorize(pd.concat([gold, predicted]).map(keys))[0]


def evaluate(gold: pd.DataFrame, predictions: pd.DataFrame) -> dict[str, float | None]:
    """`n` and the three scores; None for one that the files' columns do not allow."""
    outcomes = Outcomes.of(gold, predictions)
    scores = {name: outcomes.score(name) for name in SCORES}
    if not outcomes.count:
        raise InputError("Nothing to score: gold and predictions share neither regions nor coordinates.")
    return {"n": outcomes.count} | {
        name: None if np.isnan(score) else score for name, score in scores.items()
    }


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
