"""isogloss train."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from isogloss.cli.options import (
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

logger = logging.getLogger(__name__)

_AREA = (
    "Country codes (US; DE,AT,CH), a boundary file, or italy, switzerland, germany-austria or bcms. "
    "Default: chosen from the posts."
)


def train(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Posts with regions or coordinates.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    area: Annotated[str | None, typer.Option(help=_AREA)] = None,
    dev: Annotated[list[Path] | None, typer.Option(help="Posts to weigh and calibrate on.")] = None,
    unlabelled: Annotated[
        list[Path] | None, typer.Option(help="More texts to read, without their labels. May be repeated.")
    ] = None,
    metric: Annotated[Metric, typer.Option(help="What points aim at by default.")] = "mean_km",
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Favour rare regions by default, for macro F1.")
    ] = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    latitude_column: LatitudeColumn = None,
    longitude_column: LongitudeColumn = None,
    id_column: IdColumn = None,
    columns: Columns = "",
    author_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of authors, or of places or threads.")
    ] = None,
    region_column: RegionColumn = None,
    handles: Annotated[
        bool, typer.Option("--handles", help="Read handles and addresses. The model can then locate people.")
    ] = False,
    place_names: Annotated[bool, typer.Option(help="Read the names of towns and regions.")] = True,
    shipped: Annotated[
        bool,
        typer.Option(help="Also learn from town names, and from model-written posts for Italy's regions."),
    ] = True,
    standard_language: Annotated[
        str, typer.Option(metavar="CODE", help="Such as de, or none. auto tells it from the posts.")
    ] = "auto",
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
) -> None:
    """Train the atlas."""
    from isogloss.config.areas import check_region_column
    from isogloss.config.experiment import AtlasRecipe
    from isogloss.geo.boundaries import build_area
    from isogloss.models import trainer
    from isogloss.models.declaration import TrainingInputs
    from isogloss.models.folder import check_replaceable, save
    from isogloss.posts.columns import ColumnNames
    from isogloss.posts.read import read_corpus, read_unlabelled, split_of, strays_table, tell_of_placing
    from isogloss.posts.reader_learning import learn_reader
    from isogloss.tables.write import write_table

    check_replaceable(output)
    check_region_column(area, region_column)
    strays_file = _strays_file(output, [*files, *(dev or []), *(unlabelled or [])])
    names = ColumnNames(
        text_column, author_column, label_column, latitude_column, longitude_column, id_column, columns
    )
    placed = read_corpus(
        {"train": files, "dev": dev} if dev else {"train": files},
        None if area is None else build_area(area, region_column),
        names,
    )
    texts = None
    if unlabelled:
        texts = read_unlabelled(unlabelled, names)
    tell_of_placing(placed, strays_file)
    if placed.set_aside:
        write_table(strays_table(placed), strays_file)

    posts, standard = split_of(placed, "train"), None if standard_language == "none" else standard_language
    inputs = TrainingInputs(
        recipe=AtlasRecipe(shipped=shipped),
        posts=posts,
        area=placed.area,
        dev=split_of(placed, "dev") if dev else None,
        metric=metric,
        seed=seed,
        balanced=balanced,
        unlabelled=texts,
        reader=learn_reader(posts, placed.area, handles=handles, place_names=place_names, standard=standard),
    )
    save(trainer.train(inputs), output)
    if not placed.set_aside:
        strays_file.unlink(missing_ok=True)  # it was the earlier model's
    logger.info("The model is in %s", output)


def _strays_file(model: Path, inputs: list[Path]) -> Path:
    """Beside the model and not in it: it quotes posts, and a model folder is for sharing."""
    folder = model.resolve() if model.name in ("", "..") else model
    path = folder.with_name(f"{folder.name}.strays.tsv")
    if path.resolve() in [file.resolve() for file in inputs]:
        raise InputError(f"{path} is where this model's strays are listed, and would be lost. Rename it.")
    return path
