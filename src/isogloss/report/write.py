"""Writing the report: its figures, its tables, and the page that shows them."""

import textwrap

import pandas as pd

from isogloss.drawing.style import saved_figure
from isogloss.evaluation.result_paths import PAGE
from isogloss.files import atomic, save_text
from isogloss.report.contents import sections_of
from isogloss.report.grids import Grid
from isogloss.report.latex import latex_table
from isogloss.report.page import report_page
from isogloss.report.results import Results, UnavailableError
from isogloss.report.section import FigureSection, TableSection, function_named
from isogloss.tables.write import write_table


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
    save_text(results.folder / PAGE, report_page(results, grids, figures, missing))


def _write_figure(results: Results, section: FigureSection) -> str | None:
    if section.stored:
        with atomic(results.folder / section.path) as draft:
            draft.write_bytes((results.folder / section.stored).read_bytes())
        return None
    with saved_figure(results.folder / section.path) as figure:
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
