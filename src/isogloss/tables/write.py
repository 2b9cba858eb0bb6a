"""Tables out, in the format that the file's ending names.

Text is made by Arrow's kernels, a whole column at a time. For 287,000 predictions, pandas takes 4 times as
long to write CSV and 6 times as long to write JSON Lines, and GDAL 7 times as long to write GeoJSON. Arrow's
own CSV writer puts every text in quotation marks.
"""

import gzip
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from json.encoder import encode_basestring
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from isogloss.errors import InputError
from isogloss.files import atomic
from isogloss.tables.delimited import FORMULA
from isogloss.tables.gis import Encoding
from isogloss.tables.parquet import stream_parquet

Chunks = Iterable[pd.DataFrame]

_ENDINGS = (".tsv", ".csv", ".jsonl", ".parquet", ".geojson", ".gpkg")
_COORDINATES = ["latitude", "longitude"]
_ROWS_AT_ONCE = 20_000
_BYTES_AT_ONCE = 8_000_000  # making text copies them several times
_TEXT = pa.large_string()
_SCALES = 10.0 ** np.arange(23)  # the powers of ten that a double holds exactly
_FORMULA_FIRST_BYTES = pa.array([bytes([byte]) for byte in b"'=+-@ \t\r\n\f\v"], pa.large_binary())
_NEGATIVE_NUMBER = r"^-\d+([.,]\d+)?([eE][+-]?\d+)?$"
_WKB_POINT = np.dtype([("little_endian", "u1"), ("kind", "<u4"), ("x", "<f8"), ("y", "<f8")])


def write_table(table: pd.DataFrame, path: str | Path | None) -> None:
    write_chunks([table], path)


def write_chunks(
    chunks: Chunks, path: str | Path | None, *, shapes: str | None = None, kind: str = "MultiPolygon"
) -> None:
    """Write tables of the same columns as one file. `None` or `-` is TSV on standard output.

    `shapes` names a column in the file's `shape_encoding`. A GIS format takes it in place of each row's
    point, and a GeoPackage also declares their `kind`. All geometry is in WGS 84, and may be null.
    """
    if path is None or str(path) == "-":
        sys.stdout.flush()
        write_delimited(chunks, sys.stdout.buffer, "\t")
        return
    ending, gzipped = format_ending(path)
    if ending not in _ENDINGS or (gzipped and ending == ".gpkg"):
        raise InputError(
            f"Cannot tell which format to write from the name {path}. "
            f"End it in one of {', '.join(_ENDINGS)}, and add .gz to compress any but the last."
        )
    if ending == ".gpkg":
        with _draft_file(path) as draft:
            _write_geopackage(chunks, draft, shapes, kind if shapes else "Point")
        return
    with open_output(path) as file:
        if ending == ".geojson":
            _write_geojson(chunks, file, shapes)
        elif ending == ".parquet":
            _write_geoparquet(chunks, file, shapes)
        elif ending == ".jsonl":
            file.writelines(_joined([*_json_object(rows), "\n"]) for rows in _slices(chunks))
        else:
            write_delimited(chunks, file, "," if ending == ".csv" else "\t")


def format_ending(path: str | Path) -> tuple[str, bool]:
    """The ending that tells a file's format, and whether the file is gzipped."""
    name = Path(path).name.lower()
    return Path(name.removesuffix(".gz")).suffix, name.endswith(".gz")


def shape_encoding(path: str | Path | None) -> Encoding:
    """The one in which this file holds shapes."""
    return "wkb" if path and format_ending(path)[0] in (".parquet", ".gpkg") else "geojson"


@contextmanager
def open_output(path: str | Path) -> Iterator[Any]:
    with _draft_file(path) as draft, draft.open("wb") as file:
        if format_ending(path)[1]:
            with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as packed:
                yield packed
        else:
            yield file


def _draft_file(path: str | Path) -> AbstractContextManager[Path]:
    if Path(path).is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    return atomic(path)


# CSV and TSV


def write_delimited(
    chunks: Chunks, file: IO[bytes], separator: str, *, header: bool = True, for_spreadsheets: bool = True
) -> None:
    for place, chunk in enumerate(chunks):
        if header and place == 0:
            file.write(_lines(pd.DataFrame([list(map(str, chunk.columns))]), separator, for_spreadsheets))
        for rows in _slices([chunk]):
            file.write(_lines(rows, separator, for_spreadsheets))
        file.flush()


