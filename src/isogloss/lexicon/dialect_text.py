"""The table that every source of words becomes: `source, region, text`, as Parquet."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from isogloss.errors import InputError
from isogloss.files import atomic

OWN_FILE = "file:"  # how the source of a user's own file begins
DIALETTANDO = "dialettando"
_SCHEMA = pa.schema({"source": pa.string(), "region": pa.string(), "text": pa.string()})
_BATCH_ROWS = 10_000


def write_text(source: str, passages: Iterable[tuple[list[str], str]], out: Path, *, if_empty: str) -> None:
    """Write each (regions, text) once for each of its regions. Fail with `if_empty` if there is none."""
    rows = (
        {"source": source, "region": region, "text": text}
        for regions, text in passages
        for region in dict.fromkeys(regions)
    )
    batch = list(islice(rows, _BATCH_ROWS))
    if not batch:
        raise InputError(if_empty)
    with atomic(out) as draft, pq.ParquetWriter(draft, _SCHEMA, compression="zstd") as writer:
        while batch:
            writer.write_table(pa.Table.from_pylist(batch, _SCHEMA))
            batch = list(islice(rows, _BATCH_ROWS))


def read_text(path: Path) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        yield from file.iter_batches(_BATCH_ROWS, columns=_SCHEMA.names)
