import numpy as np
import pytest
import shapely
from helpers.survey_land import BORDER, EASTERN, WESTERN

import isogloss
from isogloss.geo.boundaries import build_area


@pytest.fixture(scope="module")
def two(model):
    return isogloss.dialect_areas(model, 2)


def test_two_areas_meet_at_the_planted_border(two):
    assert list(two.table)[:5] == ["cell", "latitude", "longitude", "posts", "dialect"]
    west, east = two.table.query("longitude < 9.05"), two.table.query("longitude > 9.35")
    assert west["dialect"].nunique() == east["dialect"].nunique() == 1
    assert np.abs(shapely.get_coordinates(two.borders.geometry)[:, 0] - BORDER).max() < 0.3
    for side, words in [(west, {*WESTERN, "ik", "ick"}), (east, {*EASTERN, "ich"})]:
        assert set(two.words["word"][two.words["dialect"] == side["dialect"].iloc[0]]) == words


def test_borders_that_chance_drew_are_less_stable(model, two):
    many = isogloss.dialect_areas(model, 6)
    assert two.areas["stability"].min() > 0.85 and many.areas["stability"].min() < 0.7
    assert many.borders["stability"].min() < 0.7
    assert isogloss.dialect_areas(model).k <= 3


def test_the_first_axis_and_the_distances_follow_the_border(two):
    western = (two.table["longitude"] < BORDER).to_numpy()
    assert abs(np.corrcoef(two.table["mds_1"], western)[0, 1]) > 0.9
    distances = two.distances.to_numpy()
    assert two.distances.index.tolist() == two.table["cell"].tolist()
    assert np.allclose(distances, distances.T) and not np.diag(distances).any()
    assert distances[western][:, ~western].mean() > 2 * distances[western][:, western].mean()


@pytest.mark.parametrize("name", ["areas.geojson", "areas.gpkg"])
def test_the_areas_can_be_another_models_area(model, two, tmp_path, name):
    two.save(tmp_path / name)
    area = build_area(tmp_path / name)
    assert area.regions == sorted(two.names)
    assert shapely.area(area.shapes).sum() == pytest.approx(shapely.area(model.area.shapes).sum(), rel=1e-3)
    found = area.locate(two.table[["latitude", "longitude"]].to_numpy())[0]
    assert np.take(area.regions, found).tolist() == two.table["name"].tolist()


@pytest.mark.parametrize("k", [0, 1, 2.5, 500])
def test_an_impossible_number_of_areas_is_refused(model, k):
    with pytest.raises(isogloss.InputError, match="from 2 to"):
        isogloss.dialect_areas(model, k)
