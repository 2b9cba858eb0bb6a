"""From a boundary file, or from the world's countries as shipped, to an area."""

import json
import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from isogloss.arrays import Array
from isogloss.config.areas import WORLD, boundary_path, country_codes
from isogloss.errors import InputError, suggestion
from isogloss.files import RESOURCES
from isogloss.geo.area import Area, containing
from isogloss.geo.distance import COORDINATES, weighted_quantile
from isogloss.geo.mask import LandMask
from isogloss.geo.meridian import mend_jumps, polygons_of, unwrap, unwrap_shapes
from isogloss.geo.names import region_key
from isogloss.geo.towns import gazetteer

logger = logging.getLogger(__name__)

# Where ISTAT, geoBoundaries, GADM and Eurostat keep a unit's name.
_NAME_COLUMNS = ("region", "den_reg", "shapename", "name_1", "nuts_name", "name")
_NEIGHBOUR_SHARE = 0.05
_COAST_DEGREES = 0.03  # coarse outlines leave many ports in the sea
_ISLET_SHARE = 0.01  # of the land: a smaller shape with no name is left out
_APART_DEGREES = 1

_OFFSHORE_DEGREES = 1.0  # the outlines are coarse, and lack the smallest islands


def build_area(area: str | Path, region_column: str | None = None) -> Area:
    """`area` is a shipped area's name, country codes, or any boundary file that geopandas reads."""
    if codes := country_codes(area):
        if region_column:
            raise InputError(
                f"region_column (--region-column) is for a boundary file, which '{area}' is not."
            )
        return assemble_area(",".join(codes), named_apart(world()[world()["country"].isin(codes)]))
    path = boundary_path(area)
    return (_shipped_area if path.is_relative_to(RESOURCES) else _area_of_file)(path, region_column)


def _area_of_file(path: Path, region_column: str | None) -> Area:
    return assemble_area(path.stem, _read_regions(path, region_column))


_shipped_area = cache(_area_of_file)  # cross-validation asks for it in every fold


def assemble_area(name: str, regions: pd.DataFrame) -> Area:
    """`regions` has one row for each: its `name`, its `geometry` in degrees, and perhaps `aliases`."""
    regions = regions.sort_values("name")
    names, shapes = regions["name"].tolist(), unwrap_shapes(regions["geometry"].to_numpy())
    shapely.prepare(shapes)
    mask = LandMask.rasterise(shapes)
    towns, owners = towns_within(shapes)
    points, people = towns[COORDINATES].to_numpy(), towns["population"].to_numpy()
    centres = [
        _centre(shape, points[owners == row], people[owners == row]) for row, shape in enumerate(shapes)
    ]
    others = zip(names, regions.get("aliases", []), strict=False)
    aliases = {region: list(spellings) for region, spellings in others if len(spellings)}
    outlines = shapely.to_geojson(shapes).tolist()
    return Area(name, names, outlines, mask.rectify(np.array(centres)), mask, towns, aliases)


def shipped_regions(area: str) -> pd.DataFrame:
    """`name, geometry` of an area that comes with the package. It is read without geopandas."""
    features = json.loads(boundary_path(area).read_bytes())["features"]
    names = [feature["properties"]["region"] for feature in features]
    shapes = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    return pd.DataFrame({"name": names, "geometry": shapes})


