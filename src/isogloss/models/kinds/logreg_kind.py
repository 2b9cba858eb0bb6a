"""Logistic regression on word counts: the organisers' baseline, and with vocabulary counts GeoLingIt's."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from isogloss.arrays import Array, Sparse
from isogloss.geo.area import Area
from isogloss.lexicon.dialect_text import POSTS
from isogloss.models.bag_of_words import BagOfWords, WordCounts
from isogloss.models.base import Guess, Model
from isogloss.models.declaration import Growth, Kind, Needs, Output, TrainingInputs
from isogloss.models.targets import labelled
from isogloss.posts.groups import Groups
from isogloss.text.reader import LEXICON_CUT, Reader, Reading


@dataclass
class WordRegression(Model):
    kind = "logreg"
    area: Area
    bag: BagOfWords
    vocabulary: pd.DataFrame  # region, word; empty for the plain baseline
    weights: Array  # regions × features
    intercepts: Array  # minus infinity for a region with no training posts

    @classmethod
    def fit(
        cls,
        posts: pd.DataFrame,
        area: Area,
        vocabulary: pd.DataFrame | None = None,
        reader: Reader = Model.reader,
    ) -> Self:
        posts = labelled(posts)
        texts, regions = posts["text"].tolist(), area.region_indices(posts["region"])
        groups = None if reader.reading.handles else Groups.of(posts)
        if groups is not None and vocabulary is not None and "source" in vocabulary:
            shared = WordCounts.of(texts, Reading(), LEXICON_CUT).shared_words(groups)
            vocabulary = vocabulary[(vocabulary["source"] != POSTS) | vocabulary["word"].isin(shared)]
        pairs = pd.DataFrame(vocabulary, columns=["region", "word"]).drop_duplicates()
        bag, counts = BagOfWords.fit(texts, reader.published_reading, groups)
        model = cls(area, bag, pairs, np.empty(0), np.empty(0))
        model.reader = reader
        weights = np.ones(len(posts)) if groups is None else groups.weights
        model._learn(model._with_vocabulary_counts(counts, texts), regions, weights)
        return model

    def _learn(self, features: Sparse, regions: Array, post_weights: Array) -> None:
        from sklearn.linear_model import LogisticRegression

        seen = np.unique(regions)
        self.weights = np.zeros((len(self.area.regions), features.shape[1]), dtype=np.float32)
        self.intercepts = np.full(len(self.area.regions), -np.inf)
        if len(seen) == 1 or not features.shape[1]:
            self.intercepts[seen] = np.log(np.bincount(regions, post_weights)[seen])
            return
        fitted = LogisticRegression(max_iter=1000).fit(features, regions, post_weights)
        # Of two classes, scikit-learn weighs only the second against the first.
        shares = np.array([-0.5, 0.5] if len(seen) == 2 else [1])
        self.weights[seen] = shares[:, None] * fitted.coef_
        self.intercepts[seen] = shares * fitted.intercept_

    @cached_property
    def _membership(self) -> tuple[pd.Index, Sparse]:
        """The vocabulary's words, and a matrix of those × regions."""
        rows, words = pd.factorize(self.vocabulary["word"])
        columns = self.area.region_indices(self.vocabulary["region"])
        shape = (len(words), len(self.area.regions))
        return pd.Index(words), sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)

    @cached_property
    def _vocabulary_reading(self) -> Reading:
        """As the vocabulary's own words were read."""
        return Reading(hidden_places=self.reading.hidden_places)

    def _with_vocabulary_counts(self, counts: Sparse, texts: list[str]) -> Sparse:
        if self.vocabulary.empty:
            return counts
        words, regions_of_word = self._membership
        found = WordCounts.of(texts, self._vocabulary_reading, LEXICON_CUT)
        used = found.in_columns(words.get_indexer(pd.Index(found.words, dtype="str")), len(words)).sign()
        return sparse.hstack([counts, used @ regions_of_word], format="csr")

    def guess(self, texts: list[str]) -> Guess:
        features = self._with_vocabulary_counts(self.bag.count(texts, self.reading), texts)
        return Guess(region_probabilities=softmax(features @ self.weights.T + self.intercepts, axis=1))

    def strongest_features(self, count: int = 10) -> pd.DataFrame:
        """For each region with training posts, the features of greatest weight."""
        names = self.bag.words + [f"<words of {region}>" for region in self.area.regions]
        rows = [
            (region, rank, names[feature], float(weights[feature]))
            for region, weights, intercept in zip(
                self.area.regions, self.weights, self.intercepts, strict=True
            )
            if np.isfinite(intercept)
            for rank, feature in enumerate(np.argsort(-weights, kind="stable")[:count], 1)
        ]
        return pd.DataFrame(rows, columns=["region", "rank", "feature", "weight"])

    def write(self, folder: Path) -> None:
        self.bag.write(folder)
        self.vocabulary.to_parquet(folder / "vocabulary.parquet", index=False)
        np.savez(folder / "weights.npz", weights=self.weights, intercepts=self.intercepts)

    @classmethod
    def read(cls, folder: Path, area: Area) -> Self:
        with np.load(folder / "weights.npz") as arrays:
            return cls(
                area, BagOfWords.read(folder), pd.read_parquet(folder / "vocabulary.parquet"), **arrays
            )


class LogregKind(Kind):
    name = "logreg"
    gives_away = (
        "The words that several people used, in clear, with their weights for each region. No handle or "
        "address, and no word that only one post or one known author used."
    )
    gives_away_with_handles = (
        "It is the baseline as published, and keeps all the words in clear with their weights for each "
        "region: handles too, and words that only one post used."
    )
    memory_mb = Growth(1500, 150)
    minutes = Growth(20, 2)

    def recipe_class(self) -> Any:
        from isogloss.config.strict import Strict

        class LogregRecipe(Strict):
            kind: Literal["logreg"] = "logreg"
            lexicon: bool = False
            """Add, for each region, the number of the post's words that are in its vocabulary."""

        return LogregRecipe

    def needs(self, recipe: Any) -> Needs:
        return Needs(vocabulary=recipe.lexicon)

    def gives(self, recipe: Any, members: list[set[Output]]) -> set[Output]:
        return {Output.REGIONS}

    def fit(self, inputs: TrainingInputs) -> Model:
        assert inputs.reader
        return WordRegression.fit(inputs.posts, inputs.area, inputs.vocabulary, inputs.reader)

    def model_class(self) -> type[Model]:
        return WordRegression


KIND = LogregKind()
