"""Parquet and GeoParquet: users' files, and the tables that the stages hand on.

`write_parquet` stands here and not in `write`, so that an edit to another writer retrains no model.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from isogloss.config.limits import MAX_CHUNK_BYTES, MAX_LINE_BYTES, MAX_PARQUET_RATIO
from isogloss.errors import InputError
from isogloss.files import atomic
from isogloss.tables.gis import with_points
from isogloss.tables.table import BATCH_ROWS, Layout, Tables, dig, refuse_swollen, tables_of_batches

_BYTES_FOR_A_ROW = 8  # even for an empty one


def write_parquet(table: pd.DataFrame, path: str | Path) -> None:
    with atomic(path) as draft, draft.open("wb") as file:
        stream_parquet([table], file)


def stream_parquet(
    chunks: Iterable[pd.DataFrame], file: IO[bytes], metadata: dict[str, str] | None = None
) -> None:
    import pyarrow.parquet as pq

    tables = (
        pa.Table.from_pandas(chunk, preserve_index=False).replace_schema_metadata(metadata)
        for chunk in chunks
    )
    first = next(tables, pa.table({}))
    with pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table.cast(first.schema))


def parquet_tables(path: Path, source: str, layout: Layout) -> Tables:
    import pyarrow.parquet as pq

    options = {"buffer_size": 2**20, "pre_buffer": False}  # else a whole row group is held
    with pq.ParquetFile(path, **options) as parquet:
        texts = [column.path for column in parquet.schema if column.physical_type == "BYTE_ARRAY"]
        with pq.ParquetFile(path, metadata=parquet.metadata, read_dictionary=texts, **options) as coded:
            metadata = parquet.metadata.metadata or {}
            tables = tables_of_batches(_batches(parquet, coded, path.stat().st_size, source), source, layout)
            if classes := _class_names(metadata, source):
                tables = (_with_class_names(table, classes, source) for table in tables)
            if geometry := _geometry_column(metadata, source):
                tables = with_points(tables, *geometry, source, layout)
            yield from tables


def _class_names(metadata: dict[bytes, bytes], source: str) -> dict[str, list[str]]:
    """Hugging Face's `datasets` stores a class as a number, and each column's names of classes here."""
    try:
        features = dig(json.loads(metadata.get(b"huggingface", b"{}")), "info.features") or {}
        return {
            column: list(map(str, feature["names"]))
            for column, feature in features.items()
            if dig(feature, "_type") == "ClassLabel"
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"Cannot read {source}: its Hugging Face metadata is broken.") from None


def _with_class_names(table: pd.DataFrame, classes: dict[str, list[str]], source: str) -> pd.DataFrame:
    for column, names in classes.items():
        if column in table and pd.api.types.is_integer_dtype(table[column]):
            numbers = table[column].to_numpy("int64", na_value=-1)  # -1 is also a hidden label
            if ((numbers < -1) | (numbers >= len(names))).any():
                raise InputError(
                    f"{source}: '{column}' has a number that is none of its {len(names)} classes."
                )
            table[column] = pd.array(names, dtype="str").take(numbers, allow_fill=True)
    return table


def _geometry_column(metadata: dict[bytes, bytes], source: str) -> tuple[str, Any] | None:
    """Its name and its coordinate system."""
    if b"geo" not in metadata:
        return None
    try:
        geo = json.loads(metadata[b"geo"])
        crs = geo["columns"][geo["primary_column"]].get("crs")
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"Cannot read {source}: its GeoParquet metadata is broken.") from None
    return geo["primary_column"], json.dumps(crs) if isinstance(crs, dict) else crs


def _batches(parquet: Any, coded: Any, size: int, source: str) -> Iterator[pa.RecordBatch | pa.Table]:
    """Batches that fit in memory. `coded` is the same file, with each repeated text read only once.

    Arrow sizes a batch by rows alone, and copies a repeated text to each: 8,192 rows of 90 kB take 740 MB.
    """
    metadata = parquet.metadata
    kept = [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]
    if not metadata.num_rows:
        yield parquet.schema_arrow.empty_table().select(kept)
        return
    groups = range(metadata.num_row_groups)
    stated_size = sum(metadata.row_group(group).total_byte_size for group in groups)
    refuse_swollen(stated_size, size, source, MAX_PARQUET_RATIO)
    rows = unpacked = 0
    for group in groups:
        # One row comes with the whole dictionary of the values that its group repeats.
        first = next(coded.iter_batches(1, [group], kept, use_threads=False), None)
        widest = sum(map(_longest_value, first.columns)) if first else 0
        if widest > MAX_LINE_BYTES:
            raise InputError(f"{source}: a row may hold {MAX_LINE_BYTES:,} bytes at most.")
        batch_rows = min(BATCH_ROWS, MAX_CHUNK_BYTES // (widest + 1))
        for batch in parquet.iter_batches(batch_rows, [group], kept, use_threads=False):
            rows, unpacked = rows + len(batch), unpacked + batch.nbytes + _BYTES_FOR_A_ROW * len(batch)
            refuse_swollen(unpacked / rows * metadata.num_rows, size, source, MAX_PARQUET_RATIO)
            yield batch


def _longest_value(cells: pa.Array) -> int:
    if isinstance(cells, pa.StructArray):
        return sum(map(_longest_value, cells.flatten()))
    if isinstance(cells, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        return _longest_value(cells.values)
    if isinstance(cells, pa.DictionaryArray) and not pa.types.is_primitive(cells.dictionary.type):
        return pc.max(pc.binary_length(cells.dictionary)).as_py() or 0
    return 0
