import pickle
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import shapely
from helpers.oracles import paired_km
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score, get_scorer, log_loss
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score

import isogloss
from isogloss import Atlas, InputError
from isogloss.geo.distance import COORDINATES

pytestmark = pytest.mark.usefixtures("few_languages")

THREE = ["Campania", "Sicilia", "Veneto"]
SMALL = Atlas("italy", cells=24, shipped=False)


@pytest.fixture(scope="module")
def posts(sample):
    return sample["train"][sample["train"]["region"].isin(THREE)][:300]


@pytest.fixture(scope="module")
def unseen(sample):
    return sample["test"][sample["test"]["region"].isin(THREE)]


@pytest.fixture(scope="module")
def by_region(posts):
    return clone(SMALL).fit(posts["text"], posts["region"].str.upper())


def test_a_clone_has_the_settings_and_is_not_fitted(by_region):
    twin = clone(by_region)
    assert twin.get_params() == SMALL.get_params()
    with pytest.raises(NotFittedError):
        twin.predict(["ciao"])


def test_regions_are_answered_in_the_spelling_of_y(by_region, unseen):
    texts, gold = unseen["text"], unseen["region"].str.upper()
    predicted, probabilities = by_region.predict(texts), by_region.predict_proba(texts)
    assert by_region.classes_.tolist() == [region.upper() for region in THREE]
    assert by_region.score(texts, gold) == pytest.approx(f1_score(gold, predicted, average="macro"))
    assert by_region.score(texts, gold) > 0.75
    assert get_scorer("neg_log_loss")(by_region, texts, gold) == pytest.approx(-log_loss(gold, probabilities))
    assert by_region.predict([]).shape == (0,)


def test_a_saved_or_pickled_estimator_answers_the_same(by_region, unseen, tmp_path):
    by_region.save(tmp_path / "model")
    texts = unseen["text"].tolist()
    table = by_region.locate(texts)
    assert isogloss.load(tmp_path / "model").predict(texts).equals(table)
    assert pickle.loads(pickle.dumps(by_region)).locate(texts).equals(table)  # as n_jobs does


def test_a_seed_gives_one_model(posts, unseen):
    first = clone(SMALL).fit(posts["text"], posts["region"])
    again = clone(SMALL).fit(posts["text"].to_numpy(), posts["region"].astype("category"))
    assert again.locate(unseen["text"]).equals(first.locate(unseen["text"]))


def test_cross_val_predict_with_regions_and_with_points(posts):
    regions = cross_val_predict(SMALL, posts["text"].tolist(), posts["region"].tolist(), cv=2)
    points = cross_val_predict(SMALL, posts["text"], posts[COORDINATES].to_numpy(), cv=2)
    assert np.mean(regions == posts["region"]) > 0.75
    assert np.median(paired_km(points, posts[COORDINATES])) < 120


def test_probabilities_across_folds_are_the_same_as_with_names(sample):
    posts = sample["train"][:400]
    found = cross_val_predict(SMALL, posts["text"], posts["region"], cv=KFold(2), method="predict_proba")
    fitted = clone(SMALL).fit(posts["text"][200:], posts["region"][200:])
    columns = np.searchsorted(np.unique(posts["region"]), fitted.classes_)
    assert found.shape == (400, 20)
    np.testing.assert_allclose(found[:200, columns], fitted.predict_proba(posts["text"][:200]))


def test_probabilities_across_folds_when_y_lacks_some_regions(posts, caplog):
    found = cross_val_predict(SMALL, posts["text"], posts["region"], cv=2, method="predict_proba")
    assert np.mean(np.take(THREE, found.argmax(axis=1)) == posts["region"]) > 0.75
    assert "uses no geography" in caplog.text


def test_numbers_that_could_be_any_regions_give_no_places(posts, tmp_path):
    fitted = clone(SMALL).fit(posts["text"], np.searchsorted(THREE, posts["region"]) + 1)
    assert set(fitted.predict(posts["text"])) == {1, 2, 3}
    assert fitted.locate(["ciao"])[COORDINATES].isna().all(axis=None)
    fitted.save(tmp_path / "model")
    assert isogloss.load(tmp_path / "model").area.regions == ["1", "2", "3"]


