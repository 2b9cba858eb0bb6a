"""How each table is arranged for reading. The TSV files keep every column, unrounded."""

from typing import get_args

import pandas as pd

from isogloss.config import Metric
from isogloss.evaluation.scores import SCORES
from isogloss.report.grids import HEADINGS, Cell, Column, Grid, grid
from isogloss.report.published import OURS
from isogloss.report.results import MOST_LISTED

_BRIEF_WORDS = 12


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
