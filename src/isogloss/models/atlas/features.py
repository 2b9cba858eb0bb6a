"""A corpus as two sparse matrices: texts × terms, and terms × features.

A term is a word or a pair of words. A feature is a term or a character n-gram. Working through terms
means that each distinct word is spelled out once, however often it occurs.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from isogloss.arrays import Array, Sparse, SparseRows
from isogloss.compiled import sparse_product
from isogloss.models.atlas.settings import FeatureKind, Settings
from isogloss.models.atlas.table import length_of, ngram_weights
from isogloss.posts.privacy import Users
from isogloss.text.hashing import ABSENT, NGRAM_SIZES
from isogloss.text.matrix import WordMatrix, by_rows
from isogloss.text.reader import Reading, Texts
from isogloss.text.tokens import CUT

_LEAST_COUNT = 2  # of a pair or an n-gram
_LONGEST_SHORT_NGRAM = 3
_MOST_TERMS = 600_000  # words, and pairs


@dataclass(frozen=True)
class Features:
    """In the order of their kinds."""

    hashes: Array
    kinds: Array
    terms: Array  # the term that a word or a pair is; `ABSENT` for an n-gram
    prefixes: Array  # the feature that an n-gram is without its last character; else `ABSENT`

    def __len__(self) -> int:
        return len(self.hashes)

    def kept(self, chosen: Array) -> Self:
        hashes, kinds, terms, prefixes = (getattr(self, field.name)[chosen] for field in fields(self))
        return type(self)(hashes, kinds, terms, pd.Index(chosen).get_indexer(prefixes))


@dataclass(frozen=True)
class Corpus:
    texts: Sparse  # texts × terms, with a one where the text has the term
    lengths: Array  # of the texts
    spelling: Sparse  # terms × features: how much of each feature a term counts for
    ngram_weights: Array  # for each term
    damping: Array  # for each term: the factor of its n-grams, which `spelling` already has
    features: Features

    @classmethod
    def of(
        cls,
        texts: Texts,
        standard: list[str],
        reading: Reading,
        users: Users,
        is_public: Array,
        most_features: int,
        settings: Settings,
    ) -> Self:
        """Features come from the texts that have `users` or are public, and from the `standard` words.

        One that is in no public text is kept only if several people used it.
        """
        is_counted = (is_public | users.are_any).astype(np.float32)
        vocabulary = WordMatrix.of(
            pd.concat([pd.Series(texts, dtype="str"), pd.Series([" ".join(standard)], dtype="str")]),
            reading,
            CUT,
            FeatureKind.PAIR in settings.kinds,
        )
        lengths = length_of(np.diff(vocabulary.words.matrix.indptr[:-1]))
        vocabulary = _worth_spelling(vocabulary, np.append(is_counted, 0), np.append(~users.are_any, True))
        is_standard, pair_count = vocabulary.words.matrix[[-1]].toarray()[0] > 0, len(vocabulary.pairs.hashes)
        features, spelling = _every_feature(vocabulary)
        weights = np.pad(ngram_weights(vocabulary.lengths), (0, pair_count))
        terms = sparse.hstack([vocabulary.words.matrix, vocabulary.pairs.matrix], format="csr")
        del vocabulary
        terms.resize(len(texts), terms.shape[1])  # without the standard words

        counts = is_counted @ terms @ spelling
        may_keep = users.of_columns(terms).of_columns(spelling).are_several
        may_keep |= is_public.astype(np.float32) @ terms @ spelling > 0
        is_word = features.kinds == FeatureKind.WORD
        may_keep &= (is_word | (counts >= _LEAST_COUNT)) & np.isin(features.kinds, settings.kinds)
        may_keep[np.flatnonzero(is_standard)] = True
        commonest = np.argsort(-(counts + is_word), kind="stable")
        kept = np.sort(commonest[may_keep[commonest]][:most_features])

        spelling, features = spelling[:, kept], features.kept(kept)
        damping = np.pad(
            np.where(is_standard, settings.standard_weight, 1), (0, pair_count), constant_values=1
        )
        spelling = _with_ngrams_times(spelling, damping, features)
        return cls(terms, lengths, spelling, weights, damping.astype(np.float32), features)

    def weighted_spelling(self, terms: Array) -> Sparse:
        """Rows of `spelling`, with each n-gram at its word's weight."""
        return _with_ngrams_times(self.spelling[terms], self.ngram_weights[terms], self.features)

    def with_ngrams_times(self, factors: Array) -> Self:
        """The same, but that `weighted_spelling` multiplies each term's n-grams by its factor too."""
        return replace(self, ngram_weights=self.ngram_weights * factors)

    def word_spelling(self) -> Sparse:
        """The `weighted_spelling` of the features that are words, which come first."""
        return self.weighted_spelling(self.features.terms[self.features.kinds == FeatureKind.WORD])

    def shared_features(self, users: Users) -> Array:
        """Which features several of these users of the texts have."""
        return users.of_columns(self.texts).of_columns(self.spelling).are_several


