import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from isogloss.errors import InputError
from isogloss.geo.distance import COORDINATES
from isogloss.models.kinds.centroid_kind import Centroid
from isogloss.models.kinds.knn_kind import Neighbours
from isogloss.models.kinds.logreg_kind import WordRegression
from isogloss.models.kinds.most_frequent_kind import MostFrequent
from isogloss.text.reader import Reader, Reading

AS_PUBLISHED = Reader(Reading(handles=True))
POSTS = pd.DataFrame(
    {
        "text": ["uno", "due", "tre", "quattro"],
        "region": ["Lazio", "Veneto", "Veneto", None],
        "latitude": [42.0, 45.5, np.nan, np.nan],
        "longitude": [12.5, 11.5, np.nan, np.nan],
    }
)


def test_the_most_frequent_region(italy):
    answer = MostFrequent.fit(POSTS, italy).predict(["ciao"]).iloc[0]
    assert (answer["region"], answer["confidence"]) == ("Veneto", pytest.approx(2 / 3))
    assert italy.regions[italy.locate(answer[COORDINATES].to_numpy(float)[None])[0][0]] == "Veneto"


def test_the_centroid_is_the_mean_of_the_known_points(italy):
    assert Centroid.fit(POSTS, italy).predict(["x"]).iloc[:, :3].to_numpy().tolist() == [
        ["Toscana", 43.75, 12.0]
    ]


def test_with_handles_knn_is_the_organisers_pipeline_and_the_first_post_wins_a_tie(sample, italy):
    train, texts = sample["train"][:400], sample["test"]["text"]
    found = Neighbours.fit(train, italy, AS_PUBLISHED).predict(texts)[COORDINATES].to_numpy()
    words, points = CountVectorizer(dtype=float).fit(train["text"]), train[COORDINATES].to_numpy()
    known, new = words.transform(train["text"]), words.transform(texts)
    distances = euclidean_distances(new, known, squared=True)
    np.testing.assert_allclose(found, points[distances.argsort(kind="stable")[:, :5]].mean(axis=1))
    untied = np.diff(np.sort(distances)[:, 4:6])[:, 0] > 0
    assert untied.any()
    np.testing.assert_allclose(found[untied], KNeighborsRegressor().fit(known, points).predict(new)[untied])


@pytest.mark.parametrize("regions", [["Veneto", "Lazio"], ["Sicilia", "Campania", "Lombardia"]])
def test_with_handles_logreg_is_the_organisers_pipeline(sample, italy, regions):
    train, texts = sample["dev"][sample["dev"]["region"].isin(regions)], sample["test"]["text"]
    pipeline = make_pipeline(CountVectorizer(), LogisticRegression()).fit(train["text"], train["region"])
    table = WordRegression.fit(train, italy, reader=AS_PUBLISHED).predict(texts)
    np.testing.assert_allclose(table["p_" + pipeline.classes_], pipeline.predict_proba(texts), atol=1e-4)
    assert set(table["region"]) == set(regions)


def test_a_vocabulary_places_words_that_no_training_post_has(italy):
    words = {"Lazio": ["daje", "annamo", "mortacci"], "Veneto": ["schei", "toso", "mona"]}
    vocabulary = pd.DataFrame({"region": list(words), "word": list(words.values())}).explode("word")
    posts = vocabulary.groupby("region").head(2).rename(columns={"word": "text"}).assign(longitude=np.nan)
    model = WordRegression.fit(posts, italy, vocabulary)
    assert model.predict(["Mortacci!", "mona"])["region"].tolist() == ["Lazio", "Veneto"]
    assert ["Veneto", "<words of Veneto>"] in model.strongest_features(1)[
        ["region", "feature"]
    ].to_numpy().tolist()


def test_every_region_has_strongest_features_even_if_there_are_only_two(italy):
    posts = POSTS[:2].assign(text=["daje ciao", "schei ciao"])
    strongest = WordRegression.fit(posts, italy, reader=AS_PUBLISHED).strongest_features(1)
    assert strongest["feature"].tolist() == ["daje", "schei"] and (strongest["weight"] > 0).all()


@pytest.mark.parametrize("kind", [MostFrequent, Centroid, Neighbours, WordRegression])
def test_posts_that_cannot_be_learned_from_are_refused(italy, kind):
    with pytest.raises(InputError, match="None of the training posts has a region"):
        kind.fit(POSTS[3:], italy)


@pytest.mark.parametrize("kind", [Neighbours, WordRegression])
def test_posts_with_no_words_are_refused(italy, kind):
    with pytest.raises(InputError, match="no words"):
        kind.fit(POSTS.assign(text="!"), italy)
