"""What the report's tables hold: scores, published results, telling words, and the record of the run."""

import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import distributions
from typing import get_args

import numpy as np
import pandas as pd

from isogloss import __version__
from isogloss.config import Metric
from isogloss.dialects.sites import Sites
from isogloss.dialects.words import RegionalWords, regional_words
from isogloss.errors import InputError
from isogloss.evaluation import result_paths as paths
from isogloss.evaluation.comparison import best_first
from isogloss.evaluation.result_paths import POOLED
from isogloss.evaluation.scores import SCORES
from isogloss.files import digest, file_hash
from isogloss.geo.distance import summarise_km
from isogloss.models.folder import load
from isogloss.models.targets import region_f1
from isogloss.report.contents import PUBLISHED, methods_of
from isogloss.report.results import MOST_LISTED, OURS, Results, UnavailableError, without_secrets
from isogloss.text.reader import Reading

MISTAKES = 15
CONFUSIONS = 10
QUOTED_CHARACTERS = 240
WORDS = 10
_MOST_COUNTED_POSTS = 100_000
_PUBLISHED_COLUMNS = ["data_set", "recognised_by", "system", "source", "train_posts", *SCORES]
_PACKAGES = ["snakemake", "torch", "transformers", "tokenizers", "scikit-learn", "numpy", "scipy", "pandas"]


def f1_by_region(results: Results) -> pd.DataFrame:
    """Long form, because a method may have any name, `region` included."""
    names, rows = results.region_names, []
    for method in results.ranked("macro_f1"):
        gold, predicted = results.regions(method)
        scores, support = region_f1(gold, predicted, len(names)), np.bincount(gold)
        rows += [(method, names[at], support[at], scores[at]) for at in np.flatnonzero(support)]
    return pd.DataFrame(rows, columns=["method", "region", "n", "f1"])


def commonest_confusions(results: Results) -> pd.DataFrame:
    """`share` is of the true region's posts."""
    method, names = results.ranked("macro_f1")[0], np.array(results.region_names, dtype=object)
    gold, predicted = results.regions(method)
    pairs = pd.DataFrame({"region": names[gold], "predicted": names[predicted]}, dtype="str")
    table = pairs[gold != predicted].groupby(["region", "predicted"]).size().reset_index(name="n")
    table = table.nlargest(CONFUSIONS, "n")
    sizes = pairs["region"].value_counts()[table["region"]].to_numpy()
    return table.assign(share=table["n"] / sizes, method=method)


def errors_when_sure(results: Results, shares: Iterable[float] = (0.1, 0.25, 0.5, 1.0)) -> pd.DataFrame:
    """For each method that knows how sure it is, the error of the surest share of posts."""
    rows = []
    for method in results.ranked(results.experiment.metric):
        placed = results.placed(method).dropna(subset="doubt")
        if placed["doubt"][placed["doubt"] != 0].nunique() < 2:  # any method is unsure of foreign text
            continue
        # Shuffled first, so that ties are not settled by the order of the file.
        placed = placed.sample(frac=1, random_state=results.experiment.seed)
        errors = placed.sort_values("doubt", kind="stable")["error_km"].to_numpy()
        for share in shares:
            kept = errors[: max(round(share * len(errors)), 1)]
            rows.append((method, share, len(kept), *(summarise_km(kept, name) for name in get_args(Metric))))
    if not rows:
        raise UnavailableError("None of these methods says how sure it is.")
    return pd.DataFrame(rows, columns=["method", "kept", "n", *get_args(Metric)])


def worst_mistakes(results: Results) -> pd.DataFrame:
    gold = results.gold
    has_places = results.area.has_map and gold["latitude"].notna().any()
    method = results.ranked(results.experiment.metric if has_places else "macro_f1")[0]
    outcomes = results.outcomes(method).rename(columns={"region": "predicted"})
    table = gold[["id", "text", "region"]].join(
        outcomes.reindex(columns=["predicted", "error_km", "confidence"])
    )
    wrong = table["error_km"] > 0 if has_places else table["region"] != table["predicted"]
    table = table[wrong & table["region"].notna()]
    table = table.sort_values(["error_km", "confidence"], ascending=False).head(MISTAKES)
    # Without handles, even if the models read them.
    table["text"] = pd.array(Reading().clean(table["text"].tolist()), dtype="str")
    cut = table["text"].str[: QUOTED_CHARACTERS - 1] + "…"
    return table.assign(
        text=table["text"].mask(table["text"].str.len() > QUOTED_CHARACTERS, cut), method=method
    )