def _worth_spelling(vocabulary: WordMatrix, is_counted: Array, is_spared: Array) -> WordMatrix:
    """Without the pairs that cannot be features, and without the rarest terms of a very large corpus.

    Those would take most of the memory, and add little. The words of the texts that are spared all stay.
    """
    words, pairs = (
        is_counted.astype(np.float32) @ each.matrix for each in (vocabulary.words, vocabulary.pairs)
    )
    is_needed = is_spared.astype(np.float32) @ vocabulary.words.matrix > 0
    return vocabulary.kept(_commonest(words) | is_needed, _commonest(pairs) & (pairs >= _LEAST_COUNT))


def _commonest(counts: Array) -> Array:
    is_common = np.zeros(len(counts), bool)
    is_common[np.argsort(-counts, kind="stable")[:_MOST_TERMS]] = True
    return is_common


def _every_feature(vocabulary: WordMatrix) -> tuple[Features, Sparse]:
    """The words, the pairs and all the words' n-grams; and terms × features of how often each holds each."""
    word_count = len(vocabulary.lengths)
    term_count = word_count + len(vocabulary.pairs.hashes)
    hashes = [vocabulary.words.hashes, vocabulary.pairs.hashes]
    kinds = [FeatureKind.WORD, FeatureKind.PAIR]
    prefixes = [np.full(term_count, ABSENT)]
    spellings = [sparse.eye_array(term_count, dtype=np.float32, format="csr")]

    ngrams, word_at = vocabulary.ngrams(np.arange(word_count))
    shorter_at = np.full(len(word_at), ABSENT)  # at each place, the feature of the size before
    for size, hash_at in zip(NGRAM_SIZES, ngrams.T, strict=True):
        places, first_number = np.flatnonzero(hash_at), sum(map(len, hashes))
        numbers, distinct = pd.factorize(hash_at[places])
        per_term = np.bincount(word_at[places], minlength=term_count)
        hashes.append(distinct)
        kinds.append(FeatureKind.SHORT_NGRAM if size <= _LONGEST_SHORT_NGRAM else FeatureKind.LONG_NGRAM)
        spellings.append(by_rows(np.ones(len(places), np.float32), numbers, per_term, len(distinct)))
        prefixes.append(np.empty(len(distinct), int))
        prefixes[-1][numbers] = shorter_at[places]
        shorter_at[places] = first_number + numbers

    kind_of_each = np.repeat(np.array(kinds, np.int8), [*map(len, hashes)])
    terms = np.pad(np.arange(term_count), (0, len(kind_of_each) - term_count), constant_values=ABSENT)
    features = Features(np.concatenate(hashes), kind_of_each, terms, np.concatenate(prefixes))
    return features, sparse.hstack(spellings, format="csr")


def _with_ngrams_times(spelling: Sparse, factors: Array, features: Features) -> Sparse:
    """Multiply, in place, each row's n-grams by its factor."""
    is_ngram = features.kinds[spelling.indices] >= FeatureKind.SHORT_NGRAM
    spelling.data *= np.where(is_ngram, np.repeat(factors, np.diff(spelling.indptr)), 1).astype(np.float32)
    return spelling


def narrow(matrix: Sparse) -> tuple[Sparse, Array]:
    """A CSR matrix without its empty columns, and the indices of those that are left."""
    is_used = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 0
    columns = (np.cumsum(is_used, dtype=matrix.indices.dtype) - 1)[matrix.indices]
    used = np.flatnonzero(is_used)
    return sparse.csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(used))), used


@dataclass(frozen=True)
class Selection:
    texts: Sparse  # texts × terms, each row divided by its text's length
    spelling: Sparse  # terms × `features`
    features: Array  # their numbers in the corpus, rising
    kinds: Array

    @classmethod
    def of(cls, corpus: Corpus, rows: Array) -> Self:
        texts, terms = narrow(sparse.diags_array(1 / corpus.lengths[rows]) @ corpus.texts[rows])
        spelling, features = narrow(corpus.weighted_spelling(terms))
        return cls(texts, spelling, features, corpus.features.kinds[features])

    def of_kind(self, kind: FeatureKind) -> Self:
        own = slice(*np.searchsorted(self.kinds, [kind, kind + 1]))
        spelling = self.spelling[:, own]
        terms = np.flatnonzero(np.diff(spelling.indptr))
        return type(self)(self.texts[:, terms], spelling[terms], self.features[own], self.kinds[own])

    def sums(self, rows_of_features: Array, factors: Array | None = None) -> Array:
        """For each text, the weighted sum of its features' rows, each times the feature's factor."""
        spelling = SparseRows.of(self.spelling)
        if factors is not None:
            spelling = spelling._replace(values=spelling.values * factors[spelling.columns])
        return sparse_product(SparseRows.of(self.texts), sparse_product(spelling, rows_of_features))
