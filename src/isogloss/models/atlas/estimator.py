"""The atlas as a scikit-learn estimator."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from isogloss.config.recipes import AtlasRecipe
from isogloss.errors import InputError, suggestion
from isogloss.geo.boundary import build_area
from isogloss.geo.distance import COORDINATES, Array, Metric, haversine, summarise_km
from isogloss.models.atlas.training import train_atlas
from isogloss.models.base import PROBABILITY_PREFIX, checked_texts
from isogloss.models.folder import save
from isogloss.models.metrics import macro_f1
from isogloss.posts.read import check_labels


class Atlas(BaseEstimator):
    """Fit on texts and either region names or (latitude, longitude) pairs. `predict` answers in kind.

    A table with `region`, `latitude` and `longitude` works too, with gaps in either, and is answered with
    points. Whole numbers stand for the area's regions in alphabetical order.
    """

    def __init__(
        self,
        area: str | Path = "italy",
        *,
        metric: Metric = "mean_km",
        cells: int = AtlasRecipe().cells,
        shipped: bool = True,
        region_column: str | None = None,
        random_state: int = 0,
    ) -> None:
        self.area, self.region_column, self.metric = area, region_column, metric
        self.cells, self.shipped, self.random_state = cells, shipped, random_state

    def fit(self, X: Iterable[str], y: Any, words: pd.DataFrame | None = None) -> Self:
        """`words` has `region, word, count` from dialect text, as the workflow's lexicon/counts.parquet."""
        if self.metric not in get_args(Metric):
            raise InputError(f"Unknown metric '{self.metric}'. {suggestion(self.metric, get_args(Metric))}")
        area, texts = build_area(self.area, self.region_column), checked_texts(X)
        posts = check_labels(_as_table(y), "y", area)
        if len(posts) != len(texts):
            raise InputError(f"There are {len(texts):,} texts and {len(posts):,} labels.")
        recipe = AtlasRecipe(cells=self.cells, shipped=self.shipped)
        posts["text"] = pd.array(texts, dtype="str")
        self.model_ = train_atlas(posts, None, area, recipe, self.metric, words, self.random_state)
        self.predicts_points_ = bool(posts["latitude"].notna().any())
        labels = posts["region"] if self.predicts_points_ or np.ndim(y) > 1 else pd.Series(np.asarray(y))
        self._regions = pd.Series(posts["region"].array, labels).dropna().groupby(level=0).first()
        self.classes_ = self._regions.index.to_numpy()
        return self

    def locate(self, X: Iterable[str]) -> pd.DataFrame:
        """The whole predictions table, as `isogloss.load(folder).predict` gives it."""
        check_is_fitted(self)
        return self.model_.predict(X, self.metric)

    def predict(self, X: Iterable[str]) -> Array:
        table = self.locate(X)
        if self.predicts_points_:
            return table[COORDINATES].to_numpy()
        boosts = self.model_.decoder.boosts[self.model_.area.region_indices(self._regions)]
        shares = table[PROBABILITY_PREFIX + self._regions].to_numpy()
        return self.classes_[np.where(table[["evidence"]], shares * boosts, shares).argmax(axis=1)]

    def predict_proba(self, X: Iterable[str]) -> Array:
        """The probability of each of `classes_`."""
        shares = self.locate(X)[PROBABILITY_PREFIX + self._regions].to_numpy(dtype=float)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def score(self, X: Iterable[str], y: Any) -> float:
        """Higher is better: macro F1 for regions, and for points the metric's kilometres, negated."""
        predicted, gold = self.predict(X), check_labels(_as_table(y), "y", self.model_.area)
        if self.predicts_points_:
            errors = haversine(predicted, gold[COORDINATES])
            return -float(summarise_km(errors[~np.isnan(errors)], self.metric))
        known, indices = gold["region"].notna().to_numpy(), self.model_.area.region_indices
        return macro_f1(indices(gold["region"])[known], indices(self._regions.loc[predicted])[known])

    def save(self, folder: str | Path) -> None:
        """Write a model folder, for `isogloss.load` and the command line."""
        check_is_fitted(self)
        save(self.model_, folder)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array, tags.target_tags.required = True, False, True
        return tags


def _as_table(labels: Any) -> pd.DataFrame:
    if isinstance(labels, pd.DataFrame) and all(isinstance(name, str) for name in labels.columns):
        return labels
    values = np.asarray(labels)
    if values.ndim == 1:
        return pd.DataFrame({"region": values})
    if values.ndim != 2 or values.shape[1] != 2:
        raise InputError(
            f"y must hold region names or (latitude, longitude) pairs, not the shape {values.shape}."
        )
    return pd.DataFrame(values.astype(float), columns=COORDINATES)
