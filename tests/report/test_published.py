from dataclasses import replace

import pytest
from helpers.finished import finished, moved
from helpers.land import make_posts

from isogloss.posts.read import read_posts
from isogloss.report import layouts
from isogloss.report.tables import beside_published, published_for


@pytest.mark.parametrize(
    ("file", "name", "score", "best"),
    [
        ("smg-ch/test_gold.txt", "SMG 2021 CH test", "median_km", 17.55),
        ("smg-ch/dev.txt", "SMG 2021 CH dev", "median_km", 18.32),
        ("smg-bcms/test_gold.txt", "SMG 2021 BCMS test", "median_km", 15.49),
        ("geolingit/dev_b.tsv", "GeoLingIt dev", "mean_km", 98.41),
    ],
)
def test_official_sets_are_known_by_their_texts(real_data, file, name, score, best):
    posts = read_posts([real_data / file]).sample(frac=1, random_state=0)
    rows = published_for(posts, "my-own-boundary", "test")
    assert set(rows["data_set"]) == {name} and rows[score].min() == best
    assert published_for(posts.iloc[1:], "my-own-boundary", "test").empty


@pytest.mark.parametrize(
    ("count", "area", "split"),
    [(2438, "switzerland", "test"), (552, "italy", "dev"), (818, "italy", "dev"), (818, "bcms", "test")],
)
def test_other_posts_get_no_published_figures(count, area, split):
    assert published_for(make_posts(count, 0), area, split).empty


def test_ours_follows_the_system_that_it_rebuilds(tmp_path, land):
    held_out = {"dev": make_posts(9, 1), "test": make_posts(818, 2)}
    table = beside_published(
        finished(tmp_path, replace(land, name="italy"), {"centroid": moved(1)}, held_out)
    )
    [(heading, rows)] = layouts.published(table).groups.items()
    assert heading == "GeoLingIt test · recognised by its area and size"
    assert [[cell.text for cell in row] for row in rows[-2:]] == [
        ["Centroid", "", "281.04", "13,669", "GeoLingIt's organisers"],
        ["centroid", "1.0000", "111.20", "90", "this experiment"],
    ]
