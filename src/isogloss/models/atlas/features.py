"""A corpus as two sparse matrices: texts × terms, and terms × features.

A term is a word or a pair of words. A feature is a term or a character n-gram. Working through terms
means that each distinct word is spelled out once, however often it occurs.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from isogloss.geo.distance import Array
from isogloss.models.atlas.tokens import Spellings, Tokens, chunks, first_places

Sparse = Any
WORD, PAIR, SHORT_NGRAM, LONG_NGRAM = KINDS = range(4)
_STANDARD_WEIGHT = 0.15  # of a standard word's n-grams: they are the same everywhere, and drown the dialect's
MAX_FEATURES = 600_000  # the most frequent are kept, which bounds a model's size


def by_rows(values: Array, columns: Array, counts: Array, width: int) -> Sparse:
    """A sparse matrix whose rows take, in turn, `counts` of the values."""
    edges = np.concatenate([[0], np.cumsum(counts)])
    index = sparse.get_index_dtype(maxval=max(len(values), width))
    return sparse.csr_array((values, columns.astype(index), edges.astype(index)), shape=(len(counts), width))


def presence(columns: Array, counts: Array, width: int) -> Sparse:
    """Texts × terms, where a term counts once however often a text has it. A column of -1 is left out."""
    kept = columns >= 0
    counts = np.diff(np.concatenate([[0], np.cumsum(kept)])[np.concatenate([[0], np.cumsum(counts)])])
    matrix = by_rows(np.ones(counts.sum(), dtype=bool), columns[kept], counts, width)
    # Transposing sorts each row in linear time, and duplicates then merge.
    matrix = matrix.tocsc()
    matrix.sum_duplicates()
    return matrix.astype(np.float32)


def narrow(matrix: Sparse) -> tuple[Sparse, Array]:
    """The matrix without its empty columns, and the indices of those that are left."""
    used = np.flatnonzero(np.bincount(matrix.indices))
    return matrix[:, used], used


def length_of(words: Sparse) -> Array:
    """What a text's scores are divided by: evidence grows more slowly than the number of words."""
    return np.sqrt(np.bincount(words.tocsc().indices, minlength=words.shape[0]) + 1, dtype=np.float32)


@dataclass
class Corpus:
    texts: Sparse  # texts × terms, ones; the words come first, and then the pairs
    lengths: Array
    spelling: Sparse  # terms × features: how much of each feature a term counts for
    ngram_weights: Array  # for each term
    word_keys: Array
    keys: Array  # each feature's hash
    kinds: Array  # each feature's kind, in rising order

    @classmethod
    def of(cls, texts: list[str], counted: int, standard: list[str]) -> "Corpus":
        """Features are those of the first `counted` texts, and the `standard` language's words."""
        hashes, pairs, counts, seen, spellings = [], [], [], [], []
        for chunk in chunks([*texts, " ".join(standard)]):
            tokens = Tokens.of(chunk)
            ids, distinct = pd.factorize(tokens.hashes)
            hashes.append(tokens.hashes)
            pairs.append(np.multiply(*tokens.pairs()))  # zero where a token has none
            counts.append(np.diff(tokens.bounds))
            seen.append(distinct)
            spellings.append(tokens.spell(first_places(ids, len(distinct))))
        per_text = np.concatenate(counts)
        words = Spellings.join(spellings).select(~pd.Index(np.concatenate(seen)).duplicated())
        word_ids, word_keys = pd.factorize(np.concatenate(hashes))
        text_words = presence(word_ids, per_text, len(word_keys))
        word_counts = _frequencies(text_words, counted)
        is_standard = text_words[[-1]].toarray()[0] > 0

        pair_ids, pair_keys = pd.factorize(np.concatenate(pairs))
        repeated = (np.bincount(pair_ids[: per_text[:counted].sum()], minlength=len(pair_keys)) > 1) & (
            pair_keys > 0
        )
        text_pairs = presence(_renumber(repeated)[pair_ids], per_text, repeated.sum())

        ngram_hashes, sizes, owners = words.ngrams()
        ngram_ids, ngram_keys = pd.factorize(ngram_hashes)
        ngram_kinds = np.full(len(ngram_keys), SHORT_NGRAM)
        ngram_kinds[ngram_ids[sizes > 3]] = LONG_NGRAM
        ngram_counts = np.bincount(ngram_ids, word_counts[owners], len(ngram_keys))

        keys = np.concatenate([word_keys, pair_keys[repeated], ngram_keys])
        kinds = np.concatenate([np.full(len(word_keys), WORD), np.full(repeated.sum(), PAIR), ngram_kinds])
        frequency = np.concatenate(
            [word_counts + is_standard, _frequencies(text_pairs, counted), ngram_counts]
        )
        best = np.argsort(-(frequency - (kinds != WORD)), kind="stable")[:MAX_FEATURES]
        best = np.sort(best[frequency[best] > (kinds[best] != WORD)])
        kept = best[np.argsort(kinds[best], kind="stable")]

        terms = len(word_keys) + repeated.sum()
        shares = np.where(is_standard, np.float32(_STANDARD_WEIGHT), np.float32(1))
        spelled = by_rows(shares[owners], ngram_ids, np.bincount(owners, minlength=terms), len(ngram_keys))
        spelling = sparse.hstack(
            [sparse.eye_array(terms, dtype=np.float32, format="csr"), spelled], format="csr"
        )
        return cls(
            sparse.hstack([text_words, text_pairs], format="csc").tocsr()[:-1],
            length_of(text_words)[:-1],
            spelling[:, kept],
            np.append(words.ngram_weights(), np.zeros(repeated.sum(), np.float32)),
            word_keys,
            keys[kept],
            kinds[kept],
        )

    def weighted_spelling(self, terms: Array) -> Sparse:
        """Rows of `spelling`, with each n-gram at its word's weight."""
        matrix = self.spelling[terms]
        weights = np.repeat(self.ngram_weights[terms], np.diff(matrix.indptr))
        matrix.data *= np.where(self.kinds[matrix.indices] >= SHORT_NGRAM, weights, 1)
        return matrix


def _frequencies(matrix: Sparse, counted: int) -> Array:
    return matrix.T @ (np.arange(matrix.shape[0]) < counted).astype(np.float32)


def _renumber(kept: Array) -> Array:
    return np.where(kept, np.cumsum(kept) - 1, -1)
