"""A table as a reader sees it: headings, rounding and emphasis. HTML and LaTeX both start from this."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from isogloss.analysis.answers import percent
from isogloss.evaluation.comparison import SIGNIFICANCE, shown_score
from isogloss.evaluation.scores import SCORES

HEADINGS = {
    "n": "Posts",
    "macro_f1": "Macro F1",
    "mean_km": "Mean km",
    "median_km": "Median km",
    "train_posts": "Training posts",
    "best_epoch": "Epoch kept",
    "train_reconstruction_km": "Reconstruction km, train",
    "dev_reconstruction_km": "Reconstruction km, dev",
    "error_km": "Error km",
    "text": "Post",
    "also_in_train": "Read like a training post",
    "author_in_train": "By an author in train",
    "cpu_seconds": "CPU seconds",
    "memory_mb": "Peak MB",
    "sha256": "SHA-256",
    "morans_i": "Moran's I",
    "q": "q",
}
_FORMATS = {
    "kept": "{:.0%}",
    "share": "{:.0%}",
    "coverage": "{:.1%}",
    "stability": "{:.0%}",
    "morans_i": "{:.2f}",
    "q": "{:.1g}",
    "learning_rate": "{:.2g}",
    "seconds": "{:,.1f}",
    "cpu_seconds": "{:,.1f}",
}


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""  # set smaller, after the text
    bold: bool = False
    shade: float | None = None  # from 0 to 1
    words: list[str] = field(default_factory=list)  # the text, where it is a list


@dataclass(frozen=True)
class Column:
    name: str
    heading: str
    numeric: bool


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    groups: dict[str, list[list[Cell]]]  # rows, under a heading that may be empty


def shown(column: str, value: Any) -> str:
    if pd.isna(value) or isinstance(value, str):
        return "" if pd.isna(value) else value
    if column == "confidence":
        return percent(value)
    if "f1" in column or "_km" in column:
        return shown_score(column, value)
    return _FORMATS.get(column, "{:,.0f}").format(value)


def grid(table: pd.DataFrame, names: list[str] | None = None, groups: "pd.Series | None" = None) -> Grid:
    """The named columns, less any that is empty, with the rows grouped under the headings in `groups`."""
    names = [name for name in names or table if table[name].notna().any()]
    columns = [
        Column(
            name,
            HEADINGS.get(name, name.replace("_", " ").capitalize()),
            pd.api.types.is_numeric_dtype(table[name]),
        )
        for name in names
    ]
    rows: dict[str, list[list[Cell]]] = {}
    for heading, row in zip(
        [""] * len(table) if groups is None else groups, table.to_dict("records"), strict=True
    ):
        rows.setdefault(heading, []).append([_cell(name, row) for name in names])
    return Grid(columns, rows)


def _cell(name: str, row: dict[Any, Any]) -> Cell:
    value = row[name]
    if isinstance(value, list):
        return Cell(", ".join(value), words=value)
    cell = Cell(shown(name, value), bold=row.get("emphasis", False))
    if name not in SCORES or not cell.text:
        return cell
    if f"{name}_sd" in row:
        return replace(cell, note=f"± {shown(name, row[f'{name}_sd'])}")
    if f"{name}_low" in row:
        interval = f"{shown(name, row[f'{name}_low'])}–{shown(name, row[f'{name}_high'])}"
        p_value = row[f"{name}_p"]  # the best method has none
        return Cell(cell.text, ("† " if p_value >= SIGNIFICANCE else "") + interval, pd.isna(p_value))
    return cell
