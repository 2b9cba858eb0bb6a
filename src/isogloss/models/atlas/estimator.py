"""The atlas as a scikit-learn estimator."""

import logging
import tempfile
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, cast

import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import shapely
from pydantic import ValidationError
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, check_random_state
from sklearn.utils.validation import check_is_fitted

from isogloss.arrays import Array
from isogloss.config import Metric
from isogloss.config.areas import check_region_column
from isogloss.config.experiment import AtlasRecipe
from isogloss.config.load import describe
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.boundaries import build_area
from isogloss.geo.distance import COORDINATES, haversine, summarise_km
from isogloss.models.atlas.model import AtlasModel
from isogloss.models.base import PROBABILITY_PREFIX, check_metric, checked_texts
from isogloss.models.declaration import TrainingInputs
from isogloss.models.folder import save
from isogloss.models.targets import macro_f1
from isogloss.models.trainer import train
from isogloss.posts.placing import Placed, place_posts, place_test_posts
from isogloss.posts.read import ORIGIN, check_labels, label_rows, post_authors, tell_of_placing
from isogloss.posts.reader_learning import learn_reader

logger = logging.getLogger(__name__)

_UNNAMED = (
    "The numbers in y do not say which of the area's regions they stand for, so the atlas uses no geography "
    "and no shipped posts. Fit it on the regions' names."
)


class Atlas(BaseEstimator):
    """Fit on texts and either region names or points. `predict` answers in kind.

    Points are (latitude, longitude) pairs or shapely's. A table with `region`, `latitude` and `longitude`
    works too, with gaps in either, and is answered with points. With no `area`, `y` gives one.

    Whole numbers stand for a given area's regions in alphabetical order, from 0. If the last region's number
    is not among them, they could be any regions, and are learned as classes with no map.

    To scikit-learn it is a classifier, unless it was fitted on points. A missing text is an empty one.
    """

    def __init__(
        self,
        area: Any = None,
        *,
        metric: Metric = "mean_km",
        balanced: bool = False,
        cells: int | None = None,
        shipped: bool = True,
        handles: bool = False,
        place_names: bool = True,
        standard_language: str | None = "auto",
        region_column: str | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.area, self.region_column = area, region_column
        self.metric, self.balanced = metric, balanced
        self.handles, self.place_names, self.standard_language = handles, place_names, standard_language
        self.cells, self.shipped, self.random_state = cells, shipped, random_state

    def fit(
        self,
        X: Iterable[str],
        y: Any,
        words: pd.DataFrame | None = None,
        authors: Any = None,
        unlabelled: Iterable[str] | pd.DataFrame | None = None,
    ) -> Self:
        """`words` has `region, word, count` from dialect text, as the workflow's lexicon/counts.parquet.

        `authors` says whose each text is. `unlabelled` holds more texts, or is a table of `text, author`.
        """
        check_metric(self.metric)
        try:
            recipe = AtlasRecipe(cells=self.cells, shipped=self.shipped)
        except ValidationError as error:
            raise InputError(describe(error)) from None
        y, seed = _without_arrow(y), seed_of(self.random_state)
        placed = self._place(texts_in(X), y, _without_arrow(authors))
        tell_of_placing(placed, "the atlas's `strays_`")
        posts, area = placed.posts.reset_index(drop=True), placed.area
        is_unnamed = self.area is not None and not area.has_map
        inputs = TrainingInputs(
            recipe=recipe,
            posts=posts,
            area=area,
            metric=self.metric,
            seed=seed,
            balanced=self.balanced,
            unlabelled=None if unlabelled is None else unlabelled_in(_without_arrow(unlabelled)),
            word_counts=None if words is None or is_unnamed else checked_words(words, area),
            reader=learn_reader(
                posts,
                area,
                handles=self.handles,
                place_names=self.place_names,
                standard=self.standard_language,
            ),
        )
        self.model_ = cast(AtlasModel, train(inputs))
        self.strays_ = placed.strays.drop(columns=ORIGIN)
        self.predicts_points_ = bool(posts["latitude"].notna().any())
        is_table = self.predicts_points_ or np.ndim(y) > 1
        labels = posts["region"] if is_table else pd.Series(np.asarray(y)[placed.posts.index])
        self._regions = regions_by_class(labels, posts["region"])
        self.classes_ = self._regions.index.to_numpy()
        return self

    def _place(self, texts: list[str], y: Any, authors: Any) -> Placed:
        check_region_column(self.area, self.region_column)
        area = None if self.area is None else area_of(self.area, self.region_column)
        # For `predict_proba`, `cross_val_predict` numbers the regions that y holds, and their names are lost.
        if area is not None and are_numbered(y, area) and np.max(y) < len(area.regions) - 1:
            logger.warning(_UNNAMED)
            area = None
        posts = labels_in(y, area, len(texts))
        posts = posts.assign(text=pd.array(texts, dtype="str"), author=authors_in(authors, len(texts)))
        return place_posts(posts, area)

    def locate(self, X: Iterable[str]) -> pd.DataFrame:
        """The whole table, as `isogloss.load(folder).predict` gives it. A Series keeps its index."""
        check_is_fitted(self)
        table = self.model_.predict(texts_in(X), self.metric, self.balanced)
        return table.set_axis(X.index) if isinstance(X, pd.Series) else table

    def predict(self, X: Iterable[str]) -> Array:
        """Points, or else each text's likeliest class. With `balanced`, rare classes are favoured."""
        table = self.locate(X)
        if self.predicts_points_:
            return table[COORDINATES].to_numpy()
        area = self.model_.area
        merits = table[[PROBABILITY_PREFIX + region for region in area.regions]].to_numpy()
        if self.balanced:
            merits = self.model_.decoder.merits(merits, table["evidence"].to_numpy())
        return self.classes_[merits[:, area.region_indices(self._regions)].argmax(axis=1)]

    def predict_proba(self, X: Iterable[str]) -> Array:
        """The probability of each of `classes_`."""
        shares = self.locate(X)[PROBABILITY_PREFIX + self._regions].to_numpy(dtype=float)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def score(self, X: Iterable[str], y: Any) -> float:
        """Higher is better: macro F1 for regions, and for points the metric's kilometres, negated."""
        predicted, area = self.predict(X), self.model_.area
        was_named = self.area is not None and area.has_map
        gold = place_test_posts(
            labels_in(_without_arrow(y), area, len(predicted)), area, area_was_named=was_named
        )
        if self.predicts_points_:
            errors = haversine(predicted, gold[COORDINATES])
            if np.isnan(errors).all():
                raise InputError("This atlas was fitted on points, so y needs points to score it.")
            return -float(summarise_km(errors[~np.isnan(errors)], self.metric))
        known = gold["region"].notna().to_numpy()
        numbers = pd.factorize(pd.concat([gold["region"][known], self._regions.reindex(predicted[known])]))[0]
        return macro_f1(*np.split(numbers, 2))

    def save(self, folder: str | Path) -> None:
        """Write a model folder, for `isogloss.load` and the command line."""
        check_is_fitted(self)
        model = copy(self.model_)
        check_metric(self.metric)  # it may have been set since the fit, which serves both metrics
        model.decoder = replace(model.decoder, metric=self.metric, balanced=self.balanced)
        model.card = replace(model.card, metric=self.metric)
        save(model, folder)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array, tags.target_tags.required = True, False, True
        # Cross-validation asks before the fit. It then stratifies labels, and leaves points alone.
        if not getattr(self, "predicts_points_", False):
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags


def seed_of(random_state: Any) -> int:
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31))
    if not isinstance(random_state, int | np.integer) or random_state < 0:
        raise InputError(
            f"random_state must be a whole number from 0, a RandomState or None, not {random_state!r:.40}."
        )
    return int(random_state)