def test_labels_alone_give_no_map_unless_they_name_regions_of_italy(posts, unseen):
    letters = dict(zip(THREE, ["nap", "scn", "vec"], strict=True))
    fitted = Atlas(shipped=False).fit(posts["text"], posts["region"].map(letters))
    assert fitted.locate(unseen["text"])[COORDINATES].isna().all(axis=None)
    gold = unseen["region"].map(letters | {"Veneto": "never seen"})
    predicted = fitted.predict(unseen["text"])
    expected = f1_score(gold, predicted, labels=gold.unique(), average="macro")
    assert fitted.score(unseen["text"], gold) == pytest.approx(expected)
    assert Atlas(cells=24, shipped=False).fit(posts["text"], posts["region"]).model_.area.name == "italy"


def test_points_give_the_area_and_strays_are_listed(posts, caplog):
    points = posts[COORDINATES].to_numpy(copy=True)
    points[7] = 0
    fitted = Atlas(cells=24, shipped=False).fit(posts["text"], points)
    assert "in Italy" in caplog.text and "Set aside 1 of 300 posts" in caplog.text
    assert fitted.strays_["text"].to_dict() == {7: posts["text"].iloc[7]}
    assert fitted.model_.card.training_posts == 299


def test_geopandas_objects_serve_as_the_area_and_as_y(posts, unseen):
    halves = [shapely.box(6, 36, 19, 43), shapely.box(6, 43, 19, 47)]
    area = geopandas.GeoDataFrame({"half": ["South", "North"]}, geometry=halves, crs=4326).to_crs(3857)
    atlas = Atlas(area.dissolve("half"), cells=8, shipped=False)
    points = geopandas.GeoSeries.from_xy(posts["longitude"], posts["latitude"], crs=4326)
    expected = clone(atlas).fit(posts["text"], posts[COORDINATES]).locate(unseen["text"])
    assert set(expected["region"]) == {"South", "North"} and expected.index.equals(unseen.index)
    assert clone(atlas).fit(posts["text"], list(points)).locate(unseen["text"]).equals(expected)
    projected = clone(atlas).fit(posts["text"], points.to_crs(3857)).locate(unseen["text"])
    assert np.median(paired_km(projected[COORDINATES], expected[COORDINATES])) < 10


def test_predict_gives_the_likeliest_class(by_region, sample):
    texts = sample["test"]["text"]
    likeliest = by_region.classes_[by_region.predict_proba(texts).argmax(axis=1)]
    assert by_region.predict(texts).tolist() == likeliest.tolist()


def test_the_reading_options_reach_the_model(posts):
    atlas = clone(SMALL).set_params(handles=True, place_names=False, standard_language="no")
    reader = atlas.fit(posts["text"], posts["region"]).model_.reader
    assert reader.standard == "nb"
    assert reader.reading.clean(["@ana a Napoli"])[0].split() == ["@ana", "a"]


def test_grid_search_with_regions(posts):
    search = GridSearchCV(SMALL, {"cells": [20, 30]}, cv=2, error_score="raise")
    assert search.fit(posts["text"], posts["region"]).best_score_ > 0.75
    assert search.predict(["xe tuto un casin, ciò"]).tolist() == ["Veneto"]


def test_grid_search_with_a_table_that_has_gaps(posts, unseen):
    labels = posts[["region", *COORDINATES]].copy()
    labels.loc[labels.index[::3], COORDINATES], labels.loc[labels.index[1::3], "region"] = np.nan, None
    search = GridSearchCV(SMALL, {"metric": ["median_km"]}, cv=KFold(2), error_score="raise").fit(
        posts["text"], labels
    )
    errors = paired_km(search.predict(unseen["text"]), unseen[COORDINATES])
    assert search.score(unseen["text"], unseen[COORDINATES]) == pytest.approx(-np.median(errors))
    assert -120 < search.best_score_ < 0


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({"metric": "median"}, ["Lazio"] * 2, "Did you mean 'median_km'"),
        ({"cells": 0}, ["Lazio"] * 2, "cells: Input should be greater"),
        ({"area": "itlay"}, ["Lazio"] * 2, "Did you mean 'italy'"),
        ({}, ["Lazio", "Lazzio"], "Did you mean 'Lazio'"),
        ({}, ["Lazio"], "2 texts and 1 labels"),
        ({}, [0, 20], "0 to 19"),
        ({}, [(12.5, 41.9)] * 2, "swapped"),
        ({}, [shapely.box(12, 41, 13, 42)] * 2, "holds a Polygon"),
        ({"random_state": -1}, ["Lazio"] * 2, "random_state must be"),
        ({"area": 5}, ["Lazio"] * 2, "area must be"),
        ({"area": None, "region_column": "name"}, ["Lazio"] * 2, "no area is given"),
        ({"standard_language": "ita"}, ["Lazio"] * 2, "'ita' is none of"),
        ({}, [(1, 2, 3)] * 2, "not the shape"),
        ({}, None, "not the shape"),
        ({}, [("Lazio", "Roma")] * 2, "latitude is 'Lazio'"),
        ({}, pd.DataFrame({"place": ["Lazio"] * 2}), "None of the training posts"),
    ],
)
def test_bad_settings_and_labels_are_named(settings, y, message):
    with pytest.raises(InputError, match=message):
        Atlas(**{"area": "italy"} | settings).fit(["uno", "due"], y)


