from pathlib import Path
from typing import Annotated

import typer

ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RegionColumn = Annotated[str | None, typer.Option(help="The boundary's column of region names.")]
TextColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column of posts. A nested field is named as record.text."),
]
LabelColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of regions or labels.")]
LatitudeColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of latitudes. In a pair, as coordinates.1.")
]
LongitudeColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of longitudes.")]
IdColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of the posts' ids.")]
Columns = Annotated[
    str,
    typer.Option(metavar="NAMES", help="The columns of a file with no header, as in author,lat,lon,text."),
]
