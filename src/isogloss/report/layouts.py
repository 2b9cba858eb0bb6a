"""Tables as a reader sees them, in HTML and LaTeX alike. The TSV files keep every column, unrounded."""

from dataclasses import dataclass, field, replace
from typing import Any, get_args

import pandas as pd

from isogloss.config import Metric
from isogloss.dialects.explanation import percent
from isogloss.evaluation.comparison import SIGNIFICANCE, shown_score
from isogloss.evaluation.scores import SCORES
from isogloss.report.results import MOST_LISTED, OURS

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

_BRIEF_WORDS = 12

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # Braces, because at the start of a row these would be read as part of the line break before it.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "†": r"\dag{}", "–": "--"}
    | {chr(code): " " for code in [*range(32), 127]}
)
_WRAPPED = {"text", "words", "features", "file"}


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


# The layouts that the sections name.


def scores(table: pd.DataFrame) -> Grid:
    sizes = table["split"].str.capitalize() + table["n"].map(" · {:,} posts".format)
    return grid(table, ["method", *SCORES, "coverage"], sizes + (" · " + table["data"]).fillna(""))


def published(table: pd.DataFrame) -> Grid:
    sets = table["data_set"] + " · recognised by its " + table["recognised_by"]
    ours = table["source"] == OURS
    given = [name for name in SCORES if table.loc[~ours, name].notna().any()]
    return grid(table.assign(emphasis=ours), ["system", *given, "train_posts", "source"], sets)


def region_f1(table: pd.DataFrame) -> Grid:
    sizes = table.groupby("region", sort=False)["n"].first()
    table = table[table["region"].isin(sizes.nlargest(MOST_LISTED).index)]
    methods = [Column("f1", method, True) for method in table["method"].unique()]
    rows = [
        [Cell(region), Cell(f"{count:,}"), *(Cell(f"{f1:.2f}", shade=f1) for f1 in f1s)]
        for (region, count), f1s in table.groupby(["region", "n"], sort=False)["f1"]
    ]
    return Grid([Column("region", "Region", False), Column("n", "Posts", True), *methods], {"": rows})


def surest(table: pd.DataFrame) -> Grid:
    shares = [
        Column("kept", f"Surest {share:.0%}" if share < 1 else "All", True)
        for share in table["kept"].unique()
    ]
    groups = {
        HEADINGS[metric]: [
            [Cell(method), *(Cell(f"{km:,.1f}") for km in errors)]
            for method, errors in table.groupby("method", sort=False)[metric]
        ]
        for metric in get_args(Metric)
    }
    return Grid([Column("method", "Method", False), *shares], groups)


def _word_lists(table: pd.DataFrame, column: str) -> Grid:
    lists = table.groupby(["method", "region"], sort=False)[column].agg(list).reset_index(name=f"{column}s")
    return grid(lists, ["region", f"{column}s"], "By " + lists["method"])


def mistakes(table: pd.DataFrame) -> Grid:
    return grid(table, ["text", "region", "predicted", "error_km", "confidence"], "By " + table["method"])


def confusions(table: pd.DataFrame) -> Grid:
    return grid(table, ["region", "predicted", "n", "share"], "By " + table["method"])


def seeds(table: pd.DataFrame) -> Grid:
    return grid(table, ["method", "split", "seeds", *SCORES])


def words(table: pd.DataFrame) -> Grid:
    return _word_lists(table, "word")


def features(table: pd.DataFrame) -> Grid:
    return _word_lists(table, "feature")


def learning_curve(table: pd.DataFrame) -> Grid:
    table = table[table["split"] == table["split"].max()]
    sizes = table["split"].str.capitalize() + table["train_posts"].map(" · trained on {:,} posts".format)
    return grid(table, ["method", *SCORES], sizes)


def variants_in_brief(table: pd.DataFrame) -> Grid:
    counts = table.groupby("variant", sort=False)["count"].sum().reset_index()
    return grid(counts.assign(share=counts["count"] / max(counts["count"].sum(), 1)))


def words_in_brief(table: pd.DataFrame) -> Grid:
    first = table[table["place_name"].astype(str).str.lower() != "true"].head(_BRIEF_WORDS)
    return grid(first, ["word", "region", "count", "morans_i", "q"])


def dialects_in_brief(table: pd.DataFrame) -> Grid:
    areas = table.groupby(["dialect", "name"]).agg(n=("posts", "sum"), stability=("stability", "mean"))
    return grid(areas.reset_index())


# LaTeX, for `\input` with the booktabs package.


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def latex_table(grid: Grid, caption: str) -> str:
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\begin{{tabular}}{{{''.join(map(_alignment, grid.columns))}}}",
        r"\toprule",
        _latex_row([Cell(column.heading) for column in grid.columns]),
    ]
    for heading, rows in grid.groups.items():
        lines.append(r"\midrule")
        if heading:
            lines.append(rf"\multicolumn{{{len(grid.columns)}}}{{l}}{{\emph{{{escaped(heading)}}}}} \\")
        lines += map(_latex_row, rows)
    lines += [r"\bottomrule", r"\end{tabular}", rf"\caption{{{escaped(caption)}}}", r"\end{table}", ""]
    return "\n".join(lines)


def _alignment(column: Column) -> str:
    return r"p{0.5\linewidth}" if column.name in _WRAPPED else "r" if column.numeric else "l"


def _latex_row(cells: list[Cell]) -> str:
    return " & ".join(map(_latex_cell, cells)) + r" \\"


def _latex_cell(cell: Cell) -> str:
    text = rf"\textbf{{{escaped(cell.text)}}}" if cell.bold else escaped(cell.text)
    return rf"{text} {{\scriptsize {escaped(cell.note)}}}" if cell.note else text
