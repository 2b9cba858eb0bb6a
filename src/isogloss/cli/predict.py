"""isogloss predict."""

import logging
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from isogloss.cli.options import Columns, IdColumn, ModelFolder, TextColumn
from isogloss.config import Metric
from isogloss.errors import InputError

logger = logging.getLogger(__name__)

Chunk = TypeVar("Chunk", bound=Sized)
_LOG_SECONDS = 10


def predict(
    folder: ModelFolder,
    file: Annotated[str | None, typer.Argument(help="Posts, or - for standard input.")] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text to locate. May be repeated.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help=".tsv, .csv, .jsonl, .parquet, .geojson or .gpkg. Default: print TSV."
        ),
    ] = None,
    metric: Annotated[Metric | None, typer.Option(help="What points aim at (atlas and stack).")] = None,
    balanced: Annotated[
        bool | None, typer.Option(help="Favour rare regions, for macro F1. Default: as in training.")
    ] = None,
    areas: Annotated[bool, typer.Option("--areas", help="Add each post's 80% area, as a polygon.")] = False,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add each region's probability.")
    ] = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    columns: Columns = "",
) -> None:
    """Locate posts."""
    import pandas as pd

    from isogloss.models.folder import is_model_file, load
    from isogloss.models.locating import locate_rows
    from isogloss.posts.stream import CHUNK_ROWS, stream_rows
    from isogloss.tables.write import shape_encoding, write_chunks

    if (file is None) == (text is None):
        raise InputError("Give either a file of posts (- for standard input) or --text.")
    if output and output.exists():
        if file and _is_input(output, file):
            raise InputError(f"{output} is the input. Choose another name for the output.")
        if is_model_file(output, folder):
            raise InputError(f"{output} is part of the model. Choose another name for the output.")
    if text is not None:
        try:
            chunks = iter([pd.DataFrame({"id": range(1, len(text) + 1), "text": text}).astype("str")])
        except UnicodeEncodeError:
            raise InputError("A --text is not valid UTF-8. Check your terminal's encoding.") from None
    else:
        rows = CHUNK_ROWS // 10 if areas else CHUNK_ROWS
        chunks = stream_rows(str(file), rows, text_column=text_column, id_column=id_column, columns=columns)

    encoding = shape_encoding(output) if areas else None

    def located() -> Iterator[pd.DataFrame]:  # lazy, so that a bad output is refused before the model is read
        yield from locate_rows(
            load(folder), chunks, metric, balanced=balanced, areas=encoding, probabilities=probabilities
        )

    live = sys.stderr.isatty() and (output is not None or not sys.stdout.isatty())
    try:
        write_chunks(counted(located(), live), output, shapes="area" if areas else None)
    except BrokenPipeError:  # `| head` has read enough. Typer would make that a failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _is_input(output: Path, file: str) -> bool:
    try:
        return os.path.samestat(
            output.stat(), os.fstat(sys.stdin.fileno()) if file == "-" else Path(file).stat()
        )
    except OSError:
        return False


def counted(chunks: Iterable[Chunk], live: bool) -> Iterator[Chunk]:
    """Pass chunks on, and show how many posts are done: in place if `live`, else in a line now and then."""
    done, began, shown = 0, time.monotonic(), False
    last = began
    for chunk in chunks:
        yield chunk
        done, now = done + len(chunk), time.monotonic()
        if now - last >= (0.5 if live else _LOG_SECONDS):
            line, last, shown = f"{done:,} posts, {done / (now - began):,.0f} a second", now, True
            if live:
                print(line, end="\033[K\r", file=sys.stderr, flush=True)
            else:
                logger.info(line)
    if shown:
        logger.info("Located %s posts in %.1f s%s", f"{done:,}", time.monotonic() - began, "\033[K" * live)
