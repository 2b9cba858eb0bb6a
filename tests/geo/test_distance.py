import numpy as np
import pytest
from helpers.oracles import all_km
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from isogloss.geo.distance import Nearest, haversine, pairwise_km

SPHERE = Geod(a=6371008.8, f=0)
points = st.tuples(st.floats(-90, 90), st.floats(-180, 180))


@given(points, points)
def test_haversine_is_the_geodesic_on_the_organisers_sphere(one, other):
    metres = SPHERE.inv(one[1], one[0], other[1], other[0])[2]
    assert haversine(one, other) == pytest.approx(metres / 1000, abs=1e-3)


def test_the_way_across_the_180th_meridian_is_short():
    assert haversine((0, 179.5), (0, -179.5)) == pytest.approx(111.195, abs=1e-3)


@given(st.lists(points, min_size=1, max_size=20), st.lists(points, min_size=1, max_size=5))
def test_pairs_and_nearest_points_agree_with_scikit_learn(fixed, asked):
    fixed, asked = np.array(fixed), np.array(asked)
    km = all_km(asked, fixed)
    np.testing.assert_allclose(pairwise_km(asked, fixed), km, atol=1e-3)
    np.testing.assert_allclose(km[range(len(asked)), Nearest(fixed)(asked)], km.min(axis=1), atol=1e-3)
