"""The 64-bit hashes that stand for word pairs and character n-grams, and the index from a hash to its row.

Model folders hold these hashes, so a change to one of them is a change of format.
"""

from typing import NamedTuple

import numpy as np

from isogloss.arrays import Array
from isogloss.compiled import compiled, prefetch

BASE = np.uint64(0x9E3779B97F4A7C15)
NGRAM_SIZES = SHORTEST, _, _, LONGEST = (2, 3, 4, 5)
ABSENT = -1
_SALT = np.uint64(0xC2B2AE3D27D4EB4F)
_SCRAMBLE = np.uint64(0xD6E8FEB86659FD93)

_AHEAD = 32
_COMPARED = 3  # keys at once, with no branch for the processor to guess


def scrambled(hashes: Array) -> Array:
    """Hashes as they are stored: spread evenly over their top bits, which an index goes by."""
    return hashes * _SCRAMBLE


@compiled
def scrambled_hash(value: np.uint64) -> np.uint64:
    return value * _SCRAMBLE


@compiled
def pair_hashes(hashes: Array, bounds: Array) -> Array:
    """The hash of each token with the one before it, or zero for the first of a text."""
    pairs = np.zeros_like(hashes)
    for text in range(len(bounds) - 1):
        for token in range(bounds[text] + 1, bounds[text + 1]):
            before = hashes[token - 1]
            pairs[token] = (before ^ before >> np.uint64(29)) * _SALT + hashes[token]
    return pairs


@compiled
def ngram_hashes(letters: Array, starts: Array, ends: Array, longest: int = LONGEST) -> tuple[Array, Array]:
    """Places × `NGRAM_SIZES` of the n-grams that start at each place in some words, and each place's word.

    A word is padded with a zero at either end. A hash is zero where the n-gram would pass that end, or be all
    of the word. Sizes above `longest` are left out.
    """
    count = sum(ends - starts + 1)
    # The padded words, end to end and sharing their padding, with one added to each letter.
    padded, words, place = np.ones(count + LONGEST, np.uint64), np.empty(count, np.int32), np.uint64(0)
    for word in range(len(starts)):
        words[place] = word
        for letter in letters[starts[word] : ends[word]]:
            place += np.uint64(1)
            padded[place], words[place] = letter + 1, word
        place += np.uint64(1)

    ngrams = np.empty((count, longest + 1 - SHORTEST), np.uint64)
    for first in range(count):
        value, is_inside, starts_word = _SALT + padded[first], True, padded[first] == 1
        for size in range(ngrams.shape[1]):
            letter = padded[np.uint64(first + size + 1)]
            value = value * BASE + letter
            ngrams[first, size] = value * np.uint64(is_inside & ~(starts_word & (letter == 1)))
            is_inside &= letter != 1
    return ngrams, words


@compiled
def first_in_text(hashes: Array, bounds: Array) -> Array:
    """Whether each token is the first of its text with its hash: saying a thing twice is no more evidence."""
    longest = 0
    for text in range(len(bounds) - 1):
        longest = max(longest, bounds[text + 1] - bounds[text])
    # Each slot holds a token. One from an earlier text counts as free, so the slots are never cleared.
    slots, first = np.full(_slot_count(8 * longest), ABSENT), np.zeros(len(hashes), np.bool_)
    for text in range(len(bounds) - 1):
        for token in range(bounds[text], bounds[text + 1]):
            slot = home_of(scrambled_hash(hashes[token]), len(slots))
            while slots[slot] >= bounds[text] and hashes[slots[slot]] != hashes[token]:
                slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] < bounds[text]:
                slots[slot], first[token] = token, True
    return first


@compiled
def _slot_count(wanted: int) -> int:
    count = 2
    while count < wanted:
        count *= 2
    return count


@compiled
def home_of(key: np.uint64, count: int) -> np.int64:
    """Which of so many equal ranges a `scrambled` hash is in."""
    return np.int64((key >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))


class Found(NamedTuple):
    places: Array  # among the hashes
    rows: Array
    missing: Array  # the places of the hashes that have no row


class HashIndex:
    """The keys are in order and spread evenly, so a hash's top bits tell nearly where it stands.

    It finds a row 8 times as fast as the libraries' indices do.
    """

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
