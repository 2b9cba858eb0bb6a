"""Whether one method's lead over another could be chance: a paired permutation test.

If two methods are equally good, swapping their answers to an author's posts changes nothing but luck. So p is
the share of such swaps that leave a gap as wide as the true one. That holds for any number of authors.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array

from isogloss.arrays import Array
from isogloss.evaluation.scores import Outcomes

_RANDOM_SWAPS, _SWAPS_AT_ONCE = 1000, 50
_MOST_FOR_EVERY_SWAP = 12  # blocks
_ROUNDING = 1e-9  # gaps that differ by a smaller share are as wide as each other


def p_value(one: Outcomes, other: Outcomes, name: str, block_of_post: Array, seed: int) -> float:
    """Two-sided, for one of `SCORES`. The posts of a block are swapped together."""
    gaps = (
        _F1Gaps(one, other, block_of_post) if name == "macro_f1" else _KmGaps(one, other, block_of_post, name)
    )
    widths = np.abs(np.concatenate([gaps(swaps) for swaps in _swaps(block_of_post.max() + 1, seed)]))
    return float(np.mean(widths >= widths[0] * (1 - _ROUNDING)))


def _swaps(blocks: int, seed: int) -> Iterator[Array]:
    """Tables of swaps × blocks, true where a block is swapped. The very first row swaps none."""
    if blocks <= _MOST_FOR_EVERY_SWAP:
        yield (np.arange(2**blocks)[:, None] >> np.arange(blocks) & 1).astype(bool)
        return
    yield np.zeros((1, blocks), bool)
    generator = np.random.default_rng(seed)
    for _ in range(_RANDOM_SWAPS // _SWAPS_AT_ONCE):
        yield generator.integers(2, size=(_SWAPS_AT_ONCE, blocks), dtype=bool)


class _KmGaps:
    """A swap flips the sign of a block's difference.

    For medians, a post counts by its side of the two methods' joint median, as in Mood's test. Medians
    themselves jump between clusters of errors under swaps, and would hide even a lead on every post.
    """

    def __init__(self, one: Outcomes, other: Outcomes, block_of_post: Array, name: str) -> None:
        errors = np.array([one.errors_km, other.errors_km])
        if name == "median_km":
            errors = np.sign(errors - np.nanmedian(errors))
        self._differences = np.bincount(block_of_post, np.nan_to_num(errors[0] - errors[1]))

    def __call__(self, swaps: Array) -> Array:
        return np.asarray((1 - 2 * swaps.view(np.int8)) @ self._differences)


class _F1Gaps:
    """Macro F1 follows from each region's hits and guesses, and a swap moves a block's share of them."""

    def __init__(self, one: Outcomes, other: Outcomes, block_of_post: Array) -> None:
        known = one.gold >= 0
        gold, blocks = one.gold[known], block_of_post[known]
        self._support = np.bincount(gold)
        regions = len(self._support)

        def tallies(predicted: Array) -> coo_array:
            """Blocks × (each region's hits, and then its guesses). Regions that gold lacks have no F1."""
            hit, counts = predicted == gold, predicted < regions
            rows = np.concatenate([blocks[hit], blocks[counts]])
            columns = np.concatenate([gold[hit], regions + predicted[counts]])
            return coo_array((np.ones(len(rows)), (rows, columns)), (block_of_post.max() + 1, 2 * regions))

        ones, others = tallies(one.predicted[known]), tallies(other.predicted[known])
        self._totals, self._moves = (ones.sum(axis=0), others.sum(axis=0)), others - ones

    def __call__(self, swaps: Array) -> Array:
        moved = swaps @ self._moves
        return self._macro_f1(self._totals[0] + moved) - self._macro_f1(self._totals[1] - moved)

    def _macro_f1(self, tallies: Array) -> Array:
        hits, guesses = np.split(tallies, 2, axis=1)
        return np.asarray(np.mean(2 * hits / (self._support + guesses), axis=1))
