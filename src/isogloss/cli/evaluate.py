"""isogloss evaluate and isogloss compare."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from isogloss.cli.options import (
    AsJson,
    Columns,
    IdColumn,
    LabelColumn,
    LatitudeColumn,
    LongitudeColumn,
    RegionColumn,
    TextColumn,
)
from isogloss.config import Metric
from isogloss.errors import InputError

if TYPE_CHECKING:
    from isogloss.geo.area import Area

logger = logging.getLogger(__name__)

ScoringArea = Annotated[
    str | None, typer.Option(help="Gives regions to posts and predictions that have only points.")
]


def _scoring_area(area: str | None, region_column: str | None) -> "Area | None":
    if not area:
        return None
    from isogloss.geo.boundaries import build_area

    return build_area(area, region_column)


def evaluate(
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD...", help="Posts with their true labels.")],
    predictions: Annotated[Path, typer.Argument(help="Paired with gold by id, or else by position.")],
    as_json: AsJson = False,
    area: ScoringArea = None,
    region_column: RegionColumn = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    latitude_column: LatitudeColumn = None,
    longitude_column: LongitudeColumn = None,
    id_column: IdColumn = None,
    columns: Columns = "",
) -> None:
    """Score predictions: macro F1, and mean and median distance."""
    from isogloss.evaluation import scores
    from isogloss.posts.columns import ColumnNames
    from isogloss.posts.read import read_gold, read_predictions
    from isogloss.posts.sample import SAMPLE_CAUTION, sample_note

    built = _scoring_area(area, region_column)
    names = ColumnNames(
        text_column, None, label_column, latitude_column, longitude_column, id_column, columns
    )
    result = scores.evaluate(read_gold(gold, built, **names._asdict()), read_predictions(predictions, built))
    if as_json:
        print(json.dumps(result))
    else:
        for name, value in result.items():
            print(f"{name:10} {'-' if value is None else round(value, 2 if 'km' in name else 4)}")
    if sample_note(gold):
        logger.info(SAMPLE_CAUTION)


def compare(
    gold: Annotated[Path, typer.Argument(help="Posts with their true labels.")],
    predictions: Annotated[
        list[Path], typer.Argument(help="A file for each system, paired with gold by id or else by position.")
    ],
    metric: Annotated[Metric, typer.Option(help="What ranks systems that give points.")] = "mean_km",
    as_json: AsJson = False,
    area: ScoringArea = None,
    region_column: RegionColumn = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    latitude_column: LatitudeColumn = None,
    longitude_column: LongitudeColumn = None,
    id_column: IdColumn = None,
    columns: Columns = "",
    author_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Gold's column of authors, who are resampled whole.")
    ] = None,
) -> None:
    """Compare systems' predictions: scores, 95% intervals, and paired tests against the best."""
    from isogloss.evaluation.comparison import best_first, compare_files, with_intervals
    from isogloss.posts.columns import ColumnNames
    from isogloss.posts.read import read_gold, read_predictions
    from isogloss.posts.sample import SAMPLE_CAUTION, sample_note

    built = _scoring_area(area, region_column)
    names = ColumnNames(
        text_column, author_column, label_column, latitude_column, longitude_column, id_column, columns
    )
    posts = read_gold(gold, built, **names._asdict())
    tables = {name: read_predictions(path, built) for name, path in _named(predictions).items()}
    scores = best_first(compare_files(posts, tables), metric)
    as_rows = scores.drop(columns=["split", "data"])
    print(
        as_rows.to_json(orient="records", double_precision=15) if as_json else with_intervals(scores, metric)
    )
    if sample_note([gold]):
        logger.info(SAMPLE_CAUTION)


def _named(paths: list[Path]) -> dict[str, Path]:
    """By the first that tells them all apart: the file's name, its folder's, or the whole path."""
    for names in ([path.stem for path in paths], [path.parent.name for path in paths], [*map(str, paths)]):
        if all(names) and len(set(names)) == len(paths):
            return dict(zip(names, paths, strict=True))
    raise InputError("A file of predictions is named twice. Name each once.")
