"""Geometry: layers of points that are read in degrees, and polygons as GIS formats hold them."""

import logging
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from isogloss.arrays import Array
from isogloss.errors import InputError
from isogloss.tables.table import BATCH_ROWS, Layout, Tables, tables_of_batches

logger = logging.getLogger(__name__)

Encoding = Literal["geojson", "wkb"]

_BYTES = pa.large_binary()
# What comes before the count of a ring's points, a polygon's rings and a MultiPolygon's polygons.
_WKB_HEADS = (b"", b"\x01\x03\0\0\0", b"\x01\x06\0\0\0")
_JSON_HEAD = '{"type":"MultiPolygon","coordinates":[[[['
_JSON_SEPARATORS = ("],[", "]],[[", "]]],[[[")


def layer_tables(path: str, source: str, layout: Layout) -> Tables:
    """From a GeoPackage or a shapefile, whose `path` is as GDAL takes it."""
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        layers = {name: pyogrio.read_info(path, name) for name, _ in pyogrio.list_layers(path)}
        layer = layout.choose({name: about["fields"] for name, about in layers.items()}, "layer", source)
        with pyogrio.open_arrow(
            path,
            layer,
            return_fids=bool(layout.meaning(layers[layer]["fid_column"])),  # a GeoPackage's key is no field
            encoding=text_encoding(path, layer, source),
            batch_size=BATCH_ROWS,
            use_pyarrow=True,
        ) as (about, batches):
            first = next(batches, batches.schema.empty_table())
            tables = tables_of_batches(map(_validated, chain([first], batches)), source, layout)
            geometry = about["geometry_name"] or "wkb_geometry"
            yield from with_points(tables, geometry, about["crs"], source, layout)
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"Cannot read {source}: {error}") from None


def text_encoding(path: str, layer: str, source: str) -> str | None:
    """What to tell GDAL, which takes a shapefile with no .cpg for Latin-1. None leaves it to the file."""
    import pyogrio

    about = pyogrio.read_info(path, layer)
    if about["driver"] != "ESRI Shapefile":
        return None
    try:
        with pyogrio.open_arrow(path, layer, encoding="UTF-8", use_pyarrow=True) as (_, batches):
            for batch in batches:
                _validated(batch)
    except (pa.ArrowInvalid, UnicodeDecodeError):
        if about["encoding"] == "UTF-8":  # the file names its encoding, and GDAL converts from that
            return None
        raise InputError(
            f"{source} is not in UTF-8, and does not name its encoding. Beside the .shp file, put one of "
            "the same name that ends in .cpg and holds the encoding, such as CP1252 for Western Europe."
        ) from None
    return "UTF-8"


def _validated(batch: Any) -> Any:
    batch.validate(full=True)  # GDAL hands on bytes that are no UTF-8
    return batch


def with_points(tables: Tables, column: str, crs: str | None, source: str, layout: Layout) -> Tables:
    """The tables with `latitude` and `longitude` in place of their geometry `column`, if it holds points."""
    use_geometry, keep_shapes, warned = None, False, False
    for table in tables:
        if column not in table:
            yield table
            continue
        east, north, other_shapes = _points(pa.array(table[column]), source)
        if use_geometry is None:
            has_points = np.isfinite(east).any() and not other_shapes
            use_geometry = has_points or "latitude" not in layout.known(table.columns)
            keep_shapes = other_shapes
        if use_geometry:
            east, north = to_degrees(east, north, crs, source) if crs else (east, north)
            table = table.assign(latitude=north, longitude=east)
            if other_shapes and not warned:
                logger.warning("%s: shapes that are not points give no coordinates.", source)
                warned = True
        yield table if keep_shapes else table.drop(columns=column)


def _points(geometry: pa.Array, source: str) -> tuple[Any, Any, bool]:
    """Each point's x and y, and whether there are other shapes too."""
    import shapely

    if pa.types.is_struct(geometry.type):  # GeoArrow's points
        x, y, *_ = (part.to_numpy(zero_copy_only=False) for part in geometry.flatten())
        return x, y, False
    if pa.types.is_nested(geometry.type):
        return np.full(len(geometry), np.nan), np.full(len(geometry), np.nan), True
    try:
        shapes = shapely.from_wkb(geometry.to_numpy(zero_copy_only=False))
    except (shapely.errors.ShapelyError, TypeError) as error:
        raise InputError(f"Cannot read the geometry in {source}: {error}") from None
    corners = shapely.get_num_coordinates(shapes)
    x, y = np.where(corners[:, None] == 1, shapely.bounds(shapes)[:, :2], np.nan).T
    return x, y, bool((corners > 1).any())


def to_degrees(x: Any, y: Any, crs: str, source: str) -> tuple[Any, Any]:
    """Longitude and latitude in WGS 84."""
    from pyproj.exceptions import ProjError

    try:
        east, north = _transformer(crs).transform(x, y)
    except (ProjError, TypeError, ValueError):
        raise InputError(f"{source}: cannot turn its coordinates into degrees. Save it in WGS 84.") from None
    return np.round(east, 10), np.round(north, 10)  # what lies beyond is the noise of the projection


@cache
def _transformer(crs: str) -> Any:
    from pyproj import Transformer

    return Transformer.from_crs(crs, "OGC:CRS84", always_xy=True)


class MultiPolygons:
    """Shapes that share their points, as GeoJSON or well-known binary (WKB).

    Each point is spelled out only once. For 20,000 shapes of 100 points, shapely takes 2.5 times as long to
    make GeoJSON, and 4 times as long to make WKB.
    """

    def __init__(self, points: Array) -> None:
        self._texts = pa.array([f"{x},{y}" for x, y in points.tolist()], pa.large_string())
        self._bytes = _rows_as_bytes(points.astype("<f8"))

    def __call__(self, points: pa.Array, offsets: Sequence[Array], encoding: Encoding) -> pa.Array:
        """From the points' numbers, and where each ring, polygon and shape starts, as in GeoArrow."""
        if encoding == "geojson":
            parts = self._texts.take(points)
            for starts, separator in zip(offsets, _JSON_SEPARATORS, strict=True):
                parts = _grouped(parts, starts, separator)
            start, end, glue = (pa.scalar(text, parts.type) for text in (_JSON_HEAD, "]]]]}", ""))
            return pc.binary_join_element_wise(start, parts, end, glue, null_handling="replace")
        parts, nothing = self._bytes.take(points), pa.scalar(b"", _BYTES)
        for starts, head in zip(offsets, _WKB_HEADS, strict=True):
            counts, bodies = (
                _rows_as_bytes(np.diff(starts).astype("<u4")[:, None]),
                _grouped(parts, starts, ""),
            )
            parts = pc.binary_join_element_wise(pa.scalar(head, _BYTES), counts, bodies, nothing)
        return parts


def _grouped(parts: pa.Array, starts: Array, separator: str) -> pa.Array:
    return pc.binary_join(pa.LargeListArray.from_arrays(starts, parts), pa.scalar(separator, parts.type))


def _rows_as_bytes(table: Array) -> pa.Array:
    size = table.itemsize * table.shape[1]
    return pa.array(table.view(f"S{size}").ravel(), pa.binary(size)).cast(_BYTES)