def texts_in(X: Any) -> list[str]:
    """A missing text is empty, as an empty cell of a file is."""
    X = _without_arrow(X)
    if isinstance(X, Iterable) and not isinstance(X, str | bytes | Mapping | pd.DataFrame):
        X = pd.Series(X if isinstance(X, pd.Series) else list(X), dtype=object).fillna("")
    return checked_texts(X)


def regions_by_class(labels: "pd.Series", regions: "pd.Series") -> "pd.Series":
    """One class for each region, however y spells it: the commonest spelling. The classes are sorted."""
    pairs = pd.DataFrame({"label": labels, "region": regions}).dropna()
    counts = pairs.groupby(["label", "region"]).size().sort_values(ascending=False, kind="stable")
    commonest = counts.reset_index().drop_duplicates("region").drop_duplicates("label")
    return commonest.set_index("label")["region"].sort_index()


def area_of(area: Any, region_column: str | None) -> Area:
    """From a name, country codes, a boundary file, or a GeoDataFrame, which is read as its file would be."""
    if isinstance(area, str | Path):
        return build_area(area, region_column)
    if isinstance(area, list | tuple) and all(isinstance(code, str) for code in area):
        return build_area(",".join(area), region_column)
    if not isinstance(area, geopandas.GeoDataFrame | geopandas.GeoSeries):
        raise InputError(f"area must be a name, country codes, a file or a GeoDataFrame, not {area!r:.40}.")
    units = geopandas.GeoDataFrame(geometry=area) if isinstance(area, geopandas.GeoSeries) else area
    units = units.reset_index(drop=units.index.name in (None, *units))  # `dissolve` leaves names in the index
    units = units.astype({name: "str" for name, cells in units.items() if cells.dtype == object})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "area.parquet")
        units.to_parquet(path)
        try:
            return build_area(path, region_column)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "the area")) from None


