import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from isogloss.tables.write import shape_encoding, write_chunks

SQUARE = shapely.multipolygons([shapely.box(12, 41, 13, 42)])
TABLE = pd.DataFrame(
    {
        "id": ["007", "8"],
        "ID": "b",
        "fid": "x",
        "geom": 1,
        "latitude": [41.5, np.nan],
        "longitude": [0, np.nan],
    }
)


@pytest.fixture(params=["out.gpkg", "out.parquet", "out.geojson"])
def written(request, tmp_path):
    def write(table, **options):
        path = tmp_path / request.param
        if "shapes" in options:
            encode = {"wkb": shapely.to_wkb, "geojson": shapely.to_geojson}[shape_encoding(path)]
            table = table.assign(area=encode(table["area"].to_numpy()))
        write_chunks([table[:0], table[:1], table[1:]], path, **options)
        assert list(tmp_path.iterdir()) == [path]
        layer = (geopandas.read_parquet if path.suffix == ".parquet" else geopandas.read_file)(path)
        assert layer.crs.equals("EPSG:4326", ignore_axis_order=True)
        return layer

    return write


def test_a_gis_finds_the_points(written):
    layer = written(TABLE)
    assert layer.geometry.tolist() == [shapely.Point(0, 41.5), None]
    assert layer["id"].tolist() == ["007", "8"]


def test_a_gis_finds_the_polygons(written):
    layer = written(TABLE.assign(area=[SQUARE, None]), shapes="area")
    assert layer.geometry.tolist() == [SQUARE, None]
    assert layer["latitude"].iloc[0] == 41.5


def test_rows_with_no_place_have_no_geometry(written):
    assert written(TABLE.assign(latitude=np.nan, longitude=np.nan)).geometry.tolist() == [None, None]
