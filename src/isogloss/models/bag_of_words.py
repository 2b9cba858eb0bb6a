"""The organisers' features: how often each word occurs in a post."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from isogloss.arrays import Array, Sparse
from isogloss.errors import InputError
from isogloss.posts.groups import Groups
from isogloss.posts.privacy import shared_columns
from isogloss.text.matrix import by_rows
from isogloss.text.reader import Reading, chunks
from isogloss.text.tokens import OTHER_SCRIPT, Cut

_CUT = Cut(joiners="_", symbols=False, shortest=2)
_PUBLISHED_CUT = Cut(joiners="_", symbols=False, shortest=2, marks=False)
_CHUNK_CHARACTERS = 1 << 22
_WORDS, _HASHES = "words.json", "word_hashes.json"


@dataclass(frozen=True)
class WordCounts:
    matrix: Sparse  # texts × words
    words: list[str]

    @classmethod
    def of(cls, texts: Sequence[str], reading: Reading, cut: Cut) -> Self:
        numbers: dict[str, int] = {}
        columns, lengths = [], []
        for chunk in chunks(texts, _CHUNK_CHARACTERS):
            tokens = reading.tokens(chunk, cut)
            _, first_tokens, in_chunk = np.unique(tokens.hashes, return_index=True, return_inverse=True)
            overall = [numbers.setdefault(word, len(numbers)) for word in tokens.spellings(first_tokens)]
            columns.append(np.array(overall, np.int32)[in_chunk])
            lengths.append(np.diff(tokens.bounds))
        occurrences = np.concatenate(columns)
        matrix = by_rows(np.ones(len(occurrences)), occurrences, np.concatenate(lengths), len(numbers))
        matrix.sum_duplicates()
        return cls(matrix, list(numbers))

    def shared_words(self, groups: Groups) -> list[str]:
        """Those that several people use."""
        return list(compress(self.words, shared_columns(self.matrix, groups)))

    def in_columns(self, columns: Array, width: int) -> Sparse:
        """The counts, with each word in its column. A word whose column is -1 is left out."""
        known = np.flatnonzero(columns >= 0)
        moves = sparse.csr_array((np.ones(len(known)), (known, columns[known])), (len(columns), width))
        # Sorted, so that sums over a text's words do not depend on the other texts.
        return (self.matrix @ moves).sorted_indices()


@dataclass(frozen=True)
class BagOfWords:
    words: list[str]  # sorted
    hashed: bool = False  # then `words` are their hashes

    @classmethod
    def fit(
        cls, texts: Sequence[str], reading: Reading, groups: Groups | None, hashed: bool = False
    ) -> tuple[Self, Sparse]:
        """The features of `texts`, and their counts. With `groups`, only shared words are features."""
        counts = _word_counts(texts, reading)
        if not counts.words:
            raise InputError("The training posts hold no words.")
        words = counts.words if groups is None else counts.shared_words(groups)
        bag = cls(sorted(map(word_hash, words) if hashed else words), hashed)
        return bag, bag._features(counts)

    def count(self, texts: Sequence[str], reading: Reading) -> Sparse:
        return self._features(_word_counts(texts, reading))

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.words, dtype=object)

    def _features(self, counts: WordCounts) -> Sparse:
        words = list(map(word_hash, counts.words)) if self.hashed else counts.words
        return counts.in_columns(self._index.get_indexer(pd.Index(words, dtype=object)), len(self.words))

    def write(self, folder: Path) -> None:
        (folder / (_HASHES if self.hashed else _WORDS)).write_text(json.dumps(self.words), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        hashed = (folder / _HASHES).is_file()
        return cls(json.loads((folder / (_HASHES if hashed else _WORDS)).read_bytes()), hashed)


def word_hash(word: str) -> str:
    return blake2b(word.encode(), digest_size=8).hexdigest()


def _word_counts(texts: Sequence[str], reading: Reading) -> WordCounts:
    if not reading.is_as_written:
        return WordCounts.of(texts, reading, _CUT)
    # As scikit-learn's CountVectorizer, which lowers a whole text before it cuts it.
    return WordCounts.of([text.lower().replace(OTHER_SCRIPT, " ") for text in texts], reading, _PUBLISHED_CUT)
