import numpy as np
import pytest
import shapely

from isogloss.plot.projection import rings_of
from isogloss.plot.surface import Density, Surface

LAND = shapely.box(0, 0, 2, 1)
POINTS = np.array(
    [[latitude, longitude] for latitude in (0.25, 0.75) for longitude in (0.25, 0.75, 1.25, 1.75)]
)
IS_EASTERN = POINTS[:, 1] > 1


def test_the_contour_between_two_values_runs_halfway():
    surface = Surface(POINTS, LAND.bounds)
    [east] = surface.above(surface.spread(IS_EASTERN[None])[0], [0.5])
    assert (east & LAND).bounds == pytest.approx((1, 0, 2, 1), abs=0.01)


def test_a_point_with_no_value_takes_its_neighbours():
    has_value = np.arange(len(POINTS)) != 3
    field = Surface(POINTS, LAND.bounds, has_value).spread(np.where(has_value, 7.0, np.nan)[None])
    assert field == pytest.approx(7, rel=1e-5)


def test_mass_stays_on_the_land_of_its_points():
    [most] = Density(POINTS, np.array([LAND])).holding(IS_EASTERN / 4, np.array([0.8]))
    assert (most & LAND).bounds[0] > 1 and (most & LAND).area == pytest.approx(0.8, abs=0.06)


def test_a_crowd_of_points_spreads_no_mass_over_the_land_of_a_lone_one():
    crowd = np.random.default_rng(0).normal([0.5, 0.3], 0.03, (60, 2))
    density = Density(np.vstack([crowd, [0.5, 1.2]]), np.array([LAND]))
    [nearly_all] = density.holding(np.append(np.full(60, 1 / 60), 0), np.array([0.98]))
    assert (nearly_all & LAND).bounds[2] < 1


def test_an_islet_smaller_than_a_pixel_keeps_its_mass():
    speck = shapely.box(0.5, 0.5, 0.50001, 0.50001)
    land = np.array([shapely.box(0, 0, 0.1, 0.1), shapely.box(0.9, 0.9, 1, 1), speck])
    density = Density(shapely.get_coordinates(shapely.centroid(land)), land)
    [most] = density.holding(np.array([0.1, 0.1, 0.8]), np.array([0.85]))
    assert most.contains(speck)


def test_islands_and_lakes_have_rings():
    with_lake = LAND - shapely.box(0.4, 0.4, 0.6, 0.6)
    shape = shapely.geometrycollections([shapely.MultiPolygon([with_lake, shapely.box(3, 0, 4, 1)])])
    assert shapely.is_ccw(rings_of(shape)).tolist() == [True, False, True]