def _lines(table: pd.DataFrame, separator: str, for_spreadsheets: bool) -> pa.Buffer:
    # Where decimals have commas, Excel splits a CSV at semicolons.
    special = '"\r\n\t' if separator == "\t" else '"\r\n\t,;'
    pieces: list[pa.Array | str] = []
    for _, column in table.items():
        cells = _as_arrow(column)
        if _is_number(cells):
            cells = _numbers(cells)
        else:
            cells = _guard_formulas(_texts(cells)) if for_spreadsheets else _texts(cells)
            cells = _quoted(cells, special)
        pieces += [cells, separator]
    return _joined([*pieces[:-1], "\n"])


def _guard_formulas(cells: pa.Array) -> pa.Array:
    """A leading apostrophe keeps a spreadsheet from running a cell."""
    first = pc.binary_slice(cells.cast(pa.large_binary()), 0, 1)
    suspects = pc.is_in(first, _FORMULA_FIRST_BYTES)  # quicker than the pattern
    if not pc.any(suspects).as_py():
        return cells
    some = cells.filter(suspects)
    runs = pc.and_not(
        pc.match_substring_regex(some, f"^{FORMULA}"), pc.match_substring_regex(some, _NEGATIVE_NUMBER)
    )
    return pc.replace_with_mask(
        cells, suspects, pc.if_else(runs, pc.utf8_replace_slice(some, 0, 0, "'"), some)
    )


def _quoted(cells: pa.Array, special: str) -> pa.Array:
    """Those that hold a special character are wrapped. Most columns have none, which one search shows."""
    every_cell = bytes(cells.buffers()[2] or b"")
    if not any(character in every_cell for character in special.encode()):
        return cells
    wrap = pc.match_substring_regex(cells, f"[{special}]").fill_null(False)
    wrapped = _concatenate(['"', pc.replace_substring(cells.filter(wrap), '"', '""'), '"'])
    return pc.replace_with_mask(cells, wrap, wrapped)


# JSON and GeoJSON


def _write_geojson(chunks: Chunks, file: IO[bytes], shapes: str | None) -> None:
    file.write(b'{"type":"FeatureCollection","features":[')
    for place, rows in enumerate(_slices(chunks)):
        geometry = _as_arrow(rows[shapes]).fill_null("null") if shapes else _json_points(rows)
        properties = _json_object(rows.drop(columns=shapes or _COORDINATES))
        features = _joined([',\n{"type":"Feature","geometry":', geometry, ',"properties":', *properties, "}"])
        file.write(features if place else features[1:])
    file.write(b"\n]}\n")


def _json_points(rows: pd.DataFrame) -> pa.Array:
    north, east = _degrees(rows, "GeoJSON")
    points = _concatenate(
        ['{"type":"Point","coordinates":[', _json_values(east), ",", _json_values(north), "]}"]
    )
    return pc.if_else(np.isfinite((north + east).to_numpy()), points, "null")


def _json_object(table: pd.DataFrame) -> list[pa.Array | str]:
    """The pieces of each row's JSON object, for `_joined`."""
    pieces: list[pa.Array | str] = ["{"]
    for place, (name, column) in enumerate(table.items()):
        pieces += [f"{',' if place else ''}{encode_basestring(str(name))}:", _json_values(column)]
    return [*pieces, "}"]


def _json_values(column: "pd.Series") -> pa.Array:
    cells = _as_arrow(column)
    if _is_number(cells):
        values = pc.if_else(pc.is_finite(cells), _numbers(cells), None)
    elif pa.types.is_nested(cells.type) or pa.types.is_boolean(cells.type):
        values = _texts(cells)
    else:
        texts = _texts(cells).to_pylist()
        values = pa.array([None if text is None else encode_basestring(text) for text in texts], _TEXT)
    return values.fill_null("null")


# GeoParquet and GeoPackage


def _write_geoparquet(chunks: Chunks, file: IO[bytes], shapes: str | None) -> None:
    """Plain Parquet, if the table has no place in it."""
    chunks = iter(chunks)
    first = next(chunks, pd.DataFrame())
    chunks = chain([first], chunks)
    if not shapes and not all(name in first and first[name].dtype.kind == "f" for name in _COORDINATES):
        stream_parquet(chunks, file)
        return
    name = shapes or _free_name("geometry", first.columns)
    about = {"encoding": "WKB", "geometry_types": [] if shapes else ["Point"]}
    stream_parquet(
        (chunk.assign(**{name: pd.arrays.ArrowExtensionArray(_wkb(chunk, shapes))}) for chunk in chunks),
        file,
        {"geo": json.dumps({"version": "1.1.0", "primary_column": name, "columns": {name: about}})},
    )


