"""Parts of the training posts, on which the workflow trains again: folds, and a learning curve's shares."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from isogloss.errors import InputError
from isogloss.posts.groups import Groups, blocks, folds


def with_folds(posts: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """The posts with a column `fold`, which counts from 1."""
    numbers = folds(Groups.of(posts), count, seed, posts["region"].factorize()[0])
    if (filled := len(np.unique(numbers))) < count:
        raise InputError(
            f"data.folds is {count}, but the training posts have only {filled} authors or different texts."
        )
    return posts.assign(fold=numbers + 1)


def pooled(posts: pd.DataFrame, predictions: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The folds' predictions as one table, in the posts' order."""
    return posts[["id"]].merge(pd.concat(predictions), how="left", on="id", validate="one_to_one")


def share_of(posts: pd.DataFrame, share: float, seed: int) -> pd.DataFrame:
    """At least this share of the posts, in whole blocks. A larger share holds every smaller one."""
    numbers = blocks(Groups.of(posts))
    order = np.random.default_rng(seed).permutation(numbers.max() + 1)
    taken = np.searchsorted(np.cumsum(np.bincount(numbers)[order]), share * len(posts)) + 1
    return posts[np.isin(numbers, order[:taken])].reset_index(drop=True)
