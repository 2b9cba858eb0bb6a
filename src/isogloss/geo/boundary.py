"""From a boundary file to an area."""

import logging
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from isogloss.errors import InputError, suggestion
from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES
from isogloss.geo.mask import LandMask
from isogloss.geo.shipped import boundary_path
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
        units = geopandas.read_file(path)
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"{path} cannot be read as a boundary file: {error}") from error
    if not isinstance(units, geopandas.GeoDataFrame):
        raise InputError(f"{path} is a table with no shapes. A boundary file holds polygons.")
    units = units[units.geom_type.isin(["Polygon", "MultiPolygon"]) & ~units.is_empty]
    if units.empty:
        raise InputError(f"{path} holds no polygons.")
    if units.crs is not None:
        units = units.to_crs(4326)
    _check_extent(path, *units.total_bounds)
    names = _region_names(path, units, region_column)
    units = units.make_valid(method="structure", keep_collapsed=False).to_frame("geometry")
    return units.dissolve(by=names.to_numpy()).geometry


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
    columns = {str(column).lower(): column for column in units.columns if column != units.geometry.name}
    if region_column is not None and region_column.lower() not in columns:
        raise InputError(
            f"{path} has no column '{region_column}'. {suggestion(region_column, columns.values())}"
        )
    likely = [region_column.lower()] if region_column else [name for name in _NAME_COLUMNS if name in columns]
    if not likely and len(units) == 1:
        return pd.Series([path.stem])
    likely = likely or [name for name, column in columns.items() if units[column].dtype == "str"]
    if not likely or (len(likely) > 1 and likely[0] not in _NAME_COLUMNS):
        raise InputError(
            f"Which column of {path} names the regions? Set region_column (--region-column) "
            f"to one of: {', '.join(map(str, columns.values())) or 'it has none, so add one'}."
        )
    column = columns[likely[0]]
    names = units[column].astype("str").str.strip()
    if (unnamed := int((names.isna() | (names == "")).sum())) > 0:
        raise InputError(f"{path}: {unnamed} of its shapes have no name in the column '{column}'.")
    logger.info("%s: %d regions, named by the column '%s'", path.name, names.nunique(), column)
    return names


def _centre(shape: Any, towns: pd.DataFrame) -> Any:
    """Where a region's people are: the median of its towns by population, if that lies in the region."""
    weights = towns["population"].to_numpy() + 1
    if towns.empty:
        spot = shape.representative_point()
        return spot.y, spot.x
    points = towns[COORDINATES].to_numpy()
    median = np.quantile(points, 0.5, axis=0, weights=weights, method="inverted_cdf")
    return median if shapely.intersects_xy(shape, median[1], median[0]) else points[0]