def test_the_regions_of_words_are_spelled_as_freely_as_those_of_posts(posts):
    def fitted(region):
        words = pd.DataFrame({"region": [region, "Veneto"], "word": ["guaglione", "ostrega"], "count": 50})
        return clone(SMALL).fit(posts["text"], posts["region"], words).predict_proba(["guaglione"])

    np.testing.assert_array_equal(fitted("campania"), fitted("Campania"))
    with pytest.raises(InputError, match="'Campagna' is not a region"):
        fitted("Campagna")


def test_a_saved_atlas_aims_at_the_metric_that_was_set_last(posts, unseen, tmp_path):
    atlas = clone(SMALL).fit(posts["text"], posts[COORDINATES]).set_params(metric="median_km")
    atlas.save(tmp_path / "model")
    saved = isogloss.load(tmp_path / "model").predict(unseen["text"])
    np.testing.assert_array_equal(saved[COORDINATES], atlas.predict(unseen["text"]))
    with pytest.raises(InputError, match="needs points"):
        atlas.score(unseen["text"], unseen["region"])


def test_ragged_points_and_counts_that_are_text_are_named(posts):
    with pytest.raises(InputError, match="unknown point"):
        clone(SMALL).fit(["a", "b"], [(41.9, 12.5), None])
    words = pd.DataFrame({"region": ["Veneto"], "word": ["ostrega"], "count": ["5"]})
    with pytest.raises(InputError, match="each count"):
        clone(SMALL).fit(posts["text"], posts["region"], words)


# Labels with no map, which are quick to fit.
SPELLINGS = pd.read_csv(Path(__file__).parents[1] / "posts" / "cases" / "labels-nfd.tsv", sep="\t")
TEXTS, IS_BASEL = SPELLINGS["text"], SPELLINGS["region"] == "BS"
PLAIN = Atlas(shipped=False, standard_language=None)


def test_posts_sorted_by_label_are_cross_validated_in_stratified_folds():
    posts = SPELLINGS.assign(region=SPELLINGS["region"].str.normalize("NFC")).sort_values("region")
    assert is_classifier(PLAIN)
    assert cross_val_score(PLAIN, posts["text"], posts["region"], cv=3, error_score="raise").min() > 0.7


def test_a_label_in_two_unicode_forms_is_one_class():
    assert SPELLINGS["region"].nunique() == 4
    fitted = clone(PLAIN).fit(TEXTS, SPELLINGS["region"])
    assert pd.Series(fitted.classes_).str.normalize("NFC").tolist() == ["BE", "BS", "Zürich"]
    assert fitted.predict_proba(TEXTS).shape == (60, 3) and fitted.score(TEXTS, SPELLINGS["region"]) == 1


@pytest.mark.parametrize("random_state", [None, np.random.RandomState(0)])
def test_truth_values_are_classes_and_any_random_state_serves(random_state):
    fitted = clone(PLAIN).set_params(random_state=random_state).fit(TEXTS, IS_BASEL)
    assert fitted.classes_.dtype == bool and fitted.predict(TEXTS).tolist() == IS_BASEL.tolist()
    assert fitted.score(TEXTS, IS_BASEL) == get_scorer("roc_auc")(fitted, TEXTS, IS_BASEL) == 1


@pytest.mark.parametrize("column", [list, pd.Series, pa.array, lambda cells: pa.chunked_array([cells])])
def test_any_kind_of_column_serves_and_a_missing_text_is_empty(column):
    texts, labels = column([None, *TEXTS[1:]]), IS_BASEL.map({True: "BS", False: "ZH"}).tolist()
    fitted = clone(PLAIN).fit(texts, column(labels), authors=column(list(map(str, range(60)))))
    assert fitted.predict(texts)[1:].tolist() == labels[1:] and fitted.score(texts, column(labels)) > 0.9
    assert not fitted.locate(texts)["evidence"].iloc[0]
