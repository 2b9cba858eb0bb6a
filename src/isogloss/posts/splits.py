"""Keeping training posts and held-out posts apart."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from isogloss.errors import InputError

MAX_DEV_POSTS = 10_000


def hold_out(posts: pd.DataFrame, share: float, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Train and dev, each in the posts' order. Identical texts stay on the same side."""
    groups, texts = posts["text"].factorize()
    if len(texts) < 2:
        raise InputError(
            f"Holding out dev posts takes at least 2 different texts, and there are {len(texts)}. "
            "Add posts, or give a dev file."
        )
    wanted = min(max(round(share * len(posts)), 1), MAX_DEV_POSTS)
    order = np.random.default_rng(seed).permutation(len(texts))
    sizes = np.bincount(groups)[order]
    # A text that is repeated very often would make up most of dev, so it stays in train.
    fits = sizes <= max(wanted // 10, sizes.min(), np.median(sizes))
    count = np.searchsorted(np.cumsum(sizes[fits]), wanted) + 1
    dev = np.isin(groups, order[fits][: min(count, len(texts) - 1)])
    return posts[~dev].reset_index(drop=True), posts[dev].reset_index(drop=True)


def shared_texts(train: pd.DataFrame, other: pd.DataFrame) -> int:
    """How many posts in `other` have a text that is also in `train`."""
    known, texts = (pa.array(posts["text"], pa.large_string()) for posts in (train, other))
    return int(pc.sum(pc.is_in(texts, value_set=known), min_count=0).as_py())
