import json

import geopandas
import numpy as np
import pytest
import shapely

from isogloss.errors import InputError
from isogloss.geo.boundaries import build_area

WEST, EAST = shapely.box(8, 47, 8.5, 47.5), shapely.box(8.5, 47, 9, 47.5)
POINTS = np.array([[47.2, 8.2], [47.2, 8.8]])


def units(shapes=(WEST, EAST), crs=4326, **columns):
    return geopandas.GeoDataFrame(columns or {"name": ["West", "Öst"]}, geometry=list(shapes), crs=crs)


def regions_at(area, points=POINTS):
    found, outside_km = area.locate(points)
    assert not outside_km.any()
    return [area.regions[index] for index in found]


@pytest.fixture
def built(tmp_path):
    def build(table, name="land.gpkg", column=None):
        table.to_parquet(tmp_path / name) if name.endswith("parquet") else table.to_file(tmp_path / name)
        return build_area(tmp_path / name, column)

    return build


@pytest.mark.parametrize(
    ("name", "count", "point", "region", "language"),
    [
        ("italy", 20, (44.49, 11.34), "Emilia Romagna", "it"),
        ("switzerland", 26, (46.95, 7.45), "Bern", "de"),
        ("germany-austria", 25, (52.52, 13.40), "Berlin", "de"),
        ("bcms", 4, (44.80, 20.47), "Serbia", "sh"),
    ],
)
def test_the_shipped_areas(name, count, point, region, language):
    area = build_area(name)
    assert (len(area.regions), area.language) == (count, language)
    assert area.regions == sorted(area.regions)
    assert regions_at(area, np.array([point])) == [region]
    assert area.mask.covers(area.centres).all()
    assert area.locate(area.centres)[0].tolist() == list(range(count))


@pytest.mark.parametrize(
    ("name", "crs"),
    [
        ("land.geojson", 4326),
        ("land.geojson", 3857),
        ("land.gpkg", 2056),
        ("land.shp", 32632),
        ("land.shp.zip", 3035),
        ("land.fgb", 4258),
        ("land.kml", 4326),
        ("land.parquet", 2056),
    ],
)
def test_any_format_in_any_crs(built, name, crs):
    area = built(units().to_crs(crs), name)
    assert regions_at(area) == ["West", "Öst"]
    np.testing.assert_allclose(shapely.bounds(area.shapes), [WEST.bounds, EAST.bounds], atol=1e-6)


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_without_a_crs_degrees_pass_and_metres_do_not(built):
    assert regions_at(built(units(crs=None), "degrees.shp")) == ["West", "Öst"]
    with pytest.raises(InputError, match="which CRS"):
        built(units(units().to_crs(2056).geometry, crs=None), "metres.shp")


@pytest.mark.parametrize(
    ("columns", "asked", "expected"),
    [
        ({"code": [1, 2], "kanton": ["A", "B"]}, None, ["A", "B"]),
        ({"NAME_0": ["X", "X"], "NAME_1": ["A", "B"], "name": ["a", "b"]}, None, ["A", "B"]),
        ({"region": [None, None], "name": ["A", "B"]}, None, ["A", "B"]),
        ({"name": ["a", "b"], "Kanton": [" A", "B "]}, "kanton", ["A", "B"]),
        ({"code": [10, 2]}, "code", ["10", "2"]),
        ({"name": ["A", "A"]}, None, ["A", "A"]),
        ({"name": ["A", " "]}, None, ["A", "unnamed 1"]),
        ({"code": [None, 2]}, "code", ["unnamed 1", "2"]),
    ],
)
def test_which_column_names_the_regions(built, columns, asked, expected):
    area = built(units(**columns), column=asked)
    assert regions_at(area) == expected
    assert area.regions == sorted(set(expected))


@pytest.mark.parametrize(
    ("columns", "asked", "message"),
    [
        ({"kanton": ["A", "B"], "bezirk": ["a", "b"]}, None, "one of: kanton, bezirk"),
        ({"code": [1, 2]}, None, "Which column"),
        ({"name": [None, " "]}, "name", "none of its shapes has a name"),
        ({"kanton": ["A", "B"]}, "canton", "Did you mean 'kanton'"),
    ],
)
def test_unnamed_and_ambiguous_regions_are_refused(built, columns, asked, message):
    with pytest.raises(InputError, match=message):
        built(units(**columns), column=asked)


def test_a_lone_unnamed_shape_takes_the_name_of_its_file(tmp_path):
    (tmp_path / "valley.geojson").write_text(shapely.to_geojson(WEST))
    assert build_area(tmp_path / "valley.geojson").regions == ["valley"]


