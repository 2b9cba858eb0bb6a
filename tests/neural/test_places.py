import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.config.neural import Places
from isogloss.models.neural.heads import assign_places, fit_places, reconstruction_km


def test_cells_snap_to_multiples_of_their_size():
    places = fit_places(
        np.array([[46.91, 7.49], [46.95, 7.31], [47.29, -0.13]]), Places(scheme="cells", degrees=0.2), 0
    )
    np.testing.assert_allclose(places, [[47.0, 7.4], [47.2, -0.2]])


def test_the_grid_snaps_to_corners_of_the_training_box_also_in_the_last_half_step():
    places = fit_places(np.array([[40, 0], [49, 18], [48.6, 17.1], [44.4, 3.1]]), Places(scheme="grid"), 0)
    np.testing.assert_allclose(places, [[40, 0], [44, 4], [49, 18]])
    assert assign_places(np.array([[43, 9], [60, 30]]), places).tolist() == [1, 2]


def test_kmeans_counts_every_post_of_a_repeated_point():
    points = np.array([[40, 10]] * 3 + [[40, 14], [60, 10], [62, 10]], dtype=float)
    np.testing.assert_allclose(fit_places(points, Places(clusters=2), 0), [[40, 11], [61, 10]])


def test_reconstruction_is_the_median_distance_to_a_point_s_place():
    points = np.array([[0, 0], [1, 0], [13, 0]])
    assert reconstruction_km(points, np.array([[0, 0], [10, 0]])) == pytest.approx(111.195, abs=0.001)


@given(
    st.lists(st.tuples(st.integers(3600, 4700), st.integers(600, 1800)), min_size=1, max_size=20),
    st.sampled_from(["kmeans", "grid", "cells"]),
)
def test_every_place_has_a_training_point(hundredths, scheme):
    points = np.array(hundredths) / 100
    places = fit_places(points, Places(scheme=scheme, clusters=4), 0)
    assert set(assign_places(points, places)) == set(range(len(places)))
