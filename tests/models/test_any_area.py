"""The baselines and the papers' methods where an area has no map, or crosses the 180th meridian."""

import numpy as np
import pytest
from helpers.every_kind import Trained
from helpers.land import REGIONS, across_the_meridian, make_posts, without_points

from isogloss.errors import InputError
from isogloss.evaluation.scores import evaluate
from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES
from isogloss.models.folder import load, save
from isogloss.models.targets import macro_f1

pytestmark = pytest.mark.xdist_group("any_area")


@pytest.fixture(scope="module")
def unmapped(tmp_path_factory):
    posts, dev = without_points(make_posts(240, 0)), without_points(make_posts(60, 1))
    dev.loc[:2, "region"] = "Elsewhere"
    return Trained(posts, dev, Area.of_labels(REGIONS), tmp_path_factory.mktemp("unmapped"))


@pytest.fixture(scope="module")
def pacific(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pacific")
    area, posts = across_the_meridian(folder, make_posts(300, 0))
    return Trained(posts[:240], posts[240:], area, folder)


@pytest.mark.parametrize("name", ["most_frequent", "logreg", "region", "entropy_ensemble"])
def test_methods_for_regions_need_no_map(unmapped, name, tmp_path):
    save(unmapped[name], tmp_path / "model")
    model = load(tmp_path / "model")
    table = model.predict(unmapped.dev["text"])
    assert table[COORDINATES].isna().all(axis=None) and set(table["region"]) <= set(REGIONS)
    np.testing.assert_allclose(table.filter(regex="^p_").sum(axis=1), 1, atol=1e-5)
    assert model.card.dev_scores == {"n": 60, "macro_f1": round(evaluate(unmapped.dev, table)["macro_f1"], 4)}
    if name == "logreg":
        assert table["region"][3:].equals(unmapped.dev["region"][3:])


@pytest.mark.parametrize("name", ["centroid", "knn", "rectified", "multitask", "point", "places"])
def test_methods_for_points_say_that_they_need_them(unmapped, name):
    with pytest.raises(InputError, match="needs points, and the posts have labels but no coordinates"):
        unmapped[name]


@pytest.mark.parametrize("name", ["centroid", "knn", "logreg", "rectified", "multitask", "point", "places"])
def test_points_stay_in_a_land_that_crosses_the_meridian(pacific, name):
    longitudes = pacific[name].predict(pacific.dev["text"])["longitude"]
    assert longitudes.abs().between(178, 180).all()
    assert pacific[name].card.dev_scores["mean_km"] < 100


def test_a_gold_label_that_the_area_lacks_counts_as_wrong():
    # Region 0 has precision 1/2 and recall 1, region 1 is right, and the unknown one is missed.
    assert macro_f1([0, -1, 1], [0, 0, 1]) == pytest.approx((2 / 3 + 1 + 0) / 3)
