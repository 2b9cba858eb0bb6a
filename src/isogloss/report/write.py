"""Writing the report: its figures, its tables, and one page that holds them all and runs no script."""

import base64
import textwrap
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from isogloss.evaluation.comparison import ranked_by, verdict
from isogloss.evaluation.result_paths import PAGE
from isogloss.evaluation.scores import SCORES
from isogloss.files import atomic, save_text
from isogloss.geo.area import Area
from isogloss.plot import style
from isogloss.posts.sample import SAMPLE_CAUTION
from isogloss.report.contents import (
    TEMPLATES,
    FigureSection,
    TableSection,
    chapters_of,
    function_named,
    sections_of,
)
from isogloss.report.layouts import HEADINGS, Grid, latex_table, shown
from isogloss.report.results import Results, UnavailableError, shareable_config
from isogloss.tables.write import write_table

_DPI = 200
_TITLES = {
    "bcms": "Bosnia and Herzegovina, Croatia, Montenegro and Serbia",
    "germany-austria": "Germany and Austria",
}


def write_report(results: Results) -> None:
    """Every section's files are written, as Snakemake needs: one that the data cannot fill says so."""
    figures, missing, grids = {}, {}, {}
    for section in sections_of(results.experiment):
        if isinstance(section, TableSection):
            if grid := _write_table(results, section):
                grids[section.name] = grid
        elif reason := _write_figure(results, section):
            missing[section.name] = reason
        else:
            figures[section.name] = results.folder / section.path
    save_text(results.folder / PAGE, _page(results, grids, figures, missing))


def _write_figure(results: Results, section: FigureSection) -> str | None:
    if section.stored:
        with atomic(results.folder / section.path) as draft:
            draft.write_bytes((results.folder / section.stored).read_bytes())
        return None
    with style.saved_figure(results.folder / section.path, _DPI) as figure:
        try:
            function_named(section.made_by)(figure, results)
        except UnavailableError as reason:
            figure.set_figheight(1)
            figure.text(0.5, 0.5, textwrap.fill(str(reason), 60), ha="center", va="center")
            return str(reason)
    return None


def _write_table(results: Results, section: TableSection) -> Grid | None:
    try:
        table = (
            results.read_table(section.stored) if section.stored else function_named(section.made_by)(results)
        )
    except UnavailableError:
        table = pd.DataFrame(columns=["method"])
    unmarked = section.holds_scores and results.model_written and "data" not in table
    write_table(table.assign(data=results.about()) if unmarked else table, results.folder / section.path)
    latex = results.folder / section.latex_path
    if table.empty:
        save_text(latex, "% This table has no rows in this experiment.\n")
        return None
    grid = function_named(section.layout)(table)
    about = results.about(*([results.split] if section.of_one_split else []))
    save_text(latex, latex_table(grid, f"{section.title}{f' ({about})' if about else ''}. {section.caption}"))
    return grid


def _page(
    results: Results, tables: dict[str, Grid], figures: dict[str, Path], missing: dict[str, str]
) -> str:
    """`missing` says, for each figure that could not be drawn, why."""
    return render(
        "report.html",
        experiment=results.experiment,
        area=area_title(results.area),
        sizes={split: len(posts) for split, posts in results.posts.items()},
        split=results.split,
        caution=SAMPLE_CAUTION if results.model_written else "",
        verdict=verdict(results.scores, results.experiment.metric),
        headlines=_headlines(results),
        tables=tables,
        figures={name: base64.b64encode(path.read_bytes()).decode() for name, path in figures.items()},
        missing=missing,
        chapters=chapters_of(results.experiment),
        config=shareable_config(results.experiment),
    )


def _headlines(results: Results) -> list[dict[str, str]]:
    scores = results.split_scores.set_index("method")
    headlines = []
    for name in SCORES:
        if scores[name].notna().any():
            method = ranked_by(scores, name).index[0]
            value, low, high = (shown(name, scores.at[method, name + end]) for end in ("", "_low", "_high"))
            headlines.append(
                {"name": HEADINGS[name], "method": method, "value": value, "low": low, "high": high}
            )
    return headlines


def render(template: str, folder: Path = TEMPLATES, **values: Any) -> str:
    """For the map page too. Whatever is put into a template is escaped."""
    environment = Environment(
        loader=FileSystemLoader([folder, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values, palette=style)


def area_title(area: Area) -> str:
    return _TITLES.get(area.name, area.name[:1].upper() + area.name[1:])
