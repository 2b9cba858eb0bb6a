"""Whatever the corpus, a method gives sound answers or says why it cannot."""

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from isogloss.config.experiment import AtlasRecipe
from isogloss.errors import InputError
from isogloss.geo.boundaries import build_area
from isogloss.geo.distance import COORDINATES, haversine
from isogloss.models.atlas.train import train_atlas
from isogloss.models.folder import load, save
from isogloss.models.kinds.centroid_kind import Centroid
from isogloss.models.kinds.knn_kind import Neighbours
from isogloss.models.kinds.logreg_kind import WordRegression
from isogloss.models.kinds.most_frequent_kind import MostFrequent
from isogloss.models.kinds.stack_kind import Stack
from isogloss.models.locating import locate_rows

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:The number of unique classes"),
    pytest.mark.usefixtures("few_languages"),
]

SMALL = AtlasRecipe(cells=30, shipped=False)
TEXTS = ["daje regà, annamo", "xe tuto un casin", "", "a" * 500]


def without_points(posts, rows=slice(None)):
    posts = posts.copy()
    posts.loc[posts.index[rows], COORDINATES] = np.nan
    return posts


CORPORA = {
    "5 posts": lambda posts: posts[:5],
    "20 posts": lambda posts: posts[:20],
    "200 posts": lambda posts: posts[:200],
    "only regions": lambda posts: without_points(posts[:60]),
    "one post with a point": lambda posts: without_points(posts[:60], slice(1, None)),
    "mixed labels": lambda posts: without_points(posts[:90], slice(60)).assign(region=posts["region"][30:90]),
    "one region": lambda posts: posts[posts["region"] == "Sicilia"][:40],
    "one point": lambda posts: posts[:40].assign(region="Lazio", latitude=41.9, longitude=12.5),
    "mostly empty texts": lambda posts: posts[:60].assign(text=[*posts["text"][:6], *[""] * 54]),
    "duplicates": lambda posts: pd.concat([posts[:8]] * 10),
    "a word each": lambda posts: posts[:6].assign(text=["aa", "bb", "cc", "dd", "ee", "ff"]),
}


def assert_sound(model):
    table = model.predict(TEXTS)
    assert np.isfinite(table.select_dtypes("number").drop(columns="dialect_score")).all(axis=None)
    assert set(table["region"]) <= set(model.area.regions)
    if "radius_km" in table:
        assert model.area.mask.covers(table[COORDINATES].to_numpy()).all() and (table["radius_km"] > 0).all()
        np.testing.assert_allclose(table.filter(regex="^p_").sum(axis=1), 1, atol=1e-5)
        assert (shapely.area(shapely.from_geojson(model.likely_areas(TEXTS))) > 0).all()
    return table


def baselines(posts, area):
    return [kind.fit(posts, area) for kind in (MostFrequent, Centroid, Neighbours, WordRegression)]


@pytest.mark.parametrize("corpus", CORPORA)
def test_every_method_learns(sample, italy, corpus):
    posts = CORPORA[corpus](sample["train"])
    atlas, others = train_atlas(posts, None, italy, SMALL, "median_km"), baselines(posts, italy)
    for model in (atlas, *others, Stack.fit([atlas, *others], posts, posts[-3:], "mean_km", 0)):
        table = assert_sound(model)
        if posts["region"].nunique() == 1:
            assert table["region"][0] == posts["region"].iloc[0]


def test_five_posts_work_with_the_shipped_knowledge_too(sample, italy):
    assert_sound(train_atlas(sample["dev"][:5], None, italy, AtlasRecipe(), "mean_km"))


def test_200_posts_give_no_false_certainty(sample, italy):
    posts = sample["train"].sample(frac=1, random_state=0)
    unseen = posts[2000:].reset_index()
    table = train_atlas(posts[:200], None, italy, SMALL, "mean_km").predict(unseen["text"])
    assert table["confidence"].mean() < (table["region"] == unseen["region"]).mean() + 0.1
    assert np.mean(haversine(table[COORDINATES], unseen[COORDINATES]) <= table["radius_km"]) > 0.7


@pytest.mark.parametrize("dev", [slice(20), slice(20, 21)], ids=["all in train", "one post"])
def test_odd_dev_posts(sample, italy, dev):
    assert_sound(train_atlas(sample["train"][:20], sample["train"][dev], italy, SMALL, "mean_km"))


@pytest.mark.parametrize("texts", [["a", "b", "c", "d", "d"], ["ciao"] * 5])
def test_too_few_texts_are_refused(sample, italy, texts):
    with pytest.raises(InputError, match="at least 5 different"):
        train_atlas(sample["train"][:5].assign(text=texts), None, italy, SMALL, "mean_km")


@pytest.mark.parametrize("located", [True, False])
def test_an_area_with_one_region_and_no_towns(sample, tmp_path, located):
    shape = shapely.box(-140.3, -40.3, -140, -40)
    geopandas.GeoDataFrame(geometry=[shape], crs=4326).to_file(tmp_path / "atoll.gpkg")
    area, posts = build_area(tmp_path / "atoll.gpkg"), sample["train"][:30].assign(region="atoll")
    posts[COORDINATES] = np.random.default_rng(0).uniform((-40.3, -140.3), (-40, -140), (30, 2))
    posts = posts if located else without_points(posts)
    save(train_atlas(posts, None, area, AtlasRecipe(), "median_km"), tmp_path / "model")
    for model in (load(tmp_path / "model"), *baselines(posts, area)):
        assert_sound(model)
        rows = next(locate_rows(model, [pd.DataFrame({"id": ["1"], "text": ["ciao"]})]))
        assert rows[["region", "town"]].to_numpy().tolist() == [["atoll", ""]]
        assert shape.contains(shapely.Point(rows["longitude"][0], rows["latitude"][0]))
