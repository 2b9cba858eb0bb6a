"""From a boundary file to an area."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj.exceptions import ProjError

from isogloss.config.areas import boundary_path
from isogloss.errors import InputError, suggestion
from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES, weighted_quantile
from isogloss.geo.mask import LandMask
from isogloss.geo.towns import towns_within

logger = logging.getLogger(__name__)

# Where ISTAT, geoBoundaries, GADM and Eurostat keep a unit's name.
_NAME_COLUMNS = ("region", "den_reg", "shapename", "name_1", "nuts_name", "name")


def build_area(area: str | Path, region_column: str | None = None) -> Area:
    """`area` is a shipped area's name, or any boundary file that geopandas reads, in any CRS."""
    path = boundary_path(area)
    regions = _read_regions(path, region_column)
    shapes = regions.to_numpy()
    shapely.prepare(shapes)
    mask = LandMask.rasterise(shapes)
    towns, town_regions = towns_within(shapes)
    centres = np.array([_centre(shape, towns[town_regions == index]) for index, shape in enumerate(shapes)])
    outlines = shapely.to_geojson(shapes).tolist()
    return Area(path.stem, regions.index.tolist(), outlines, mask.rectify(centres), mask, towns)


def _read_regions(path: Path, region_column: str | None) -> Any:
    try:
        layers = {name: units for name, units in _read_layers(path) if len(units)}
    except (DataSourceError, DataLayerError, ProjError, shapely.errors.ShapelyError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a boundary file: {error}") from error
    units = _choose_layer(path, layers, region_column)
    _check_extent(path, *units.total_bounds)
    names = _region_names(path, units, region_column)
    return units.geometry.to_frame("geometry").dissolve(by=names.to_numpy()).geometry


def _read_layers(path: Path) -> Iterator[tuple[str, Any]]:
    if path.suffix.lower() in (".parquet", ".geoparquet"):
        yield path.stem, _polygons(geopandas.read_parquet(path))
        return
    for name in geopandas.list_layers(path).dropna()["name"]:
        yield name, _polygons(geopandas.read_file(path, layer=name))


def _polygons(units: Any) -> Any:
    """The units that have an extent, as valid, flat polygons in WGS 84."""
    units = units if units.crs is None else units.to_crs(4326)
    shapes = shapely.force_2d(units.geometry.to_numpy())
    shapes = shapely.make_valid(shapes, method="structure", keep_collapsed=False)
    for row in np.flatnonzero(shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION):
        parts = shapely.get_parts(shapes[row])  # clipping leaves stray lines beside a unit's polygons
        shapes[row] = shapely.union_all(parts[shapely.area(parts) > 0])
    return units.set_geometry(shapes, crs=units.crs)[shapely.area(shapes) > 0]


def _choose_layer(path: Path, layers: dict[str, Any], region_column: str | None) -> Any:
    if not layers:
        raise InputError(f"{path} holds no polygons.")
    fitting = [
        units for units in layers.values() if region_column and region_column.lower() in _columns(units)
    ] or list(layers.values())
    if len(fitting) > 1:
        raise InputError(
            f"{path} has several layers: {', '.join(layers)}. Save the one that you mean as a file of its "
            "own, or set region_column (--region-column) to a column that only it has."
        )
    return fitting[0]


def _columns(units: Any) -> dict[str, str]:
    return {str(column).lower(): column for column in units.columns if column != units.geometry.name}


def _check_extent(path: Path, west: float, south: float, east: float, north: float) -> None:
    if not (abs(south) <= 90 and abs(north) <= 90 and abs(west) <= 360 and abs(east) <= 360):
        raise InputError(
            f"{path} is not in degrees and does not say which CRS it is in. "
            "Save it with its CRS (for a shapefile, the .prj file)."
        )
    if east - west > 180 or west < -180 or east > 180:
        raise InputError(
            f"{path} crosses the 180th meridian or spans more than 180° of longitude, which is not "
            "supported. Use the part on one side of the meridian."
        )


def _region_names(path: Path, units: Any, region_column: str | None) -> pd.Series:
    columns = _columns(units)
    if region_column and region_column.lower() not in columns:
        raise InputError(
            f"{path} has no column '{region_column}'. {suggestion(region_column, columns.values())}"
        )
    filled = [name for name, column in columns.items() if units[column].replace("", None).notna().any()]
    likely = [region_column.lower()] if region_column else [name for name in _NAME_COLUMNS if name in filled]
    if not likely and len(units) == 1:
        return pd.Series([path.stem])
    likely = likely or [name for name in filled if units[columns[name]].dtype == "str"]
    if not likely or (len(likely) > 1 and likely[0] not in _NAME_COLUMNS):
        raise InputError(
            f"Which column of {path} names the regions? Set region_column (--region-column) "
            f"to one of: {', '.join(map(str, columns.values())) or 'it has none, so add one'}."
        )
    column = columns[likely[0]]
    names = units[column].astype("str").str.strip()
    if (unnamed := int((names.isna() | (names == "")).sum())) > 0:
        raise InputError(
            f"{path}: {unnamed} of its shapes have no name in the column '{column}'. "
            "Name them, or set region_column (--region-column) to another column."
        )
    logger.info("%s: %d regions, named by the column '%s'", path.name, names.nunique(), column)
    return names


def _centre(shape: Any, towns: pd.DataFrame) -> Any:
    """Where a region's people are: the median of its towns by population, if that lies in the region."""
    weights = towns["population"].to_numpy() + 1
    if towns.empty:
        spot = shape.representative_point()
        return spot.y, spot.x
    points = towns[COORDINATES].to_numpy()
    median = weighted_quantile(points, 0.5, weights)
    return median if shapely.intersects_xy(shape, median[1], median[0]) else points[0]
