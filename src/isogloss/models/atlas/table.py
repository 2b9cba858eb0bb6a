"""The trained atlas proper: a map for every known word, word pair and n-gram, in one table."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from isogloss.geo.distance import Array
from isogloss.models.atlas.features import WORD, Corpus, by_rows, length_of, presence
from isogloss.models.atlas.tokens import Tokens, first_places, has_letter

_BLOCK_ROWS = 4096


@dataclass
class Reading:
    """What the table makes of some texts."""

    word_ids: Array  # for each token, its row in `word_maps`
    word_maps: Array
    pair_ids: Array  # for each token, the row in `pair_maps` of the pair that it ends, or -1
    pair_maps: Array
    telling: Array  # for each word: it has a letter, and it or a piece of it is known


@dataclass
class Table:
    keys: Array  # hashes
    maps: Array  # rows × cells, in 8 bits; a word's row includes its n-grams
    scales: Array  # what a step of each row is worth

    @classmethod
    def collapse(cls, corpus: Corpus, feature_maps: Array, prior: Array) -> Self:
        words = pd.Index(corpus.word_keys).get_indexer(corpus.keys[corpus.kinds == WORD])
        spelling = corpus.weighted_spelling(words)
        maps, scales = np.empty(feature_maps.shape, np.int8), np.empty(len(feature_maps), np.float32)
        for start in range(0, len(maps), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            block, spelled = feature_maps[rows].copy(), spelling[rows]
            block[: spelled.shape[0]] = spelled @ feature_maps
            block -= (block @ prior.astype(np.float32))[:, None]
            scales[rows] = np.abs(block).max(axis=1) / 127 + 1e-20
            maps[rows] = np.rint(block / scales[rows, None])
        unique = ~pd.Index(corpus.keys).duplicated()
        return cls(corpus.keys[unique], maps[unique], scales[unique])

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.keys)

    def _maps(self, rows: Array) -> Array:
        maps = self.maps.take(rows, axis=0).astype(np.float32)
        maps *= self.scales[rows, None]
        return maps

    def _known(self, hashes: Array) -> tuple[Array, Array]:
        """The maps of the distinct known hashes, and each hash's place among them, or -1."""
        rows = self._index.get_indexer(hashes)
        known = rows >= 0
        rows[known], distinct = pd.factorize(rows[known])
        return rows, self._maps(distinct)

    def look_up(self, tokens: Tokens) -> Reading:
        word_ids, distinct = pd.factorize(tokens.hashes)
        firsts, rows = first_places(word_ids, len(distinct)), self._index.get_indexer(distinct)
        word_maps, telling, unseen = self._maps(rows), rows >= 0, np.flatnonzero(rows < 0)

        spellings = tokens.spell(firsts[unseen])
        hashes, _, owners = spellings.ngrams()
        ngram_ids, ngram_maps = self._known(hashes)
        owners, ngram_ids = owners[ngram_ids >= 0], ngram_ids[ngram_ids >= 0]
        counts = np.bincount(owners, minlength=len(unseen))
        word_maps[unseen] = (
            by_rows(spellings.ngram_weights()[owners], ngram_ids, counts, len(ngram_maps)) @ ngram_maps
        )
        telling[unseen] = counts > 0

        pair_ids, pair_maps = self._known(np.multiply(*tokens.pairs()))
        return Reading(word_ids, word_maps, pair_ids, pair_maps, telling & has_letter(tokens, firsts))

    def scores(self, tokens: Tokens) -> tuple[Array, Array, Array]:
        """Each text's log-odds of every cell against the prior, its length, and whether it has evidence."""
        reading, counts = self.look_up(tokens), np.diff(tokens.bounds)
        words = presence(reading.word_ids, counts, len(reading.word_maps))
        lengths = length_of(words)
        scores = words @ reading.word_maps
        scores += presence(reading.pair_ids, counts, len(reading.pair_maps)) @ reading.pair_maps
        scores /= lengths[:, None]
        return scores, lengths, words @ reading.telling.astype(np.float32) > 0

    def pulls(self, tokens: Tokens) -> Array:
        """Tokens × cells: each token's part of one text's score. A pair's part is split between its two."""
        reading = self.look_up(tokens)
        pulls = reading.word_maps[reading.word_ids] / np.bincount(reading.word_ids)[reading.word_ids, None]
        ends = np.flatnonzero(reading.pair_ids >= 0)
        pairs = reading.pair_ids[ends]
        halves = reading.pair_maps[pairs] / (2 * np.bincount(pairs)[pairs, None])
        pulls[ends] += halves
        pulls[ends - 1] += halves
        return np.asarray(
            pulls / length_of(presence(reading.word_ids, np.diff(tokens.bounds), len(reading.word_maps)))
        )

    def write(self, folder: Path) -> None:
        for field in fields(self):
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(*(np.load(folder / f"{field.name}.npy") for field in fields(cls)))
