"""The 64-bit hashes that stand for word pairs and character n-grams.

Model folders hold these hashes, so a change to one of them is a change of format.
"""

import numpy as np

from isogloss.arrays import Array
from isogloss.compiling import compiled

BASE = np.uint64(0x9E3779B97F4A7C15)
NGRAM_SIZES = SHORTEST, _, _, LONGEST = (2, 3, 4, 5)
ABSENT = -1
_SALT = np.uint64(0xC2B2AE3D27D4EB4F)
_SCRAMBLE = np.uint64(0xD6E8FEB86659FD93)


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
