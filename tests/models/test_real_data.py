import pytest

from isogloss.evaluation.scores import evaluate
from isogloss.geo.boundaries import build_area
from isogloss.models.kinds.centroid_kind import Centroid
from isogloss.models.kinds.most_frequent_kind import MostFrequent
from isogloss.posts.read import read_posts


@pytest.mark.parametrize(
    ("corpus", "name", "expected"),
    [("smg-ch", "switzerland", (2438, 51.13, 51.55)), ("smg-bcms", "bcms", (4189, 115.07, 160.64))],
)
def test_the_centroid(real_data, corpus, name, expected):
    area = build_area(name)
    train, test = (read_posts(real_data / corpus / file, area) for file in ("train.txt", "test_gold.txt"))
    scores = evaluate(test, Centroid.fit(train, area).predict(test["text"]))
    assert (scores["n"], scores["median_km"], scores["mean_km"]) == pytest.approx(expected, abs=0.005)


def test_the_most_frequent_region_on_geolingit(real_data, italy):
    train, dev = (
        read_posts(sorted(real_data.glob(f"geolingit/{split}*")), italy) for split in ("train", "dev")
    )
    scores = evaluate(dev, MostFrequent.fit(train, italy).predict(dev["text"]))
    assert (scores["n"], scores["macro_f1"]) == pytest.approx((552, 0.0265), abs=0.00005)
