"""Comparing methods: bootstrap intervals, a paired test against the best, and the ranking."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.config import Metric
from isogloss.errors import InputError
from isogloss.evaluation.paired_test import p_value
from isogloss.evaluation.scores import SCORES, Outcomes
from isogloss.models.targets import cost
from isogloss.posts.groups import Groups, blocks

RESAMPLES = 1000
_FEWEST_BLOCKS = 5
COLUMNS = [
    *["method", "split", "n", *SCORES],
    *[f"{score}_{part}" for score in SCORES for part in ("low", "high", "p")],
    *["coverage", "data"],
]

SIGNIFICANCE = 0.05
_PHRASES = {
    "macro_f1": "a macro F1 of {}",
    "mean_km": "a mean error of {} km",
    "median_km": "a median error of {} km",
}
_MOST_NAMED = 3


def compare(
    gold: pd.DataFrame, predictions: dict[str, pd.DataFrame], split: str, seed: int, data: str = ""
) -> pd.DataFrame:
    """A row for each method, or none if `gold` has no labels. `data` is a note on where the posts are from.

    `<score>_low` and `_high` bound a 95% interval. `_p` is the two-sided p-value of the gap to the best
    method. An author's posts are drawn and swapped together, as are posts that read alike: they are not
    independent evidence.
    """
    if gold["region"].isna().all() and gold["latitude"].isna().all():
        return pd.DataFrame(columns=COLUMNS)
    outcomes = [_outcomes(gold, table, method) for method, table in predictions.items()]
    table = pd.DataFrame({"method": list(predictions), "split": split, "data": data})
    table["n"] = [outcome.count for outcome in outcomes]
    table["coverage"] = [outcome.coverage() for outcome in outcomes]
    table, block_of_post = table.reindex(columns=COLUMNS), _blocks(gold)
    for name in SCORES:
        table[name] = [outcome.score(name) for outcome in outcomes]
        scored = table.index[table[name].notna()]
        if len(scored):
            table.loc[scored, [f"{name}_low", f"{name}_high"]] = _intervals(
                [outcomes[row] for row in scored], name, block_of_post, seed
            )
            best = cost(name, table[name]).idxmin()
            for row in scored.drop(best):
                table.loc[row, f"{name}_p"] = p_value(
                    outcomes[best], outcomes[row], name, block_of_post, seed
                )
    return table


def compare_files(gold: pd.DataFrame, predictions: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """As `compare`, for any systems' predictions. One that cannot be scored at all is refused."""
    table = compare(gold, predictions, "gold", seed=0)
    if table.empty:
        raise InputError("Nothing to score: the gold posts have neither regions nor coordinates.")
    if len(unscored := table["method"][table["n"] == 0]):
        raise InputError(
            f"Nothing to score: gold and {unscored.iloc[0]} share neither regions nor coordinates."
        )
    return table


def _outcomes(gold: pd.DataFrame, predictions: pd.DataFrame, method: str) -> Outcomes:
    try:
        return Outcomes.of(gold, predictions)
    except InputError as error:
        raise InputError(f"{method}: {error}") from error


def _blocks(gold: pd.DataFrame) -> Array:
    """What counts as one piece of evidence. Authors do, even where training would find them too few."""
    if "author" in gold and gold["author"].notna().all() and 1 < gold["author"].nunique() < _FEWEST_BLOCKS:
        return gold["author"].factorize()[0]
    if "text" in gold:
        numbers = blocks(Groups.of(gold.filter(["text", "author"])))
        if numbers.max() + 1 >= _FEWEST_BLOCKS:  # else the texts are missing, or a survey's few sentences
            return numbers
    return np.arange(len(gold))


def _resamples(block_of_post: Array, seed: int) -> Iterator[Array]:
    if block_of_post.max() + 1 < _FEWEST_BLOCKS:  # a handful would give nearly the same draw every time
        block_of_post = np.arange(len(block_of_post))
    generator, count = np.random.default_rng(seed), block_of_post.max() + 1
    for _ in range(RESAMPLES):
        times_drawn = np.bincount(generator.integers(count, size=count), minlength=count)
        yield np.repeat(np.arange(len(block_of_post)), times_drawn[block_of_post])


def _intervals(outcomes: list[Outcomes], name: str, block_of_post: Array, seed: int) -> Array:
    """A row for each method, with the two ends. All are scored on the same resamples."""
    resamples = _resamples(block_of_post, seed)
    draws = np.array([[outcome.score(name, rows) for outcome in outcomes] for rows in resamples])
    return np.asarray(np.nanquantile(draws, [0.025, 0.975], axis=0).T)


def shown_score(name: str, value: float) -> str:
    return f"{value:.4f}" if "f1" in name else f"{value:,.2f}"


def leading_score(scores: pd.DataFrame, metric: Metric) -> str:
    """What methods are ranked by: the metric, or macro F1 if more of them have that."""
    return metric if scores[metric].count() >= scores["macro_f1"].count() else "macro_f1"


def ranked_by(scores: pd.DataFrame, name: str) -> pd.DataFrame:
    """Best first. Of equals, the first is the one that the others were tested against."""
    return scores.sort_values(name, key=lambda values: cost(name, values), kind="stable")


def best_first(scores: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """Test, then the folds, then dev, and in each the best method first."""
    splits = [ranked_by(rows, leading_score(rows, metric)) for _, rows in scores.groupby("split")]
    return pd.concat(splits[::-1], ignore_index=True) if splits else scores


def verdict(scores: pd.DataFrame, metric: Metric) -> str:
    """One sentence, about the split that `best_first` puts first. Empty if nothing was scored."""
    if scores.empty:
        return ""
    scores = scores[scores["split"] == scores["split"].max()]
    name = leading_score(scores, metric)
    ranked = ranked_by(scores.dropna(subset=name), name)
    best, others = ranked.iloc[0], ranked[1:]
    score = _PHRASES[name].format(shown_score(name, best[name]))
    posts = f"{best['n']:,} {best['split']} post{'s' if best['n'] > 1 else ''}"
    if others.empty:
        return f"{best['method']} has {score} on {posts}, and there is no other method to compare it with."
    claim = f"{best['method']} is best, with {score} on {posts}"
    rivals = others["method"][~(others[f"{name}_p"] < SIGNIFICANCE)].tolist()
    if rivals:
        return f"{claim}, but that is not certain: its lead over {_listed(rivals)} could be chance."
    return f"{claim}, and its lead over {_listed(others['method'].tolist())} is certain at the 95% level."


def _listed(names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        return f"{names[0]} and {len(names) - 1} other methods"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def with_intervals(scores: pd.DataFrame, metric: Metric) -> str:
    """The verdict, and a small table for each score, best first."""
    parts = [verdict(scores, metric)]
    for name in SCORES:
        rows = ranked_by(scores.dropna(subset=name), name)
        if len(rows):
            value, low, high = (
                rows[name + end].map(partial(shown_score, name)) for end in ("", "_low", "_high")
            )
            p_values = ["best" if pd.isna(p) else f"{p:.3f}" for p in rows[f"{name}_p"]]
            table = {
                "method": rows["method"],
                name: value,
                "95% interval": low + " to " + high,
                "p": p_values,
            }
            parts.append(pd.DataFrame(table).to_string(index=False))
    return "\n\n".join(parts)
