"""explain and serve."""

from pathlib import Path
from typing import Annotated

import typer

from isogloss.cli.options import ModelFolder


def explain(
    folder: ModelFolder,
    text: Annotated[str, typer.Argument(help="A post, or a single word.")],
    picture: Annotated[Path | None, typer.Option("--map", help="Draw the map: .png, .svg or .pdf.")] = None,
) -> None:
    """Show which words pulled a post where, and by how much."""
    from isogloss.models.folder import load
    from isogloss.report import explanation

    model = load(folder)
    print(explanation.explain(model, text))
    if picture:
        from isogloss.report.word_map import draw_map

        draw_map(model, text, picture)


def serve(
    folder: ModelFolder,
    host: Annotated[str, typer.Option(help="The default is reachable from this machine only.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Serve a map page and a JSON endpoint."""
    from isogloss.models.folder import load
    from isogloss.web import app

    app.serve(load(folder), host, port)
