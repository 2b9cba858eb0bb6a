"""train, predict and evaluate."""

import json
import logging
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from isogloss.cli.options import AsJson, ModelFolder, RegionColumn
from isogloss.cli.progress import counted
from isogloss.config.metric import Metric
from isogloss.errors import InputError

logger = logging.getLogger(__name__)


def train(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Posts with regions or coordinates.")
    ],
    area: Annotated[str, typer.Option(help="italy, switzerland, germany-austria, bcms, or a boundary file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    dev: Annotated[list[Path] | None, typer.Option(help="Posts to weigh and calibrate on.")] = None,
    metric: Annotated[Metric, typer.Option(help="What points aim at by default.")] = "mean_km",
    region_column: RegionColumn = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
) -> None:
    """Train the atlas."""
    from isogloss.config.recipes import AtlasRecipe
    from isogloss.geo.boundary import build_area
    from isogloss.models.atlas.training import train_atlas
    from isogloss.models.folder import check_replaceable, save
    from isogloss.posts.read import read_posts

    check_replaceable(output)
    built = build_area(area, region_column)
    posts, dev_posts = read_posts(files, built), read_posts(dev, built) if dev else None
    save(train_atlas(posts, dev_posts, built, AtlasRecipe(), metric, seed=seed), output)
    logger.info("The model is in %s", output)


def predict(
    folder: ModelFolder,
    file: Annotated[str | None, typer.Argument(help="Posts, or - for standard input.")] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text to locate. May be repeated.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help=".tsv, .csv, .jsonl, .parquet or .geojson. Default: print TSV."),
    ] = None,
    metric: Annotated[Metric | None, typer.Option(help="What points aim at (atlas and stack).")] = None,
    areas: Annotated[bool, typer.Option("--areas", help="Add each post's 80% area as GeoJSON.")] = False,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add each region's probability.")
    ] = False,
) -> None:
    """Locate posts."""
    import pandas as pd

    from isogloss.models.folder import is_model_file, load
    from isogloss.models.locating import locate_rows
    from isogloss.posts.stream import CHUNK_ROWS, stream_rows
    from isogloss.posts.write import write_chunks

    if (file is None) == (text is None):
        raise InputError("Give either a file of posts (- for standard input) or --text.")
    if output and output.exists():
        if file and Path(file).exists() and output.samefile(file):
            raise InputError(f"{output} is the input. Choose another name for the output.")
        if is_model_file(output, folder):
            raise InputError(f"{output} is part of the model. Choose another name for the output.")
    if text is not None:
        try:
            chunks = iter([pd.DataFrame({"id": range(1, len(text) + 1), "text": text}).astype("str")])
        except UnicodeEncodeError:
            raise InputError("A --text is not valid UTF-8. Check your terminal's encoding.") from None
    else:
        chunks = stream_rows(str(file), CHUNK_ROWS // 10 if areas else CHUNK_ROWS)

    def located() -> Iterator[pd.DataFrame]:  # lazy, so that a bad output is refused before the model is read
        yield from locate_rows(load(folder), chunks, metric, areas=areas, probabilities=probabilities)

    live = sys.stderr.isatty() and (output is not None or not sys.stdout.isatty())
    try:
        write_chunks(counted(located(), live), output)
    except BrokenPipeError:  # `| head` has read enough. Typer would make that a failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def evaluate(
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD...", help="Posts with their true labels.")],
    predictions: Annotated[Path, typer.Argument(help="Paired with gold by id, or else by position.")],
    as_json: AsJson = False,
    area: Annotated[
        str | None, typer.Option(help="Gives regions to posts and predictions that have only points.")
    ] = None,
    region_column: RegionColumn = None,
) -> None:
    """Score predictions: macro F1, and mean and median distance."""
    from isogloss.evaluation import scores
    from isogloss.posts.read import read_gold, read_predictions
    from isogloss.posts.sample import SAMPLE_CAUTION, sample_note

    built = None
    if area:
        from isogloss.geo.boundary import build_area

        built = build_area(area, region_column)
    result = scores.evaluate(read_gold(gold, built), read_predictions(predictions, built))
    if as_json:
        print(json.dumps(result))
    else:
        for name, value in result.items():
            print(f"{name:10} {'-' if value is None else round(value, 2 if 'km' in name else 4)}")
    if sample_note(gold):
        logger.info(SAMPLE_CAUTION)