def _write_geopackage(chunks: Chunks, path: Path, shapes: str | None, kind: str) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    for place, chunk in enumerate(chunks):
        fields: dict[str, pa.Array] = {}
        for name, column in chunk.drop(columns=shapes or []).items():
            cells = _as_arrow(column)
            is_plain = _is_number(cells) or pa.types.is_boolean(cells.type)
            fields[_free_name(str(name), fields)] = cells if is_plain else _texts(cells)
        geometry, key = _free_name("geom", fields), _free_name("fid", fields)
        try:
            pyogrio.write_arrow(
                pa.table(fields | {geometry: _wkb(chunk, shapes)}),
                path,
                driver="GPKG",
                geometry_name=geometry,
                geometry_type=kind,
                crs="EPSG:4326",
                append=place > 0,
                layer_options={} if place else {"GEOMETRY_NAME": geometry, "FID": key},
            )
        except (DataSourceError, DataLayerError) as error:
            reason = str(error).rpartition("failed: ")[2]  # after the SQL statement
            raise InputError(f"Cannot write {path.name}: {reason}") from None


def _free_name(name: str, taken: Iterable[str]) -> str:
    """A GeoPackage does not tell names apart by their case."""
    lower = {str(each).lower() for each in taken}
    while name.lower() in lower:
        name += "_"
    return name


def _degrees(rows: pd.DataFrame, format_name: str) -> list["pd.Series"]:
    if not set(_COORDINATES) <= set(rows):
        raise InputError(f"{format_name} needs latitude and longitude columns. Choose another format.")
    return [rows[name].astype(float) for name in _COORDINATES]


def _wkb(rows: pd.DataFrame, shapes: str | None) -> pa.Array:
    if shapes:
        return _as_arrow(rows[shapes]).cast(pa.binary())
    # Point by point, shapely takes twice as long as all the rest of writing Parquet.
    points = np.ones(len(rows), _WKB_POINT)
    points["y"], points["x"] = _degrees(rows, "A GeoPackage")
    unknown = ~np.isfinite(points["x"] + points["y"])
    cells = pa.array(points.view(f"S{points.itemsize}"), pa.binary(points.itemsize), mask=unknown)
    return cells.cast(pa.binary())


# Whole columns as text


def _slices(chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for chunk in chunks:
        row_bytes = chunk.memory_usage().sum() // max(len(chunk), 1) + 1
        rows = int(np.clip(_BYTES_AT_ONCE // row_bytes, 1, _ROWS_AT_ONCE))
        for start in range(0, len(chunk), rows):
            yield chunk.iloc[start : start + rows]


def _joined(pieces: Sequence[pa.Array | str]) -> pa.Buffer:
    """The bytes of every row's pieces, one row after another."""
    rows = _concatenate(pieces)
    return rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py()]


def _concatenate(pieces: Sequence[pa.Array | str]) -> pa.Array:
    typed = [pa.scalar(piece, _TEXT) if isinstance(piece, str) else piece for piece in [*pieces, ""]]
    return pc.binary_join_element_wise(*typed, null_handling="replace")


def _as_arrow(column: "pd.Series") -> pa.Array:
    cells = pa.array(column, from_pandas=True)
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells


def _is_number(cells: pa.Array) -> bool:
    return bool(pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type))


def _numbers(cells: pa.Array) -> pa.Array:
    """Floats keep six decimals, or six significant digits where that is more."""
    if pa.types.is_floating(cells.type):
        values = cells.to_numpy(zero_copy_only=False).astype(float)
        with np.errstate(all="ignore"):
            decimals = np.nan_to_num(5 - np.floor(np.log10(np.abs(values))), posinf=0, neginf=0)
            scale = _SCALES[np.clip(decimals, 6, 22).astype(int)]
            exact = (np.abs(values) > 1e9) | (decimals > 22)
            cells = pa.array(np.where(exact, values, np.rint(values * scale) / scale), from_pandas=True)
    return cells.cast(_TEXT)


def _texts(cells: pa.Array) -> pa.Array:
    if pa.types.is_nested(cells.type):
        values = cells.to_pylist()
        return pa.array(
            [None if each is None else json.dumps(each, ensure_ascii=False, default=str) for each in values],
            _TEXT,
        )
    if cells.type in (pa.binary(), pa.large_binary()):
        return pa.array([None if each is None else each.hex() for each in cells.to_pylist()], _TEXT)
    return cells.cast(_TEXT)
