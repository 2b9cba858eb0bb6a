import numpy as np
import pandas as pd
import pytest

from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.towns import gazetteer
from isogloss.posts.placing import place_posts

ROME, MILAN, NAPLES, TOKYO = (41.89, 12.48), (45.46, 9.19), (40.85, 14.27), (35.7, 139.7)
HOME = [ROME, MILAN] * 18 + [NAPLES] * 2


def table(points, regions=None):
    posts = pd.DataFrame(points, columns=["latitude", "longitude"], dtype=float)
    return posts.assign(
        region=pd.Series(regions, posts.index, dtype="str"), file="p.csv", line=posts.index + 2
    )


@pytest.fixture(params=["given", "chosen"])
def area(request, italy):
    return italy if request.param == "given" else None


def test_up_to_one_post_in_twenty_is_set_aside(area):
    placed = place_posts(table([(0, 0), *HOME, TOKYO]), area)
    assert placed.posts["region"].tolist() == ["Lazio", "Lombardia"] * 18 + ["Campania"] * 2
    assert placed.strays[["line", "reason"]].to_numpy().tolist() == [
        [2, "at (0, 0)"],
        [41, "far outside the area"],
    ]
    assert placed.set_aside == "Set aside 2 of 40 posts: 1 at (0, 0), 1 far outside the area."
    assert bool(placed.chosen) == (area is None)


@pytest.mark.parametrize(("point", "cause"), [((0, 0), r"is at \(0, 0\)"), ((30, -40), "km outside")])
def test_more_is_refused_with_the_cause(area, point, cause):
    with pytest.raises(InputError, match=rf"3 of 41 posts.* p.csv, line 40 .*{cause}"):
        place_posts(table([*HOME, *[point] * 3]), area)


@pytest.mark.parametrize("keep_all", [False, True])
def test_swapped_axes_are_refused_in_any_one_file(area, keep_all):
    swapped = table(np.array([ROME, MILAN, NAPLES])[:, ::-1]).assign(file="q.csv")
    with pytest.raises(InputError, match=r"q.csv, line 2 \(3 rows in all\): .* swapped"):
        place_posts(pd.concat([table(HOME * 5), swapped]), area, keep_all=keep_all)


def towns_of(country, count):
    towns = gazetteer().query("countrycode == @country").nlargest(count, "population")
    return towns[["latitude", "longitude"]].to_numpy(copy=True)


@pytest.mark.parametrize("country", ["CH", "IT", "DE", "ES", "RS"])
@pytest.mark.parametrize("swapped", [10, 30, 60])
def test_a_partly_swapped_file_is_refused_with_no_area_too(country, swapped):
    points = np.random.default_rng(0).permutation(towns_of(country, 90))
    points[:swapped] = points[:swapped, ::-1].copy()
    with pytest.raises(InputError, match="swapped"):
        place_posts(table(points))


def test_a_few_swapped_posts_are_strays_and_add_no_land():
    points = towns_of("CH", 100)
    points[:4] = points[:4, ::-1].copy()
    placed = place_posts(table(points, ["a", "b"] * 50))
    assert placed.area.name == "Switzerland"
    assert placed.set_aside == "Set aside 4 of 100 posts: 4 with latitude and longitude swapped."


def test_countries_that_mirror_each_other_are_not_taken_for_swapped():
    placed = place_posts(table(np.concatenate([towns_of("LY", 20), towns_of("SD", 20)])))
    assert placed.strays.empty and {"Libya", "Sudan"} == set(placed.area.name.split(" and "))


def test_a_point_that_holds_a_large_share_of_the_posts_is_named(italy, caplog):
    place_posts(table([ROME, MILAN, NAPLES] * 30), italy)
    assert not caplog.text
    assert len(place_posts(table([*towns_of("IT", 70), *[(42.8333, 12.8333)] * 30]), italy).posts) == 100
    assert "30 of the 100 posts with coordinates are at one point: latitude 42.8333" in caplog.text


def test_test_posts_are_all_kept(italy):
    placed = place_posts(table([(0, 0), TOKYO, ROME], [None, "Kanto", "lazio"]), italy, keep_all=True)
    assert placed.posts["region"].tolist() == ["Sicilia", "Kanto", "Lazio"]
    assert placed.strays.empty and placed.set_aside == ""


def test_an_unknown_label_is_refused_unless_the_post_is_a_stray(italy):
    assert len(place_posts(table([*HOME, TOKYO], ["Lazio"] * 38 + ["Kanto"]), italy).strays) == 1
    with pytest.raises(InputError, match=r"p.csv, line 3: 'Lazzio' .* Did you mean 'Lazio'"):
        place_posts(table([ROME, ROME], ["Lazio", "Lazzio"]), italy)


def test_a_rare_label_with_no_place_is_set_aside():
    placed = place_posts(table([*HOME, (None, None)], ["south", "north"] * 19 + ["other"]))
    assert placed.area.regions == ["north", "south"] and placed.strays["region"].tolist() == ["other"]


@pytest.mark.parametrize("area", [None, Area.of_labels(["A+", "A-"])])
def test_labels_alone(area):
    placed = place_posts(table([(None, None)] * 5, ["A+", "A+", "a +", "A-", " "]), area)
    assert placed.posts["region"].fillna("none").tolist() == ["A+", "A+", "A+", "A-", "none"]
    assert not placed.area.has_map and placed.strays.empty
