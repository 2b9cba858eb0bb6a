"""The figures of one prediction file, and the golden file that pins them."""

import numpy as np
import pandas as pd
from scipy.stats import trim_mean
from sklearn.metrics import f1_score

from isogloss.evaluation.scores import Outcomes
from isogloss.files import ROOT
from isogloss.geo.distance import COORDINATES

GOLDEN = ROOT / "tests" / "golden" / "scores.tsv"
KEY = ["corpus", "system", "split"]
# How far another processor's rounding may move a figure: by so much, plus this share of it. Where many posts
# sit in one city, the median jumps by a fifth. So the midmean, the mean of the middle half, stands for it.
TOLERANCES = {
    "macro_f1": (0.01, 0),
    "weighted_f1": (0.01, 0),
    "mean_km": (0, 0.01),
    "midmean_km": (0, 0.02),
    "coverage": (0.01, 0),
    "log_loss": (0.0001, 0.005),
}
FIGURES = ["macro_f1", "weighted_f1", "median_km", "mean_km", "midmean_km", "coverage", "log_loss"]


def figures_of(gold, predictions):
    """Those of `FIGURES` that the two tables' columns allow. Their rows are in the same order."""
    outcomes = Outcomes.of(gold[["region", *COORDINATES]], predictions.drop(columns="id", errors="ignore"))
    figures = {name: outcomes.score(name) for name in ("median_km", "mean_km")}
    figures |= {"midmean_km": trim_mean(outcomes.errors_km, 0.25), "coverage": outcomes.coverage()}
    if predictions["region"].notna().all():
        # A text of DSL-ML may list two labels, and the task scores each. Else this is the usual F1.
        true, guessed = (table["region"].str.get_dummies(",") for table in (gold, predictions))
        guessed = guessed.reindex(columns=true.columns, fill_value=0)
        figures |= {f"{how}_f1": f1_score(true, guessed, average=how) for how in ("macro", "weighted")}
    if "confidence" in predictions:
        shares = predictions.filter(regex="^p_").assign(unknown=0.0)
        of_truth = shares.to_numpy()[np.arange(len(gold)), shares.columns.get_indexer("p_" + gold["region"])]
        figures["log_loss"] = -np.log(of_truth + 1e-9).mean()
    return figures


def moved(measured):
    """A line for each measured figure that is not the pinned one."""
    measured = measured.set_index(KEY).reindex(columns=FIGURES)
    pinned = pd.read_csv(GOLDEN, sep="\t", index_col=KEY).reindex(measured.index)
    lines = []
    for name, (amount, share) in TOLERANCES.items():
        holds = np.isclose(measured[name], pinned[name], share, amount, equal_nan=True)
        lines += [
            f"{', '.join(key)}, {name}: pinned {pinned.at[key, name]:.4f}, now {measured.at[key, name]:.4f}"
            for key in measured.index[~holds]
        ]
    return lines


def pin(measured):
    """Write these rows to the golden file, which keeps its others."""
    rows = pd.concat([pd.read_csv(GOLDEN, sep="\t"), measured]).drop_duplicates(KEY, keep="last")
    rows = rows.reindex(columns=KEY + FIGURES).sort_values(KEY)
    rows.to_csv(GOLDEN, sep="\t", index=False, float_format="%.4f")
