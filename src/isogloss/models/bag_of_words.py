"""The organisers' features: how often each word occurs in a post."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from isogloss.errors import InputError


class BagOfWords:
    def __init__(self, words: list[str]) -> None:
        self.words = words
        self._vectoriser = CountVectorizer(vocabulary=words, dtype=np.float64)

    @classmethod
    def fit(cls, texts: Sequence[str]) -> tuple["BagOfWords", Any]:
        """The features of `texts`, and their counts."""
        vectoriser = CountVectorizer(dtype=np.float64)
        try:
            counts = vectoriser.fit_transform(texts)
        except ValueError as error:
            raise InputError("The training posts hold no words.") from error
        return cls(vectoriser.get_feature_names_out().tolist()), counts

    def count(self, texts: Sequence[str]) -> Any:
        return self._vectoriser.transform(texts)

    def write(self, folder: Path) -> None:
        (folder / "words.json").write_text(json.dumps(self.words), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "BagOfWords":
        return cls(json.loads((folder / "words.json").read_bytes()))
