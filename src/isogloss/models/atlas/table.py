"""The trained atlas proper: a map for every known word, word pair and n-gram, in one table."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pandas as pd

from isogloss.arrays import LINE_BYTES, Array, aligned, row_blocks
from isogloss.compiled import compiled, prefetch
from isogloss.text.hashing import ABSENT, NGRAM_SIZES, HashIndex, first_in_text, pair_hashes, scrambled
from isogloss.text.tokens import Tokens

if TYPE_CHECKING:
    from isogloss.models.atlas.features import Corpus

_ROWS_AHEAD = 20


def length_of(words: Array) -> Array:
    """What a text's scores are divided by: evidence grows more slowly than the number of distinct words."""
    return np.sqrt(words + 1, dtype=np.float32)


def ngram_weights(letters: Array) -> Array:
    """From words' lengths, the weight of each of their n-grams. They overlap, so long words' count less."""
    return ((len(NGRAM_SIZES) * letters + 1.0) ** -0.5).astype(np.float32)


class Entries(NamedTuple):
    """Rows of the table that tokens call for."""

    rows: Array  # or `ABSENT`
    tokens: Array
    weights: Array


class Scores(NamedTuple):
    log_ratios: Array  # texts × cells, against the prior
    lengths: Array
    has_known_word: Array


@dataclass
class Table:
    keys: Array  # `scrambled` hashes
    levels: Array  # rows × cells, in 8 bits; a word's row includes its n-grams, and an n-gram's its prefixes
    scales: Array  # what one level of each row is worth

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.keys)

    def scores(self, tokens: Tokens) -> Scores:
        words, pairs, pieces = self._look_up(tokens)
        texts, count = tokens.text_numbers, len(tokens.bounds) - 1
        lengths = length_of(tokens.distinct_counts)
        log_ratios = self._sums([words, pairs, pieces], texts, count)
        log_ratios /= lengths[:, None]
        is_known = np.zeros(len(tokens), bool)
        for entries in (words, pieces):
            is_known[entries.tokens[entries.rows != ABSENT]] = True
        return Scores(log_ratios, lengths, tokens.count_by_text(is_known & (tokens.letter_counts > 0)) > 0)

    def pulls(self, tokens: Tokens) -> Array:
        """Tokens × cells: each token's part of one text's score. A pair's part is split between its two."""
        words, pairs, pieces = self._look_up(tokens)
        spellings = pd.factorize(tokens.hashes)[0]
        repeats = np.bincount(spellings)
        by_spelling = self._sums([words, pieces], spellings, len(repeats)) / repeats[:, None]
        halves = self._sums([pairs], np.arange(len(tokens)), len(tokens)) / 2
        pulls = by_spelling[spellings] + halves + np.roll(halves, -1, axis=0)
        return np.asarray(pulls / length_of(np.array(len(repeats))))

    def _look_up(self, tokens: Tokens) -> tuple[Entries, Entries, Entries]:
        """The known words, the known pairs, and the known n-grams of the other words. Each counts once."""
        words = self._index.find(tokens.hashes, tokens.is_first)
        hashes = pair_hashes(tokens.hashes, tokens.bounds)
        pairs = self._index.find(hashes, first_in_text(hashes, tokens.bounds))
        ngrams, owners = tokens.ngrams(unknown := words.missing)
        weights = ngram_weights(tokens.ends[unknown] - tokens.starts[unknown])
        return (
            Entries(words.rows, words.places, np.ones(len(words.rows), np.float32)),
            Entries(pairs.rows, pairs.places, np.ones(len(pairs.rows), np.float32)),
            Entries(self._index.longest_ngrams(ngrams), unknown.take(owners), weights.take(owners)),
        )

    def _sums(self, parts: list[Entries], sum_of_token: Array, count: int) -> Array:
        sums = np.zeros((count, self.levels.shape[1]), np.float32)
        for entries in parts:
            _add_rows(sums, sum_of_token.astype(np.int32, copy=False), self.levels, self.scales, *entries)
        return sums

    def write(self, folder: Path) -> None:
        for field in fields(self):
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(*(aligned(np.load(folder / f"{field.name}.npy", mmap_mode="r")) for field in fields(cls)))


@compiled
def _add_rows(
    sums: Array, sum_of_token: Array, levels: Array, scales: Array, rows: Array, tokens: Array, weights: Array
) -> None:
    cells = levels.shape[1]
    for entry, row in enumerate(rows):
        coming = max(rows[min(entry + _ROWS_AHEAD, len(rows) - 1)], 0)
        for cell in range(0, cells, LINE_BYTES):
            prefetch(levels, coming, cell)
        prefetch(levels, coming, cells - 1)
        prefetch(scales, coming, 0)
        if row != ABSENT:
            target, weight = sum_of_token[tokens[entry]], weights[entry] * scales[row]
            for cell in range(cells):
                sums[target, cell] += weight * np.float32(levels[row, cell])


def collapse(corpus: "Corpus", feature_maps: Array, prior: Array) -> Table:
    """The model is linear, so sums can be made now that prediction would make again for every post.

    A word's row takes in its n-grams, and an n-gram's row its prefixes. Each row is then centred, and
    quantised to 8 bits.
    """
    features = corpus.features
    word_spelling = corpus.word_spelling()
    levels, scales = np.empty(feature_maps.shape, np.int8), np.empty(len(feature_maps), np.float32)
    for rows in row_blocks(len(levels)):
        block = feature_maps[rows].copy()
        if rows.start < word_spelling.shape[0]:  # words come first
            spelled = word_spelling[rows]
            block[: spelled.shape[0]] = spelled @ feature_maps
        prefixes = features.prefixes[rows].copy()
        while len(longer := np.flatnonzero(prefixes != ABSENT)):
            block[longer] += feature_maps[prefixes[longer]]
            prefixes[longer] = features.prefixes[prefixes[longer]]
        block -= (block @ prior.astype(np.float32))[:, None]
        scales[rows] = np.abs(block).max(axis=1) / 127 + 1e-20
        levels[rows] = np.rint(block / scales[rows, None])
    # In the order of their hashes, the rows do not tell which post came first.
    keys, order = np.unique(scrambled(features.hashes), return_index=True)
    return Table(keys, levels[order], scales[order])
