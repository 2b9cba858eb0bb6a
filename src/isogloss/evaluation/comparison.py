"""The table of scores: bootstrap intervals, a paired test against the best method, and spread over seeds."""

import numpy as np
import pandas as pd

from isogloss.config.load import first_seed
from isogloss.evaluation.scores import SCORES, Outcomes
from isogloss.models.metrics import cost

RESAMPLES = 1000
COLUMNS = [
    *["method", "split", "n", *SCORES],
    *[f"{score}_{part}" for score in SCORES for part in ("low", "high", "p")],
    *["coverage", "data"],
]


def compare(
    gold: pd.DataFrame, predictions: dict[str, pd.DataFrame], split: str, seed: int, data: str = ""
) -> pd.DataFrame:
    """A row for each method, or none if `gold` has no labels. `data` is a note on where the posts are from.

    `<score>_low` and `_high` bound a 95% interval. `_p` is the two-sided p-value of the gap to the best
    method, with every method scored on the same resamples.
    """
    if gold["region"].isna().all():
        return pd.DataFrame(columns=COLUMNS)
    outcomes = [Outcomes.of(gold, table) for table in predictions.values()]
    table = pd.DataFrame({"method": list(predictions), "split": split, "data": data})
    table["n"] = [outcome.count for outcome in outcomes]
    table["coverage"] = [outcome.coverage() for outcome in outcomes]
    for name in SCORES:
        table[name] = [outcome.score(name) for outcome in outcomes]
        if table[name].notna().all():
            table[[f"{name}_low", f"{name}_high", f"{name}_p"]] = _bootstrap(
                outcomes, name, table[name], seed
            )
    return table.reindex(columns=COLUMNS)


def _bootstrap(outcomes: list[Outcomes], name: str, scores: pd.Series, seed: int) -> np.ndarray:
    generator, count = np.random.default_rng(seed), len(outcomes[0].gold)
    resamples = (generator.integers(count, size=count) for _ in range(RESAMPLES))
    draws = np.array([[outcome.score(name, rows) for outcome in outcomes] for rows in resamples])
    draws = draws[~np.isnan(draws).any(axis=1)]
    best = int(cost(name, scores).argmin())
    gaps = draws - draws[:, [best]]
    rarer_side = np.minimum((gaps <= 0).sum(axis=0), (gaps >= 0).sum(axis=0))
    p_values = np.minimum(2 * (rarer_side + 1) / (len(draws) + 1), 1)
    p_values[best] = np.nan
    return np.column_stack([*np.quantile(draws, [0.025, 0.975], axis=0), p_values])


def over_seeds(scores: pd.DataFrame) -> pd.DataFrame:
    """Mean and standard deviation of each method that was trained more than once."""
    groups = scores.groupby([scores["method"].map(first_seed), "split"], sort=False)
    spreads = {f"{name}_sd": (name, "std") for name in SCORES}
    summary = groups.agg(seeds=("n", "size"), **{name: (name, "mean") for name in SCORES}, **spreads)
    return summary[summary["seeds"] > 1].reset_index()
