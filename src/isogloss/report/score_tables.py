"""Tables of how the methods did."""

from collections.abc import Iterable
from typing import get_args

import numpy as np
import pandas as pd

from isogloss.config import Metric
from isogloss.evaluation import result_paths as paths
from isogloss.evaluation.comparison import best_first
from isogloss.geo.distance import summarise_km
from isogloss.models.metrics import region_f1
from isogloss.report.built import methods_of
from isogloss.report.results import Results, UnavailableError
from isogloss.text.reading import Reading

MISTAKES = 15
CONFUSIONS = 10
QUOTED_CHARACTERS = 240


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
    table["text"] = pd.array(
        Reading().clean(table["text"].tolist()), dtype="str"
    )  # even if models read handles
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
