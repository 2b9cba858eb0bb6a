"""Texts to hashed words, word pairs and character n-grams, with no Python loop over words."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from isogloss.geo.distance import Array

NGRAM_SIZES = (2, 3, 4, 5)
_CHUNK_CHARACTERS = 1 << 19
_BASE = 0x9E3779B97F4A7C15
_PAIR = np.uint64(0xC2B2AE3D27D4EB4F)
_SYMBOL = 1 << 24  # marks a character that is a token by itself
# Two patterns, because each then starts with a literal, which is many times faster to find.
_UNREAD = re.compile(r"https?://\S+"), re.compile(r"\[[A-Z_]{2,20}\]")


@cache
def _folding() -> Array:
    """For each code point: 0 for a space, and else its lower case, plus `_SYMBOL` if it is not of a word."""
    table = np.arange(0x110000, dtype=np.uint32)
    table[:0x32400] += np.where(np.strings.isalnum(table[:0x32400].view("U1")), 0, np.uint32(_SYMBOL))
    for code in range(0x3001):
        category = unicodedata.category(chr(code))
        if category[0] in "LM":
            table[code] = ord(chr(code).lower()[0])
        elif category[0] in "ZC":
            table[code] = 0
    table[0xD800:0xE000] = table[0xFE00:0xFE10] = table[0xFEFF] = 0  # surrogates, emoji selectors, BOM
    table[[ord(mark) for mark in "'’‘`´ʼ"]] = ord("'")
    table[[ord("@"), ord("_")]] -= _SYMBOL
    return table


@cache
def _powers(bits: int) -> tuple[Array, ...]:
    return tuple(np.full(1 << bits, base, np.uint64).cumprod() for base in (_BASE, pow(_BASE, -1, 1 << 64)))


@dataclass
class Tokens:
    """Words, and single symbols such as emoji. URLs and masks such as [USER] are not read."""

    codes: Array  # the folded characters of all the texts
    starts: Array
    ends: Array
    hashes: Array
    bounds: Array  # text i has the tokens bounds[i] to bounds[i + 1]

    @classmethod
    def of(cls, texts: list[str]) -> "Tokens":
        texts = [unicodedata.normalize("NFC", text) for text in texts]
        joined = "\n".join(["", *texts, ""])
        codes = _folding().take(np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32))
        for pattern in _UNREAD:
            for match in pattern.finditer(joined):
                codes[match.start() : match.end()] = 0
        read = codes > 0
        inside = read & (codes < _SYMBOL)
        joins = inside[1:] & inside[:-1]
        starts, ends = np.flatnonzero(read[1:] > joins) + 1, np.flatnonzero(read[:-1] > joins) + 1
        # A polynomial over the whole text, shifted back to each token's start. Spaces add nothing.
        powers, inverses = _powers(len(codes).bit_length())
        hashes = np.add.reduceat(codes * powers[: len(codes)], starts) * inverses[starts]
        edges = np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)
        return cls(codes, starts, ends, hashes, np.searchsorted(starts, edges))

    def pairs(self) -> tuple[Array, Array]:
        """The hash of each token with the one before it, and which tokens have one in their own text."""
        follows = np.ones(len(self.hashes) + 1, dtype=bool)
        follows[self.bounds] = False
        before = np.roll(self.hashes, 1)
        return (before ^ (before >> np.uint64(29))) * _PAIR + self.hashes, follows[:-1]

    def spell(self, tokens: Array) -> "Spellings":
        lengths = self.ends[tokens] - self.starts[tokens] + 2
        edges = np.cumsum(lengths)
        codes = self.codes[np.arange(lengths.sum()) + np.repeat(self.ends[tokens] + 1 - edges, lengths)]
        codes[edges - 1] = codes[edges - lengths] = 0
        return Spellings(codes, lengths)


@dataclass
class Spellings:
    """Words one after another, each with a zero before and after it."""

    codes: Array
    lengths: Array  # with the zeros

    @classmethod
    def join(cls, parts: list["Spellings"]) -> "Spellings":
        return cls(
            np.concatenate([part.codes for part in parts]), np.concatenate([part.lengths for part in parts])
        )

    def select(self, kept: Array) -> "Spellings":
        return Spellings(self.codes[np.repeat(kept, self.lengths)], self.lengths[kept])

    def ngrams(self) -> tuple[Array, Array, Array]:
        """The hash, size and word of every n-gram, word by word, but for those that are a whole word."""
        owners = np.repeat(np.arange(len(self.lengths)), self.lengths)
        room = np.minimum(np.cumsum(self.lengths)[owners] - np.arange(len(owners)), self.lengths[owners] - 1)
        codes = np.append(self.codes, np.zeros(max(NGRAM_SIZES), np.uint32)).astype(np.uint64) + np.uint64(1)
        hashes, rolling = np.empty((len(owners), len(NGRAM_SIZES)), np.uint64), codes[: len(owners)] + _PAIR
        for column, size in enumerate(NGRAM_SIZES):
            rolling = hashes[:, column] = rolling * np.uint64(_BASE) + codes[size - 1 :][: len(owners)]
        places = np.flatnonzero(room[:, None] >= NGRAM_SIZES)
        positions, columns = np.divmod(places, len(NGRAM_SIZES))
        return hashes.take(places), columns + NGRAM_SIZES[0], owners[positions]

    def ngram_weights(self) -> Array:
        """Each word's weight for its n-grams. They say much the same, so a long word's count for less."""
        return ((len(NGRAM_SIZES) * self.lengths - 7.0) ** -0.5).astype(np.float32)


def has_letter(tokens: Tokens, which: Array) -> Array:
    """Whether each token starts or ends with a letter, as emoji, punctuation and numbers do not."""
    first, last = (tokens.codes[places[which]] & (_SYMBOL - 1) for places in (tokens.starts, tokens.ends - 1))
    return np.strings.isalpha(first.view("U1")) | np.strings.isalpha(last.view("U1"))


def chunks(texts: list[str]) -> Iterator[list[str]]:
    """At least one run of texts, each small enough to tokenise at once."""
    passed = np.cumsum(np.fromiter(map(len, texts), int, len(texts)) + 1) // _CHUNK_CHARACTERS
    edges = [0, *(np.flatnonzero(np.diff(passed)) + 1), len(texts)]
    return (texts[start:end] for start, end in pairwise(edges))


def word_hashes(words: list[str]) -> tuple[Array, Array]:
    """The hashes of those of `words` that are a single token, and their indices."""
    parts = [Tokens.of(chunk) for chunk in chunks(words)]
    single = [np.diff(part.bounds) == 1 for part in parts]
    hashes = [part.hashes[part.bounds[:-1][own]] for part, own in zip(parts, single, strict=True)]
    return np.concatenate(hashes), np.flatnonzero(np.concatenate(single))


def first_places(ids: Array, count: int) -> Array:
    """Where each of the ids below `count` first occurs."""
    places = np.empty(count, dtype=np.intp)
    places[ids[::-1]] = np.arange(len(ids))[::-1]
    return places
