"""isogloss map, words and dialects."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from isogloss.cli.options import ModelFolder
from isogloss.errors import InputError

Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output",
        "-o",
        help="A picture (.png, .svg, .pdf), a GIS layer (.geojson, .gpkg) or a table (.tsv, .csv, .jsonl, "
        ".parquet). May be repeated. Default: print TSV.",
    ),
]
Size = Annotated[
    str | None, typer.Option(metavar="CM", help="The picture's width, as 16, or size, as 16x12.")
]
Greyscale = Annotated[bool, typer.Option("--greyscale", "--grayscale", help="Draw in black and white.")]
ScaleBar = Annotated[bool, typer.Option(help="Draw a scale bar.")]
Title = Annotated[str | None, typer.Option(help="The picture's title.")]
Seed = Annotated[int, typer.Option(min=0, help="Seeds the resampling.")]

logger = logging.getLogger(__name__)


def look_of(size: str | None, greyscale: bool, scale_bar: bool, title: str | None) -> dict[str, Any]:
    """The arguments of `Look`, checked."""
    from isogloss.plot.style import Look

    try:
        sides = size and tuple(float(side) for side in re.split("[x×]", size.lower().removesuffix("cm")))
    except ValueError:
        raise InputError(f"Cannot read the size '{size}'. Give centimetres, as 16 or 16x12.") from None
    return vars(Look(sides or None, greyscale, scale_bar, title))


def _check_outputs(folder: Path, *outputs: tuple[Iterable[Path | None] | None, tuple[str, ...]]) -> None:
    """Refuse a bad name before any work is done. Each argument pairs paths with the endings they may have."""
    from isogloss.dialects.finding import checked_path
    from isogloss.models.folder import is_model_file

    named = [
        (path, endings) for paths, endings in outputs for path in paths or () if path and str(path) != "-"
    ]
    for path, endings in named:
        checked_path(path, endings)
        if path.exists() and is_model_file(path, folder):
            raise InputError(f"{path} is part of the model. Choose another name for the output.")
        if sum(path.resolve() == other.resolve() for other, _ in named) > 1:
            raise InputError(f"{path} is named twice. Give each output a name of its own.")


def _save_all(finding: Any, outputs: list[Path] | None, look: dict[str, Any]) -> None:
    from isogloss.tables.write import write_table

    for path in outputs or [Path("-")]:
        if str(path) == "-":
            write_table(finding.rows, None)
        else:
            finding.save(path, **look)


def map_variants(
    folder: ModelFolder,
    variants: Annotated[
        list[str], typer.Argument(metavar="VARIANT...", help="Words. 'ik|ick' joins spellings.")
    ],
    output: Outputs = None,
    isoglosses: Annotated[
        Path | None, typer.Option(help="Also write the areas inside the isoglosses: .geojson or .gpkg.")
    ] = None,
    size: Size = None,
    greyscale: Greyscale = False,
    scale_bar: ScaleBar = True,
    title: Title = None,
) -> None:
    """Map where each variant of a word is used, or how common one word is."""
    from isogloss.dialects.finding import ENDINGS, LAYERS, save_table
    from isogloss.dialects.variants import variant_map
    from isogloss.models.folder import load

    look = look_of(size, greyscale, scale_bar, title)
    _check_outputs(folder, (output, ENDINGS), ([isoglosses], LAYERS))
    found = variant_map(load(folder), variants)
    if output or not isoglosses:
        _save_all(found, output, look)
    if isoglosses:
        save_table(found.areas, isoglosses)


def words(
    folder: ModelFolder,
    output: Outputs = None,
    seed: Seed = 0,
    size: Size = None,
    greyscale: Greyscale = False,
    scale_bar: ScaleBar = True,
    title: Title = None,
) -> None:
    """List every word with where it is used, the most clearly regional first."""
    from isogloss.dialects.finding import ENDINGS
    from isogloss.dialects.words import regional_words
    from isogloss.models.folder import load

    look = look_of(size, greyscale, scale_bar, title)
    _check_outputs(folder, (output, ENDINGS))
    _save_all(regional_words(load(folder), seed=seed), output, look)


def dialects(
    folder: ModelFolder,
    k: Annotated[
        int | None, typer.Option("-k", help="How many areas. Default: as many as are stable.")
    ] = None,
    output: Outputs = None,
    continuum: Annotated[Path | None, typer.Option(help="Also draw the continuum: a picture.")] = None,
    borders: Annotated[
        Path | None, typer.Option(help="Also write the borders: a GIS layer or a table.")
    ] = None,
    words: Annotated[Path | None, typer.Option(help="Also write each area's telling words.")] = None,
    distances: Annotated[Path | None, typer.Option(help="Also write the matrix of distances.")] = None,
    seed: Seed = 0,
    size: Size = None,
    greyscale: Greyscale = False,
    scale_bar: ScaleBar = True,
    title: Title = None,
) -> None:
    """Find dialect areas. As a GIS layer, they can be another model's --area."""
    from isogloss.dialects.areas import dialect_areas
    from isogloss.dialects.finding import ENDINGS, LAYERS, PICTURES, TABLES, save_table
    from isogloss.models.folder import load

    look = look_of(size, greyscale, scale_bar, title)
    more = ([continuum], PICTURES), ([borders], LAYERS + TABLES), ([words, distances], TABLES)
    _check_outputs(folder, (output, ENDINGS), *more)
    found = dialect_areas(load(folder), k, seed=seed)
    for area in found.areas.itertuples():
        summary = area.dialect, area.region, f"{area.posts:,}", area.stability, area.words
        logger.info("%d %s (%s posts, stability %.2f): %s", *summary)
    if output or not (continuum or borders or words or distances):
        _save_all(found, output, look)
    if continuum:
        found.save_continuum(continuum, **look)
    if borders:
        save_table(found.borders, borders)
    if words:
        save_table(found.words, words)
    if distances:
        save_table(found.distances.rename(columns=str).reset_index(), distances)
