import copy
from dataclasses import replace
from itertools import islice, permutations

import numpy as np
import pandas as pd
import pytest
from helpers.survey_land import BORDER, EASTERN, WESTERN, make_posts, train
from scipy import sparse

import isogloss
from isogloss.dialects.sites import Sites
from isogloss.dialects.statistics import PermutationTest, getis_ord, morans_i, nearest_neighbours
from isogloss.dialects.words import RegionalWords
from isogloss.geo.area import Area
from isogloss.models.atlas.usage import Usage
from isogloss.posts.groups import Groups
from isogloss.text.keyness import deviance


@pytest.mark.filterwarnings("ignore")
def test_morans_i_and_gi_star_agree_with_pysal():
    import esda
    from libpysal.weights import KNN

    random = np.random.default_rng(0)
    points = random.random((70, 2))
    values = random.random((4, 70)) + points[:, 0] * np.arange(4)[:, None]
    neighbours = nearest_neighbours(np.linalg.norm(points[:, None] - points, axis=2), 6)
    heat = getis_ord(values, neighbours + sparse.eye_array(70))
    for row, moran, scores in zip(values, morans_i(values, neighbours), heat, strict=True):
        assert moran == pytest.approx(esda.Moran(row, KNN(points, k=6), permutations=0).I)
        theirs = esda.G_Local(row, KNN(points, k=6), transform="B", permutations=0, star=True)
        assert scores == pytest.approx(theirs.Zs)


@pytest.mark.parametrize("users", [4, 37, 600])
def test_p_values_hold_when_authors_really_are_shuffled(users):
    random = np.random.default_rng(1)
    authors = random.integers(3, 60, 30)
    homes, around = np.repeat(np.arange(30), authors), sparse.eye_array(30) + sparse.eye_array(30, k=1)
    drawn = np.array([np.bincount(random.permutation(homes)[:users], minlength=30) for _ in range(3000)])
    sums = deviance(drawn @ around.T, around @ authors * users / len(homes), around @ authors).sum(axis=1)
    chances = np.exp(PermutationTest(authors, around, 3, 0).log_p_values(sums, np.full(3000, users)))
    assert 0.02 < (chances <= 0.06).mean() < 0.085 and (chances <= 0.002).mean() < 0.005


def test_just_the_planted_words_are_regional(model):
    found = isogloss.regional_words(model)
    table = found.table.set_index("word")
    assert list(found.table)[:5] == ["word", "region", "count", "morans_i", "q"]
    assert set(table.index[table["q"] <= 0.01]) == {*WESTERN, *EASTERN, "ik", "ick", "ich"}
    assert (table.loc[WESTERN, "region"] == "West").all() and (table.loc[WESTERN, "morans_i"] > 0.5).all()
    assert (table.loc[EASTERN].geometry.x > BORDER).all()
    assert set(found.telling(4).query("region == 'West'")["word"]) <= {*WESTERN, "ik", "ick"}
    spots = found.hot_spots("wibble")
    assert spots["gi_star"].max() == pytest.approx(table.loc["wibble", "gi_star"], abs=1e-3)
    assert spots.loc[spots["gi_star"].idxmax(), "longitude"] < BORDER


def test_three_prolific_neighbours_make_no_regional_word(model):
    """Their word is rare, and the thousands of words that only they know do not thin out the others."""
    posts, random = make_posts(), np.random.default_rng(0)
    homes = random.choice(len(model.cells), 900, p=model.cells.prior)
    authors = posts["author"].factorize()[0]
    texts = [f"hobby own{own}x {own}own" for own in map("".join, islice(permutations("abcdefghij", 4), 3000))]
    authors, homes = np.append(authors, 900 + np.arange(3000) % 3), np.append(homes, homes[:3])
    shuffled = copy.copy(model)
    texts = [*posts["text"], *texts]
    groups = replace(Groups.of(pd.DataFrame({"text": texts})), authors=authors)
    shuffled.usage = Usage.count(
        texts, groups, homes[authors], len(model.cells), model.reading, model.cells.points
    )
    table = isogloss.regional_words(shuffled).table.set_index("word")
    assert table.loc["hobby", ["count", "posts"]].tolist() == [3, 3000]
    assert table["q"].min() > 0.05


def test_a_few_cities_are_not_pooled_with_their_unlike_neighbours(italy):
    posts = make_posts(200)
    city = 2 * (posts["author"].factorize()[0] % 2) + (posts["longitude"] < BORDER)
    posts[["latitude", "longitude"]] = np.array(
        [[45.46, 9.19], [45.07, 7.69], [41.89, 12.48], [40.85, 14.27]]
    )[city]
    cities = train(posts, italy)
    assert isogloss.regional_words(cities).table.set_index("word").loc["ich", "q"] < 0.001
    assert isogloss.dialect_areas(cities).k == 2


def test_place_names_are_marked_by_their_use(italy):
    posts = make_posts(400)
    near_milan = (posts["longitude"] - 9.19).abs().lt(0.2) & (posts["latitude"] - 45.46).abs().lt(0.15)
    posts["text"] += np.where(near_milan, " milanesi", " lodi")  # Lodi is a town, and "you praise"
    posts.loc[::9, "text"] += " napoli"
    table = isogloss.regional_words(train(posts, italy)).table
    assert set(table["word"][table["place_name"]]) == {"milanesi", "napoli"}


def test_labels_with_no_map_still_have_words(mapless):
    found = isogloss.regional_words(mapless)
    table = found.table.set_index("word")
    assert (table.loc[WESTERN, "region"] == "Upland").all() and (table.loc[WESTERN, "q"] < 0.001).all()
    assert table["morans_i"].isna().all() and "latitude" not in table
    with pytest.raises(isogloss.InputError, match="no map"):
        found.plot()


def test_a_telling_word_has_several_authors_in_its_region():
    """One post from a tiny region would else give that region every rare word in it."""
    posts = make_posts(300).assign(region=lambda posts: np.where(posts["longitude"] < BORDER, "West", "East"))
    western = posts.drop_duplicates("author").query("region == 'West'")
    posts.loc[posts["author"].isin(western["author"][:3]), "region"] = "Hamlet"
    posts.loc[western.index[[0, 1, 4, 5, 6]], "text"] += " zorblat"
    words = RegionalWords(Sites.of_regions(posts, Area.of_labels(posts["region"])))
    row = words.rows.set_index("word").loc["zorblat"]
    assert (row["region"], row["region_count"]) == ("Hamlet", 2) and row["q"] < 0.05
    assert {"wibble", "eekle"} <= set(words.telling()["word"]) and "zorblat" not in set(
        words.telling()["word"]
    )
