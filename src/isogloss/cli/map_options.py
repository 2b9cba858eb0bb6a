"""What the commands that draw maps share."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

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


def look_of(size: str | None, greyscale: bool, scale_bar: bool, title: str | None) -> dict[str, Any]:
    """The arguments of `Look`, checked."""
    from isogloss.drawing.look import Look

    try:
        sides = size and tuple(float(side) for side in re.split("[x×]", size.lower().removesuffix("cm")))
    except ValueError:
        raise InputError(f"Cannot read the size '{size}'. Give centimetres, as 16 or 16x12.") from None
    return vars(Look(sides or None, greyscale, scale_bar, title))


def check_outputs(folder: Path, *outputs: tuple[Iterable[Path | None] | None, tuple[str, ...]]) -> None:
    """Refuse a bad name before any work is done. Each argument pairs paths with the endings they may have."""
    from isogloss.findings.finding import checked_ending
    from isogloss.models.folder import is_model_file

    named = [
        (path, endings) for paths, endings in outputs for path in paths or () if path and str(path) != "-"
    ]
    for path, endings in named:
        checked_ending(path, endings)
        if path.exists() and is_model_file(path, folder):
            raise InputError(f"{path} is part of the model. Choose another name for the output.")
        if sum(path.resolve() == other.resolve() for other, _ in named) > 1:
            raise InputError(f"{path} is named twice. Give each output a name of its own.")


def save_all(finding: Any, outputs: list[Path] | None, look: dict[str, Any]) -> None:
    from isogloss.tables.write import write_table

    for path in outputs or [Path("-")]:
        if str(path) == "-":
            write_table(finding.rows, None)
        else:
            finding.save(path, **look)
