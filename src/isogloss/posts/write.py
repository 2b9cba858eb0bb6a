"""Posts and predictions out: as a table, as a shared task's submission, or as shards of a corpus."""

from pathlib import Path
from typing import Literal

import pandas as pd

from isogloss.files import atomic
from isogloss.geo.distance import COORDINATES
from isogloss.posts.stream import stream_rows
from isogloss.tables.parquet import write_parquet
from isogloss.tables.write import open_output, write_chunks, write_delimited, write_table

__all__ = ["write_chunks", "write_geolingit", "write_shards", "write_smg", "write_table"]


def write_geolingit(
    posts: pd.DataFrame, predictions: pd.DataFrame, subtask: Literal["a", "b"], path: str | Path
) -> None:
    """The test file with its label columns filled in. The scorer pairs rows by position."""
    labels = predictions[{"a": ["region"], "b": COORDINATES}[subtask]]
    table = pd.concat([part.reset_index(drop=True) for part in (posts[["id", "text"]], labels)], axis=1)
    with open_output(path) as file:
        write_delimited([table], file, "\t", for_spreadsheets=False)


def write_smg(predictions: pd.DataFrame, path: str | Path) -> None:
    """A point on each line, which the scorer pairs with the posts by position."""
    with open_output(path) as file:
        write_delimited([predictions[COORDINATES]], file, "\t", header=False)


def write_shards(corpus: Path, posts: int, folder: Path, text_column: str | None = None) -> None:
    """Cut a corpus into Parquet files of at most `posts` rows, whose names sort in its order."""
    with atomic(folder) as draft:
        for number, chunk in enumerate(stream_rows(corpus, posts, text_column=text_column)):
            write_parquet(chunk, draft / f"{number:08d}.parquet")
