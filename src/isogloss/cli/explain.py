"""isogloss explain and serve."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from isogloss.cli.maps import Greyscale, ScaleBar, Size, Title, look_of
from isogloss.cli.options import ModelFolder

if TYPE_CHECKING:
    from isogloss.dialects.explanation import Explanation


def explain(
    folder: ModelFolder,
    text: Annotated[str, typer.Argument(help="A post, or a single word.")],
    picture: Annotated[Path | None, typer.Option("--map", help="Draw the map: .png, .svg or .pdf.")] = None,
    size: Size = None,
    greyscale: Greyscale = False,
    scale_bar: ScaleBar = True,
    title: Title = None,
) -> None:
    """Show which words pulled a post where, and by how much."""
    from isogloss.dialects import explanation
    from isogloss.dialects.finding import atlas_of
    from isogloss.models.folder import load

    look, model = look_of(size, greyscale, scale_bar, title), load(folder)
    if picture:
        from isogloss.dialects.post_map import draw_map

        draw_map(model, text, picture, **look)
        if atlas_of(model) is None:
            return
    _print_explanation(explanation.explain(model, text), has_map=model.area.has_map)


def _print_explanation(explained: "Explanation", *, has_map: bool) -> None:
    from isogloss.dialects.explanation import NO_EVIDENCE, percent

    found = explained.prediction
    if not found.evidence:
        print(NO_EVIDENCE)
        return
    headline = f"{found.region} ({percent(found.confidence or 0)})"
    if has_map:
        near = f", near {found.town}" if found.town else ""
        headline += f"{near}: {found.latitude:.3f}, {found.longitude:.3f}"
        headline += f"\n80% likely within {found.radius_km:,.0f} km"
    print(headline)
    print("Likeliest:", ", ".join(f"{region} {percent(share)}" for region, share in found.likeliest(3)))
    words = [
        (word.word, word.pull, f"{word.region} {word.region_pull:+.2f}" if word.region else "")
        for word in explained.words
    ]
    sums = [
        ("all words", explained.together, ""),
        ("the rest", explained.rest, "(calibration and second stage)"),
    ]
    width, heading = max(len(row[0]) for row in words + sums), f"to {found.region}"
    print(f"\n{'word':{width}}  {heading}  pulls most to (log odds)")
    for number, (name, pull, remark) in enumerate(words + sums):
        print("\n" * (number == len(words)) + f"{name:{width}}  {pull:+{len(heading)}.2f}  {remark}".rstrip())


def serve(
    folder: ModelFolder,
    host: Annotated[str, typer.Option(help="The default is reachable from this machine only.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Serve a map page and a JSON endpoint."""
    from isogloss.models.folder import load
    from isogloss.web import app

    app.serve(load(folder), host, port, folder.resolve().name)