def sorted_scores(results: Results) -> pd.DataFrame:
    return best_first(results.scores, results.experiment.metric)


def strongest_features(results: Results) -> pd.DataFrame:
    methods = methods_of(results.experiment, "logreg", "lexicon")
    tables = [results.read_table(paths.FEATURES.format(method=name)).assign(method=name) for name in methods]
    return pd.concat(tables, ignore_index=True)


def fingerprint(texts: "pd.Series") -> str:
    """Ignores the posts' order, and all but their ASCII letters: copies differ in spaces and quoting."""
    letters = sorted(texts.str.replace("[^A-Za-z]+", "", regex=True))
    return digest("\n".join(letters))[:16]


def published_for(posts: pd.DataFrame, area: str, split: str) -> pd.DataFrame:
    """The rows of published.tsv for these posts. Without a fingerprint, area, split and size decide."""
    rows = pd.read_csv(PUBLISHED, sep="\t", dtype={"fingerprint": "str"})
    rows = rows[rows["n"] == len(posts)]
    if rows.empty:
        return rows
    unseen = rows["fingerprint"].isna()
    same_texts = rows["fingerprint"] == fingerprint(posts["text"])
    rows = rows[same_texts | (unseen & (rows["area"] == area) & (rows["split"] == split))]
    return rows.assign(
        data_set=rows["data_set"] + " " + rows["split"],
        recognised_by=unseen[rows.index].map({True: "area and size", False: "texts"}),
    )


def beside_published(results: Results) -> pd.DataFrame:
    """Each of our methods follows the published system that it rebuilds."""
    tables = []
    trained_here = results.scores[results.scores["method"].isin(results.experiment.run)]
    for split, scores in reversed(list(trained_here.groupby("split"))):
        theirs = published_for(results.posts[split], results.area.name, split)
        if theirs.empty or split == POOLED:  # the published systems did not train on these posts' folds
            continue
        ours = scores.assign(
            system=scores["method"],
            source=OURS,
            train_posts=len(results.posts["train"]),
            **theirs[["data_set", "recognised_by"]].iloc[0],
        )
        both = pd.concat([theirs, ours], ignore_index=True)
        order = pd.Index(scores["method"]).get_indexer(both["method"])
        tables.append(both.iloc[order.argsort(kind="stable")][_PUBLISHED_COLUMNS])
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_PUBLISHED_COLUMNS)


def telling_words(results: Results) -> pd.DataFrame:
    """From an atlas's word counts, or else from counts of the training posts with each region as one site."""
    train, seed = results.posts["train"], results.experiment.seed
    listed = train["region"].value_counts().index[:MOST_LISTED]
    for method in methods_of(results.experiment, "atlas")[:1]:
        atlas = load(results.folder / paths.MODEL.format(method=method))
        with suppress(InputError):  # it has too few counts, or none
            words = regional_words(atlas, seed=seed).telling(WORDS)
            return words[words["region"].isin(listed)].assign(method=method)
    train = train[train["region"].isin(listed)]
    sites = Sites.of_regions(
        train.sample(min(len(train), _MOST_COUNTED_POSTS), random_state=seed), results.area
    )
    if sites.counts.words.empty:
        return pd.DataFrame(columns=["word", "region", "method"])
    return RegionalWords(sites, seed).telling(WORDS).assign(method="word counts")


def data_files(results: Results) -> pd.DataFrame:
    rows = [(split, without_secrets(name), file_hash(path)) for split, name, path in results.sources]
    return pd.DataFrame(rows, columns=["split", "file", "sha256"])


def versions(_: Results) -> pd.DataFrame:
    installed = {name: found.version for name in _PACKAGES for found in distributions(name=name)}
    rows = {"isogloss": __version__, "Python": platform.python_version()} | installed
    return pd.DataFrame(rows.items(), columns=["package", "version"])


def steps(results: Results) -> pd.DataFrame:
    folder, rows = results.folder / paths.BENCHMARKS, []
    listed = results.folder / paths.STEPS  # not there if Snakemake ran with --no-hooks
    for name in listed.read_text(encoding="utf-8").splitlines() if listed.is_file() else []:
        if (path := folder / name).is_file():
            measured = pd.read_csv(path, sep="\t", na_values=["-"]).iloc[-1]
            rows.append(
                (name.removesuffix(".tsv").replace("/", " "), *measured[["s", "cpu_time", "max_rss"]])
            )
    table = pd.DataFrame(rows, columns=["step", "seconds", "cpu_seconds", "memory_mb"])
    return table.sort_values("seconds", ascending=False)
