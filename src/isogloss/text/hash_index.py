"""From a hash to its row in a table."""

from typing import NamedTuple

import numpy as np

from isogloss.arrays import Array
from isogloss.compiling import compiled, prefetch
from isogloss.text.hashing import ABSENT, home_of, scrambled_hash

_AHEAD = 32
_COMPARED = 3  # keys at once, with no branch for the processor to guess


class Found(NamedTuple):
    places: Array  # among the hashes
    rows: Array
    missing: Array  # the places of the hashes that have no row


class HashIndex:
    """The keys are in order and spread evenly, so a hash's top bits tell nearly where it stands."""

    def __init__(self, keys: Array) -> None:
        """`keys` are the rows' `scrambled` hashes, rising."""
        self._keys = np.append(keys, np.full(_COMPARED + 1, np.iinfo(np.uint64).max))
        self._firsts = _first_rows(keys)

    def rows(self, hashes: Array) -> Array:
        """Each hash's row, or `ABSENT`."""
        return _find_rows(self._keys, self._firsts, hashes)

    def find(self, hashes: Array, wanted: Array) -> Found:
        """Of the hashes that are `wanted`."""
        return Found(*_parted(self.rows(hashes), wanted))

    def longest_ngrams(self, ngrams: Array) -> Array:
        """For each place of `ngram_hashes`, the row of the longest n-gram that has one, or `ABSENT`."""
        return _find_longest(self._keys, self._firsts, ngrams)


@compiled
def _first_rows(keys: Array) -> Array:
    """For each of some equal ranges of keys, the first row that is not below it."""
    firsts, count = np.zeros(len(keys) + 2, np.uint32), len(keys) + 1
    for key in keys:
        firsts[home_of(key, count) + 1] += 1
    for home in range(count):
        firsts[home + 1] += firsts[home]
    return firsts[:count]


@compiled
def _find_rows(keys: Array, firsts: Array, hashes: Array) -> Array:
    """Two passes let the processor wait for many places in memory at once."""
    rows = np.empty(len(hashes), np.int32)
    for at, value in enumerate(hashes):
        rows[at] = firsts[np.uint64(home_of(scrambled_hash(value), len(firsts)))]
    for at, value in enumerate(hashes):
        prefetch(keys, rows[min(at + _AHEAD, len(rows) - 1)] + 1, 0)
        key, first = scrambled_hash(value), np.uint32(rows[at])
        row = np.uint64(first)
        for step in range(_COMPARED):
            row += np.uint64(keys[np.uint32(first + step)] < key)
        while keys[row] < key:
            row += np.uint64(1)
        is_there = (keys[row] == key) & (row < np.uint64(len(firsts) - 1))
        rows[at] = np.int32(row + np.uint64(1)) * is_there + ABSENT
    return rows


@compiled
def _parted(rows: Array, wanted: Array) -> tuple[Array, Array, Array]:
    """Each place is written to both lists, and stays in the one whose count then grows."""
    places, found, missing = np.empty_like(rows), np.empty_like(rows), np.empty_like(rows)
    found_count = missing_count = np.uint64(0)
    for place, row in enumerate(rows):
        places[found_count], found[found_count], missing[missing_count] = place, row, place
        found_count += np.uint64(wanted[place] & (row != ABSENT))
        missing_count += np.uint64(wanted[place] & (row == ABSENT))
    return places[:found_count], found[:found_count], missing[:missing_count]


@compiled
def _find_longest(keys: Array, firsts: Array, ngrams: Array) -> Array:
    rows, open_places = np.full(len(ngrams), ABSENT, np.int32), np.empty(len(ngrams), np.uint32)
    wanted = np.empty(len(ngrams), np.uint64)
    for size in range(ngrams.shape[1] - 1, -1, -1):
        count = np.uint64(0)
        for place in range(len(ngrams)):
            open_places[count], wanted[count] = place, ngrams[place, size]
            count += np.uint64((rows[place] == ABSENT) & (ngrams[place, size] != 0))
        for at, row in enumerate(_find_rows(keys, firsts, wanted[:count])):
            rows[open_places[at]] = row
    return rows
