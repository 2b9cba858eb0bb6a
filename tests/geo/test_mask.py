import numpy as np
import pytest
import shapely
from helpers.oracles import all_km
from hypothesis import given
from hypothesis import strategies as st

from isogloss.geo.distance import haversine
from isogloss.geo.mask import LandMask

ISLANDS = {
    "Lampedusa": (35.515, 12.58),
    "Capri": (40.551, 14.225),
    "Elba": (42.78, 10.27),
    "Pantelleria": (36.79, 11.99),
    "Ischia": (40.73, 13.9),
    "Sardinia": (40.1, 9.0),
}
NOT_ITALY = {
    "San Marino": (43.94, 12.45),
    "the Tyrrhenian Sea": (40.0, 12.0),
    "Corsica": (42.2, 9.1),
    "Malta": (35.88, 14.45),
    "the South Pole": (-90.0, 0.0),
    "the Pacific": (42.0, -179.9),
}
around_italy = st.tuples(st.floats(33, 49), st.floats(4, 21))


@pytest.mark.parametrize("island", ISLANDS)
def test_islands_are_land(italy, island):
    assert italy.mask.covers(np.array([ISLANDS[island]])).all()


@pytest.mark.parametrize("place", NOT_ITALY)
def test_the_sea_and_other_countries_are_not(italy, place):
    point = np.array([NOT_ITALY[place]])
    assert not italy.mask.covers(point).any()
    assert italy.mask.covers(italy.mask.rectify(point)).all()


def test_pixels_are_one_and_a_half_km_square(italy):
    middle = np.array(italy.mask.land.shape) // 2
    here, north, east = italy.mask.centres(middle + np.array([[0, 0], [1, 0], [0, 1]]))
    np.testing.assert_allclose(haversine(here, [north, east]), 1.5, rtol=0.01)


def test_the_mask_is_as_large_as_the_outline(italy):
    latitudes = italy.mask.centres(np.argwhere(italy.mask.land))[:, 0]
    square_km = np.prod(italy.mask.step * 111.195) * np.cos(np.radians(latitudes)).sum()
    assert square_km == pytest.approx(302_000, rel=0.01)


@given(st.lists(around_italy, min_size=1, max_size=30))
def test_points_on_land_stay_bit_for_bit_and_the_rest_end_on_land(italy, points):
    points = np.array([*points, (45.123456789012, 9.987654321098)])
    before = points.copy()
    moved, on_land = italy.mask.rectify(points), italy.mask.covers(points)
    assert on_land[-1] and moved[on_land].tobytes() == points[on_land].tobytes()
    assert italy.mask.covers(moved).all()
    assert np.array_equal(points, before)


def test_the_nearest_land_is_that_of_a_search_through_every_pixel(italy):
    points = np.random.default_rng(0).uniform((33, 4), (49, 21), (40, 2))
    points = np.array([*points[~italy.mask.covers(points)], *NOT_ITALY.values()])
    land = italy.mask.centres(np.argwhere(italy.mask.land))
    least = [all_km([point], land).min() for point in points]
    np.testing.assert_allclose(haversine(points, italy.mask.rectify(points)), least, atol=1e-6)


def test_nearest_means_in_km_and_not_in_degrees():
    north, east = shapely.box(9.9, 70.6, 10.1, 70.7), shapely.box(11, 69.9, 11.2, 70.1)  # 67 km, and 38 km
    moved = LandMask.rasterise(np.array([north, east])).rectify(np.array([[70.0, 10.0]]))[0]
    assert east.intersects(shapely.Point(moved[::-1]))


def test_an_island_smaller_than_a_pixel_is_land():
    shapes = np.array([shapely.box(0, 0, 0.5, 0.5), shapely.box(1, 1, 1.0001, 1.0001)])
    assert LandMask.rasterise(shapes).covers(np.array([[1.00005, 1.00005]])).all()


def test_pixels_grow_with_the_area():
    mask = LandMask.rasterise(np.array([shapely.box(-120, -55, -100, -40), shapely.box(0, 30, 20, 45)]))
    assert mask.land.size < 17_000_000 and mask.land.sum() < 510_000
    assert mask.covers(np.array([[-50, -110], [40, 10], [0, -50]])).tolist() == [True, True, False]