def _read_regions(path: Path, region_column: str | None) -> Any:
    import geopandas  # slow to import, and an area from the posts does without it
    from pyogrio.errors import DataLayerError, DataSourceError
    from pyproj.exceptions import ProjError

    try:
        layers = {name: units for name, units in _read_layers(path) if len(units)}
    except (DataSourceError, DataLayerError, ProjError, shapely.errors.ShapelyError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a boundary file: {error}") from error
    units = _choose_layer(path, layers, region_column)
    _check_extent(path, *units.total_bounds)
    names = _fill_names(
        path, _region_names(path, units, region_column), shapely.area(units.geometry.to_numpy())
    )
    named = geopandas.GeoDataFrame({"name": names.to_numpy()}, geometry=units.geometry.to_numpy()).dropna()
    named.geometry = unwrap_shapes(named.geometry.to_numpy())
    _tell_of_namesakes(path, named)
    return named.dissolve("name").reset_index()


def _read_layers(path: Path) -> Iterator[tuple[str, Any]]:
    import geopandas

    from isogloss.tables.gis import text_encoding

    if path.suffix.lower() in (".parquet", ".geoparquet"):
        yield path.stem, _polygons(geopandas.read_parquet(path))
        return
    for name in geopandas.list_layers(path).dropna()["name"]:
        encoding = text_encoding(str(path), name, str(path))
        yield name, _polygons(geopandas.read_file(path, layer=name, encoding=encoding))


def _polygons(units: Any) -> Any:
    """The units that have an extent, as valid, flat polygons in WGS 84."""
    units = units if units.crs is None else units.to_crs(4326)
    shapes = mend_jumps(shapely.force_2d(units.geometry.to_numpy()))
    shapes = shapely.make_valid(shapes, method="structure", keep_collapsed=False)
    for row in np.flatnonzero(shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION):
        shapes[row] = shapely.union_all(polygons_of(shapes[row]))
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


def _region_names(path: Path, units: Any, region_column: str | None) -> pd.Series:
    columns = _columns(units)
    if region_column and region_column.lower() not in columns:
        raise InputError(
            f"{path} has no column '{region_column}'. {suggestion(region_column, columns.values())}"
        )
    filled = [name for name, column in columns.items() if units[column].replace("", None).notna().any()]
    usual = [name for name in _NAME_COLUMNS if name in filled]
    usual.sort(key=lambda name: _names_in(units[columns[name]]).isna().mean() > 0.5)  # the half empty go last
    likely = [region_column.lower()] if region_column else usual
    if not likely and len(units) == 1:
        return pd.Series([path.stem])
    likely = likely or [name for name in filled if units[columns[name]].dtype == "str"]
    if not likely or (len(likely) > 1 and likely[0] not in _NAME_COLUMNS):
        raise InputError(
            f"Which column of {path} names the regions? Set region_column (--region-column) "
            f"to one of: {', '.join(map(str, columns.values())) or 'it has none, so add one'}."
        )
    column = columns[likely[0]]
    names = _names_in(units[column])
    if names.isna().all():
        raise InputError(
            f"{path}: none of its shapes has a name in the column '{column}'. "
            "Set region_column (--region-column) to another column."
        )
    logger.info("%s: %d regions, named by the column '%s'", path.name, names.nunique(), column)
    return names


def _names_in(column: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(column):  # as whole numbers are read when one is missing
        column = column.convert_dtypes()
    names = column.astype("str").str.strip()
    return names.mask(names == "")


def _fill_names(path: Path, names: pd.Series, sizes: Any) -> pd.Series:
    """Number the shapes that have no name. Islets stay without one."""
    unnamed = names.isna().to_numpy()
    large = unnamed & (sizes >= _ISLET_SHARE * sizes.sum())
    if unnamed.any():
        logger.warning(
            "%s has shapes with no name: %d small left out, and %d kept as 'unnamed 1' and so on.",
            path.name,
            (unnamed & ~large).sum(),
            large.sum(),
        )
    return names.mask(large, "unnamed " + pd.Series(large.cumsum(), names.index).astype("str"))


def _tell_of_namesakes(path: Path, named: Any) -> None:
    """Counties of one name in different states are seldom meant to be one region."""
    repeated = named[named["name"].duplicated(keep=False)]
    surroundings = shapely.buffer(
        shapely.envelope(repeated.geometry.to_numpy()), _APART_DEGREES / 2, quad_segs=1
    )
    apart = [
        name
        for name, rows in repeated.groupby("name").indices.items()
        if shapely.get_num_geometries(shapely.union_all(surroundings[rows])) > 1
    ]
    if apart:
        logger.warning(
            "%s: shapes that lie far apart have one name, and are merged into one region: %s. "
            "To keep them apart, set region_column (--region-column) to a column that tells them apart.",
            path.name,
            ", ".join(apart[:3]) + (f" and {len(apart) - 3:,} more" if apart[3:] else ""),
        )


@cache
def world() -> pd.DataFrame:
    """One row for each division: `name, aliases, country, country_name, geometry`."""
    table = pd.read_parquet(WORLD)
    return table.assign(geometry=shapely.from_wkb(table["geometry"]))


def named_apart(divisions: pd.DataFrame) -> pd.DataFrame:
    """Add the country's code to a name that two countries have: Limburg (BE) and Limburg (NL)."""
    shared = divisions["name"].map(region_key).duplicated(keep=False)
    longer = divisions["name"] + " (" + divisions["country"] + ")"
    return divisions.assign(name=divisions["name"].mask(shared, longer))


def divisions_at(points: Array) -> Array:
    """The row of `world()` that each point lies in or just off, or -1 for a point on the open sea."""
    shapes = world()["geometry"].to_numpy()
    found = containing(shapes, points)
    offshore = np.flatnonzero(found < 0)
    spots, spot_of = np.unique(points[offshore].round(1), axis=0, return_inverse=True)
    parts, owners = shapely.get_parts(shapes, return_index=True)
    near, part = shapely.STRtree(parts).query_nearest(
        shapely.points(spots[:, ::-1]), max_distance=_OFFSHORE_DEGREES, all_matches=False
    )
    nearest = np.full(len(spots), -1)
    nearest[near] = owners[part]
    found[offshore] = nearest[spot_of]
    return found


def towns_within(shapes: Array) -> tuple[pd.DataFrame, Array]:
    """The towns, largest first, and for each the index of its shape (-1 for a port just outside)."""
    west, south, east, north = shapely.total_bounds(shapes) + _COAST_DEGREES * pd.Series([-1, -1, 1, 1])
    towns = gazetteer()
    towns = towns.assign(longitude=unwrap(towns[COORDINATES].to_numpy(), (west + east) / 2)[:, 1])
    towns = towns[towns["latitude"].between(south, north) & towns["longitude"].between(west, east)]
    towns = towns.sort_values(["population", "name"], ascending=[False, True])
    spots = shapely.points(towns["longitude"], towns["latitude"])
    near = shapely.STRtree(spots).query(shapes, predicate="dwithin", distance=_COAST_DEGREES)[1]
    towns = towns.iloc[sorted(set(near))]
    owners = containing(shapes, towns[COORDINATES].to_numpy())
    # A country with few of the area's towns, and few of its own in the area, is only a neighbour.
    inside = towns[owners >= 0]
    here = (inside if len(inside) else towns)["countrycode"].value_counts()
    in_all = gazetteer()["countrycode"].value_counts()
    countries = here.index[here >= _NEIGHBOUR_SHARE * in_all[here.index].clip(upper=len(towns))]
    kept = towns["countrycode"].isin(countries).to_numpy()
    towns = towns[kept].drop(columns="countrycode").reset_index(drop=True)
    return towns.assign(aliases=pd.Series(towns["aliases"].tolist(), dtype=object)), owners[kept]


def _centre(shape: Any, towns: Array, people: Array) -> Any:
    """Where a region's people are: the median of its towns by population, if that lies in the region."""
    if not len(towns):
        spot = shape.representative_point()
        return spot.y, spot.x
    median = weighted_quantile(towns, 0.5, people + 1)
    return median if shapely.intersects_xy(shape, median[1], median[0]) else towns[0]
