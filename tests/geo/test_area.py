import json
import subprocess
import sys
from dataclasses import replace

import geopandas
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from isogloss.config.areas import boundary_path
from isogloss.geo.area import Area
from isogloss.geo.boundaries import build_area
from isogloss.geo.cells import build_cells

POINTS = np.random.default_rng(0).uniform((37, 7), (47, 18), (600, 2))


def test_points_get_the_region_of_a_spatial_join(italy):
    spots = geopandas.GeoDataFrame(geometry=shapely.points(POINTS[:, ::-1]), crs=4326).to_crs(32632)
    regions = geopandas.read_file(boundary_path("italy")).to_crs(32632)
    joined = spots.sjoin_nearest(regions, distance_col="metres")
    near = (joined["metres"] < 20_000).to_numpy()
    found, outside_km = italy.locate(POINTS[near])
    assert np.take(italy.regions, found).tolist() == joined["region"][near].tolist()
    assert (outside_km > 0).sum() > 20
    np.testing.assert_allclose(outside_km, joined["metres"][near] / 1000, atol=0.3)


def test_an_area_reads_back_as_it_was(italy, tmp_path):
    italy.save(tmp_path / "area")
    read = Area.load(tmp_path / "area")
    assert (read.name, read.regions, read.outlines) == (italy.name, italy.regions, italy.outlines)
    assert np.array_equal(read.mask.land, italy.mask.land) and np.array_equal(read.centres, italy.centres)
    assert np.array_equal(read.mask.rectify(POINTS), italy.mask.rectify(POINTS))
    assert read.towns["name"].tolist() == italy.towns["name"].tolist()


def test_nearest_towns(italy):
    towns = italy.nearest_towns(np.array([[38.115, 13.36], [46.07, 13.24], [39.23, 9.12]]))
    assert towns.tolist() == ["Palermo", "Udine", "Cagliari"]


@settings(max_examples=10)
@given(st.integers(0, 300), st.integers(1, 80), st.integers(0, 9))
def test_cells_cover_every_region_and_cross_no_border(italy, posts, count, seed):
    random = np.random.default_rng(seed)
    points = italy.towns[["latitude", "longitude"]].to_numpy()[random.integers(200, size=posts)]
    regions = italy.locate(points)[0]
    points[random.random(posts) < 0.3] = np.nan
    cells = build_cells(italy, points, regions, count)
    assert set(cells.regions) == set(range(20)) and len(cells) <= max(count, 20)
    assert cells.prior.min() > 0 and cells.prior.sum() == pytest.approx(1)
    allowed = cells.allowed(points, regions)
    assert allowed.any(axis=1).all() and (cells.regions == regions[:, None])[allowed].all()
    assert (allowed[~np.isnan(points[:, 0])].sum(axis=1) == 1).all()


def test_a_cell_s_shape_holds_the_points_that_are_assigned_to_it(italy):
    regions, outside_km = italy.locate(POINTS)
    points, regions = POINTS[outside_km == 0], regions[outside_km == 0]
    cells = build_cells(italy, points, regions, 100)
    shapes = cells.shapes(italy)
    assert shapely.intersects_xy(shapes[cells.assign(points, regions)], points[:, 1], points[:, 0]).all()
    assert shapely.area(shapes).sum() == pytest.approx(shapely.area(italy.shapes).sum(), rel=1e-4)


def test_a_cell_at_sea_has_a_shape(italy):
    points = np.repeat([[40.2, 13.5], [40.73, 13.9]], 50, axis=0)
    cells = build_cells(italy, points, italy.locate(points)[0], 60)
    own = cells.shapes(italy)[cells.assign(points, italy.locate(points)[0])[0]]
    assert own.contains(shapely.Point(13.5, 40.2))


def test_cells_keep_no_exact_position(italy):
    points = np.array([41.9, 12.5]) + np.random.default_rng(0).normal(scale=0.05, size=(300, 2))
    cells = build_cells(italy, points, italy.locate(points)[0], 64)
    assert not np.isin(points, np.concatenate([cells.points, cells.spots.reshape(-1, 2)])).any()


def test_an_area_of_labels_has_no_map_and_reads_back(tmp_path):
    Area.of_labels(["ZH", "BE", "ZH"]).save(tmp_path / "area")
    area = Area.load(tmp_path / "area")
    assert (area.has_map, area.regions, area.outlines, area.language) == (False, ["BE", "ZH"], [], "")
    assert area.centres.shape == (2, 2) and np.isnan(area.centres).all()
    assert area.towns.empty and len(area.shapes) == 0
    assert area.nearest_towns(area.centres).tolist() == ["", ""]
    assert area.locate(POINTS[:2])[0].tolist() == [-1, -1]
    assert np.array_equal(area.mask.rectify(POINTS), POINTS)
    assert np.isnan(area.mask.rectify(area.centres)).all()


def test_a_district_gets_the_name_of_its_city():
    points = np.array([[47.3575, 8.591], [47.4765, 8.77], [47.137, 7.246], [47.476, 8.306], [np.nan, np.nan]])
    names = build_area("switzerland").nearest_towns(points)
    assert names.tolist() == ["Zürich", "Winterthur", "Biel/Bienne", "Baden", ""]


def test_towns_are_the_same_for_one_point_as_for_many(italy):
    points = np.random.default_rng(1).uniform((37, 7), (47, 18), (5000, 2))
    assert italy.nearest_towns(points)[:50].tolist() == [
        italy.nearest_towns(at[None])[0] for at in points[:50]
    ]


def test_naming_one_point_imports_nothing_heavy(italy, tmp_path):
    italy.save(tmp_path / "area")
    program = (
        "import sys, numpy; from isogloss.geo.area import Area;"
        "print(*Area.load(sys.argv[1]).nearest_towns(numpy.array([[46.07, 13.24]])),"
        "*{'scipy', 'shapely', 'geopandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path / "area"], text=True) == "Udine\n"


def test_a_folder_with_no_aliases_or_divisions_loads(italy, tmp_path):
    replace(italy, towns=italy.towns.drop(columns="division")).save(tmp_path / "area")
    about = json.loads((tmp_path / "area" / "area.json").read_text())
    del about["aliases"]
    (tmp_path / "area" / "area.json").write_text(json.dumps(about))
    assert Area.load(tmp_path / "area").nearest_towns(np.array([[46.07, 13.24]])).tolist() == ["Udine"]