@pytest.mark.parametrize(
    "shape",
    [
        shapely.GeometryCollection([EAST, shapely.LineString([(9, 47), (9.5, 47)])]),
        shapely.force_3d(EAST, 400),
        shapely.Polygon([(8.5, 47), (9, 47.5), (9, 47), (8.5, 47.5)]),
    ],
    ids=["collection", "with heights", "bow tie"],
)
def test_no_region_is_lost_to_an_odd_shape(built, shape):
    area = built(units([WEST, shape]))
    assert regions_at(area, np.array([[47.25, 8.2], [47.25, 8.9]])) == ["West", "Öst"]
    assert shapely.is_valid(area.shapes).all() and not shapely.has_z(area.shapes).any()
    assert {json.loads(outline)["type"] for outline in area.outlines} <= {"Polygon", "MultiPolygon"}


def test_shapes_with_no_extent_are_left_out(built):
    flat = shapely.Polygon([(7, 47), (7.1, 47), (7.2, 47)])
    table = units([WEST, None, shapely.Point(8, 47), flat], name=["West", "none", "town", "flat"])
    assert built(table).regions == ["West"]


def test_one_of_several_layers_is_never_picked_blindly(tmp_path):
    path = tmp_path / "levels.gpkg"
    units([shapely.Point(8, 47)], name=["Town"]).to_file(path, layer="towns")
    units(name=["A", "B"], kanton=["West", "Öst"]).to_file(path, layer="cantons")
    assert build_area(path).regions == ["A", "B"]
    units([WEST | EAST], name=["Country"]).to_file(path, layer="country")
    with pytest.raises(InputError, match="several layers: cantons, country"):
        build_area(path)
    assert build_area(path, "kanton").regions == ["West", "Öst"]


@pytest.mark.parametrize(
    "shapes",
    [
        [shapely.box(179, -17, 180, -16), shapely.box(-180, -17, -179, -16)],
        [shapely.box(179, -17, 180, -16), shapely.box(180, -17, 181, -16)],
        [shapely.box(178, -17, 179, -16), shapely.box(179, -17, -179, -16)],
    ],
)
def test_an_area_across_the_180th_meridian_is_in_one_piece(built, shapes):
    area = built(units(shapes))
    assert shapely.union_all(area.shapes).geom_type == "Polygon"
    assert shapely.area(area.shapes).sum() <= 3
    points = np.array([[-16.5, -179.5], [-16.5, 180.5]])
    assert regions_at(area, points) == ["Öst", "Öst"] and area.mask.covers(points).all()


def test_an_unnamed_islet_is_left_out_and_a_far_territory_kept(built, caplog):
    islet, bouvet = shapely.box(9.1, 47, 9.11, 47.01), shapely.box(3.3, -54.5, 3.4, -54.4)
    area = built(units([WEST, islet, bouvet], name=["West", None, "Bouvet"]))
    assert area.regions == ["Bouvet", "West"] and area.mask.covers(area.centres).all()
    assert "1 small left out" in caplog.text


def test_merging_is_told_only_of_namesakes_far_apart(built, caplog):
    built(units(name=["Adams", "Adams"]))
    assert "far apart" not in caplog.text
    built(units([WEST, shapely.box(20, 47, 21, 48)], name=["Adams", "Adams"]), "far.gpkg")
    assert "merged into one region: Adams." in caplog.text


def test_thousands_of_regions(built):
    west, south = (axis.ravel() for axis in np.meshgrid(np.arange(60) / 8, np.arange(50) / 8))
    squares = shapely.box(west - 100, south + 35, west - 99.875, south + 35.125)
    area = built(units(squares, name=[f"{number:04}" for number in range(3000)]), "counties.parquet")
    offsets = np.random.default_rng(0).uniform(0, (6.25, 7.5), (100_000, 2))
    rows, columns = (offsets * 8).astype(int).T
    assert np.array_equal(area.locate(offsets + np.array([35, -100]))[0], rows * 60 + columns)


def test_an_area_that_ends_at_the_180th_meridian_works(built):
    area = built(units([shapely.box(179.5, -17, 180, -16.5)], name=["Edge"]))
    beyond = np.array([[-16.7, -179.9]])
    assert area.locate(beyond)[1][0] == pytest.approx(10.65, abs=0.05)
    assert area.mask.rectify(beyond)[0, 1] == pytest.approx(180, abs=0.02)


@pytest.mark.filterwarnings("ignore:Non closed ring")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.geojson", ""),
        ("cut.geojson", '{"type": "FeatureCollection", "features": [{"type": "Fea'),
        ("none.geojson", '{"type": "FeatureCollection", "features": []}'),
        ("point.geojson", '{"type": "Point", "coordinates": [8, 47]}'),
        ("open.geojson", '{"type": "Polygon", "coordinates": [[[8, 47], [9, 47]]]}'),
        ("table.csv", "name,people\nWest,3\n"),
        ("text.parquet", "no Parquet"),
        ("text.shp", "no shapefile"),
    ],
)
def test_a_file_that_is_no_boundary_is_named(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=name):
        build_area(tmp_path / name)


def test_a_misspelt_area():
    with pytest.raises(InputError, match="Did you mean 'switzerland'"):
        build_area("Switzerland")