def are_numbered(y: Any, area: Area | None) -> bool:
    """Whether `y` holds whole numbers that are not the names of the area's regions."""
    if area is None or not area.has_map or isinstance(y, pd.DataFrame):
        return False
    values = _array(y)
    whole = values.ndim == 1 and values.dtype.kind in "iu" and len(values) > 0
    return whole and not set(np.unique(values).astype(str)) <= set(area.regions)


def labels_in(y: Any, area: Area | None, count: int) -> pd.DataFrame:
    """`region, latitude, longitude` for `count` texts, ready for `place_posts`."""
    if area is not None and are_numbered(y, area):
        if np.min(y) < 0 or np.max(y) >= len(area.regions):
            raise InputError(f"y: the regions of {area.name} have the numbers 0 to {len(area.regions) - 1}.")
        y = np.take(area.regions, y)
    table = label_rows(_as_table(y), "y", area)
    if len(table) != count:
        raise InputError(f"There are {count:,} texts and {len(table):,} labels.")
    return table


def authors_in(authors: Any, count: int) -> "pd.Series":
    if authors is None:
        return pd.Series(index=range(count), dtype="str")
    if np.ndim(authors) != 1 or len(authors) != count:
        raise InputError(f"authors must be a list or a column, with one for each of the {count:,} texts.")
    return post_authors(pd.DataFrame({"author": pd.array(list(authors), dtype="str")}), "authors")


def unlabelled_in(unlabelled: Iterable[str] | pd.DataFrame) -> pd.DataFrame:
    """`text, author`, from texts or from a table of posts."""
    authors = None
    if isinstance(unlabelled, pd.DataFrame):
        if "text" not in unlabelled:
            raise InputError("unlabelled must be a list of texts, or a table with the column text.")
        unlabelled, authors = unlabelled["text"], unlabelled.get("author")
    texts = texts_in(unlabelled)
    return pd.DataFrame({"text": pd.array(texts, dtype="str"), "author": authors_in(authors, len(texts))})


def checked_words(words: pd.DataFrame, area: Area) -> pd.DataFrame:
    if not isinstance(words, pd.DataFrame) or not {"region", "word", "count"} <= set(words):
        raise InputError("words must be a table with the columns region, word and count.")
    if not pd.api.types.is_numeric_dtype(words["count"]) or not (words["count"] >= 0).all():
        raise InputError("words: each count must be a number, 0 or more.")
    return words.assign(region=check_labels(words[["region"]], "words", area)["region"].array)


def _without_arrow(values: Any) -> Any:
    return values.to_pandas() if isinstance(values, pa.Array | pa.ChunkedArray | pa.Table) else values


def _array(y: Any) -> np.ndarray:
    try:
        return np.asarray(y)
    except ValueError:
        raise InputError("y mixes pairs with other values. Write (nan, nan) for an unknown point.") from None


def _as_table(y: Any) -> pd.DataFrame:
    if isinstance(y, geopandas.GeoDataFrame):
        others = pd.DataFrame(y.drop(columns=y.geometry.name)).reset_index(drop=True)
        return others.assign(**_coordinates(y.geometry))
    if isinstance(y, pd.DataFrame) and all(isinstance(name, str) for name in y.columns):
        return y
    values = _array(y)
    if values.ndim == 1 and values.dtype == object and shapely.is_geometry(values).any():
        points = np.where(shapely.is_geometry(values), values, np.array(None))
        crs = getattr(getattr(y, "array", y), "crs", None)
        return _coordinates(geopandas.GeoSeries(points, crs=crs))
    if values.ndim == 1:
        return pd.DataFrame({"region": pd.array(values, dtype="str")})
    if values.ndim != 2 or values.shape[1] != 2:
        raise InputError(
            f"y must hold region names or (latitude, longitude) pairs, not the shape {values.shape}."
        )
    return pd.DataFrame(values, columns=COORDINATES)


def _coordinates(points: Any) -> pd.DataFrame:
    """Points with no CRS are in degrees, with x as the longitude."""
    if others := set(points.geom_type.dropna()) - {"Point"}:
        raise InputError(f"y holds a {min(others)}. Give a point for each text.")
    points = points if points.crs is None else points.to_crs(4326)
    return pd.DataFrame({"latitude": points.y.to_numpy(), "longitude": points.x.to_numpy()})
