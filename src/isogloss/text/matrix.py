"""Many texts as a sparse matrix of their words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from isogloss.arrays import Array, Sparse
from isogloss.text.hashing import LONGEST, HashIndex, first_in_text, ngram_hashes, pair_hashes, scrambled
from isogloss.text.reader import Reading, Texts, chunks
from isogloss.text.tokens import Cut

_CHUNK_CHARACTERS = 1 << 22


def by_rows(values: Array, columns: Array, counts: Array, width: int) -> Sparse:
    """A sparse matrix whose rows take, in turn, `counts` of the values."""
    edges = np.concatenate([[0], np.cumsum(counts)])
    index = sparse.get_index_dtype(maxval=max(len(values), width))
    return sparse.csr_array(
        (values, columns.astype(index, copy=False), edges.astype(index)), shape=(len(counts), width)
    )


@dataclass(frozen=True)
class Occurrences:
    matrix: Sparse  # texts × distinct hashes, with a one where the text has it
    hashes: Array

    def kept(self, columns: Array) -> Self:
        return type(self)(self.matrix[:, columns], self.hashes[columns])


@dataclass(frozen=True)
class WordMatrix:
    words: Occurrences  # in the order of their first occurrence
    pairs: Occurrences  # of neighbouring words, that two texts have; empty unless asked for
    letters: Array  # the words' folded letters, end to end
    lengths: Array
    has_letters: Array

    @classmethod
    def of(cls, texts: Texts, reading: Reading, cut: Cut, pairs: bool = False) -> Self:
        words, word_pairs, spellings = _Gatherer(), _RepeatGatherer(), []
        for chunk in chunks(texts, _CHUNK_CHARACTERS):
            tokens = reading.tokens(chunk, cut)
            new = words.add(tokens.hashes, tokens.is_first, tokens.bounds)
            spellings.append((*tokens.folded(new), tokens.letter_counts[new] > 0))
            hashes = pair_hashes(tokens.hashes, tokens.bounds)
            word_pairs.add(
                hashes, first_in_text(hashes, tokens.bounds) & (hashes != 0) & pairs, tokens.bounds
            )
        (found, is_new), (letters, lengths, has_letters) = (
            words.gathered(),
            map(np.concatenate, zip(*spellings, strict=True)),
        )
        letters = letters[np.repeat(is_new, lengths)]
        return cls(found, word_pairs.gathered(), letters, lengths[is_new], has_letters[is_new])

    def kept(self, words: Array, pairs: Array) -> Self:
        """With only these of the words and pairs, as flags."""
        return type(self)(
            self.words.kept(words),
            self.pairs.kept(pairs),
            self.letters[np.repeat(words, self.lengths)],
            self.lengths[words],
            self.has_letters[words],
        )

    def ngrams(self, words: Array, longest: int = LONGEST) -> tuple[Array, Array]:
        """`ngram_hashes` of some of the words."""
        ends = np.cumsum(self.lengths)[words]
        return ngram_hashes(self.letters, ends - self.lengths[words], ends, longest)


class _Gatherer:
    """Numbers each chunk's hashes apart, which keeps memory low, and joins the numberings at the end."""

    def __init__(self) -> None:
        self._distinct: list[Array] = []
        self._numbers: list[Array] = []
        self._counts: list[Array] = []

    def add(self, hashes: Array, counted: Array, bounds: Array) -> Array:
        """Give the token at which each of the chunk's distinct hashes first stands."""
        tokens = np.flatnonzero(counted)
        numbers, distinct = pd.factorize(hashes[tokens])
        self._numbers.append(numbers.astype(np.int32))
        self._distinct.append(distinct)
        self._counts.append(np.diff(np.searchsorted(tokens, bounds)))
        return np.asarray(tokens[_first_places(numbers)])

    def gathered(self) -> tuple[Occurrences, Array]:
        """All the occurrences, and which of the chunks' distinct hashes were new."""
        numbers, hashes = pd.factorize(np.concatenate(self._distinct))
        by_chunk = np.split(numbers.astype(np.int32), np.cumsum([*map(len, self._distinct)])[:-1])
        for own, local in zip(by_chunk, self._numbers, strict=True):
            local[:] = own[local]
        return Occurrences(_ones(self._numbers, self._counts, len(hashes)), hashes), _first_places(numbers)


class _RepeatGatherer:
    """Keeps only the hashes that come twice. Most do not, and numbering them all would take much memory."""

    def __init__(self) -> None:
        self._chunks: list[tuple[Array, Array]] = []

    def add(self, hashes: Array, counted: Array, bounds: Array) -> None:
        tokens = np.flatnonzero(counted)
        self._chunks.append((hashes[tokens], np.searchsorted(tokens, bounds)))

    def gathered(self) -> Occurrences:
        hashes = np.concatenate([hashes for hashes, _ in self._chunks])
        hashes.sort()
        hashes = pd.unique(hashes[1:][hashes[1:] == hashes[:-1]])
        hashes = hashes[np.argsort(scrambled(hashes))]
        index, columns, counts = HashIndex(scrambled(hashes)), [], []
        while self._chunks:
            own, bounds = self._chunks.pop(0)
            places, rows, _ = index.find(own, np.ones(len(own), bool))
            columns.append(rows.copy())
            counts.append(np.diff(np.searchsorted(places, bounds)))
        return Occurrences(_ones(columns, counts, len(hashes)), hashes)


def _ones(columns: list[Array], counts: list[Array], width: int) -> Sparse:
    """From the chunks' columns, and how many of those each text has."""
    ones = np.ones(sum(map(len, columns)), np.float32)
    return by_rows(ones, np.concatenate(columns), np.concatenate(counts), width)


def _first_places(numbers: Array) -> Array:
    """Whether each number is new. They rise in order of appearance, so a new one is a record."""
    return np.diff(np.maximum.accumulate(numbers), prepend=-1) > 0
