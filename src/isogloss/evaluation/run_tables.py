"""The tables of a run: overlap with train, kept epochs, seeds, the learning curve and the summary."""

import logging
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

from isogloss.config import Metric
from isogloss.config.experiment import first_seed
from isogloss.errors import InputError
from isogloss.evaluation import result_paths as paths
from isogloss.evaluation.comparison import COLUMNS, best_first, compare, shown_score, verdict
from isogloss.evaluation.scores import SCORES, Outcomes, paired
from isogloss.geo.area import Area
from isogloss.models.card import read_record
from isogloss.posts.columns import ColumnNames
from isogloss.posts.groups import overlap
from isogloss.posts.read import read_gold, read_predictions, read_rows
from isogloss.posts.sample import MODEL_WRITTEN, SAMPLE_CAUTION
from isogloss.tables.delimited import unguard_formulas

logger = logging.getLogger(__name__)

_TEXT_COLUMNS = ["method", "split", "region", "feature", "data", "word", "variant", "name"]
_TRAINING_COLUMNS = [
    *["method", "best_epoch", "learning_rate", "batch_size"],
    *["classes", "train_reconstruction_km", "dev_reconstruction_km"],
]


def read_result(path: Path) -> pd.DataFrame:
    """A table that a run wrote as TSV."""
    # A word or a region may well be called "nan" or "null".
    types = dict.fromkeys(_TEXT_COLUMNS, "str")
    table = pd.read_csv(path, sep="\t", dtype=types, keep_default_na=False, na_values=[""])
    for name in table.columns.intersection(_TEXT_COLUMNS):
        table[name] = pd.array(unguard_formulas(pa.array(table[name], pa.large_string())), "str")
    return table


def overlap_table(train: pd.DataFrame, others: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """How many posts read like a training post, and how many are by a training post's author."""
    rows = []
    for split, posts in others.items():
        alike, by_same_author = (int(found.sum()) for found in overlap(train, posts))
        if alike:
            logger.warning("%d of the %d %s posts read like a post in train.", alike, len(posts), split)
        if by_same_author:
            logger.warning(
                "%d of the %d %s posts have an author in train.", by_same_author, len(posts), split
            )
        has_authors = "author" in posts and posts["author"].notna().any()
        rows.append((split, len(posts), alike, by_same_author if has_authors else None))
    table = pd.DataFrame(rows, columns=["split", "n", "also_in_train", "author_in_train"])
    return table.astype({"author_in_train": "Int64"})


def training_table(transformers: list[Path]) -> pd.DataFrame:
    rows = [read_record(model) | {"method": model.name} for model in transformers]
    return pd.DataFrame(rows, columns=_TRAINING_COLUMNS).astype({"classes": "Int64"})


def over_seeds(scores: pd.DataFrame) -> pd.DataFrame:
    """Mean and standard deviation of each method that was trained more than once."""
    groups = scores.groupby([scores["method"].map(first_seed), "split"], sort=False)
    spreads = {f"{name}_sd": (name, "std") for name in SCORES}
    summary = groups.agg(seeds=("n", "size"), **{name: (name, "mean") for name in SCORES}, **spreads)
    return summary[summary["seeds"] > 1].reset_index()


def outside_predictions(
    path: str, files: list[str], posts: pd.DataFrame, area: Area, names: ColumnNames
) -> pd.DataFrame:
    """Another system's predictions as a run's own methods write them, with a row for each of `posts`.

    The system answered all of `files`, the strays that `posts` lacks too.
    """
    predictions = read_predictions(path, area)
    # Gold has ids only if the files do, and so pairs as in `isogloss evaluate`. The posts always have them.
    gold = read_gold(files, None, may_lack_columns=True, **names._asdict())
    ids = read_rows(files, None, names, may_lack_columns=True)
    try:
        predictions = paired(gold, predictions).assign(id=ids["id"].array)
        table = posts[["id"]].merge(predictions[["id", "region", "latitude", "longitude"]], on="id")
        Outcomes.of(posts, table)  # a gap is told here, where the file has a name
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return table


def learning_curve(whole: Path, shares: dict[float, Path], methods: list[str], seed: int) -> pd.DataFrame:
    """The table of scores for each share's folder, and last for the whole experiment's."""
    scores = read_result(whole / paths.SCORES)
    scores = scores[scores["method"].isin(methods) & (scores["split"] != paths.POOLED)]
    tables = []
    for split, with_all in scores.groupby("split"):
        gold = pd.read_parquet(whole / paths.POSTS.format(split=split))
        for share, folder in shares.items():
            predictions = {
                method: pd.read_parquet(folder / paths.PREDICTIONS.format(method=method, split=split))
                for method in with_all["method"]
            }
            table = compare(gold, predictions, str(split), seed).assign(data=with_all["data"].array)
            tables.append(table.assign(share=share, train_posts=_training_posts(folder)))
        tables.append(with_all.assign(share=1.0, train_posts=_training_posts(whole)))
    curve = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return curve.reindex(columns=["share", "train_posts", *COLUMNS]).infer_objects()


def _training_posts(folder: Path) -> int:
    return len(pd.read_parquet(folder / paths.POSTS.format(split="train"), columns=["id"]))


def summary(results: Path, current: set[Path], metric: Metric = "mean_km") -> str:
    """The scores and the report's place, if they are `current`: a run may have had another target."""
    parts = []
    if results / paths.SCORES in current and len(scores := read_result(results / paths.SCORES)):
        parts.append(_shown(best_first(scores, metric)[["method", "split", "n", *SCORES]]))
        if len(spread := read_result(results / paths.SEEDS)):
            parts.append(f"Mean and standard deviation over seeds:\n{_shown(best_first(spread, metric))}")
        parts.append(verdict(scores, metric))
        if scores["data"].str.contains(MODEL_WRITTEN, na=False).any():
            parts.append(SAMPLE_CAUTION)
    if results / paths.PAGE in current:
        parts.append(f"Report: {results / paths.PAGE}")
    return "\n" + "\n\n".join(parts)


def _shown(table: pd.DataFrame) -> str:
    table = table.dropna(axis="columns", how="all")
    formats = {name: partial(shown_score, name) for name in table.select_dtypes(float)}
    return table.to_string(index=False, formatters=formats, na_rep="")
