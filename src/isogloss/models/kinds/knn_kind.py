"""The organisers' nearest-neighbour baseline."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from isogloss.arrays import Array, Sparse
from isogloss.geo.area import Area
from isogloss.models.bag_of_words import BagOfWords
from isogloss.models.base import Guess, Model
from isogloss.models.declaration import Kind, Needs, Output, TrainingInputs
from isogloss.models.targets import labelled, located_points
from isogloss.posts.groups import Groups
from isogloss.text.reader import Reader

NEIGHBOURS = 5
SQUARE_DEGREES = 0.05  # a point is kept as the middle of its square, which is about 5 km wide
_DISTANCES_AT_ONCE = 1 << 21


@dataclass
class Neighbours(Model):
    """The mean point of the five posts with the nearest word counts. Of equally near ones, the first."""

    kind = "knn"
    area: Area
    bag: BagOfWords
    counts: Sparse
    points: Array

    @classmethod
    def fit(cls, posts: pd.DataFrame, area: Area, reader: Reader = Model.reader) -> Self:
        posts = labelled(posts)
        rows, points = located_points(posts, area)
        posts = posts.iloc[rows]
        groups = None if reader.reading.handles else Groups.of(posts)
        bag, counts = BagOfWords.fit(
            posts["text"].tolist(), reader.published_reading, groups, hashed=groups is not None
        )
        if groups is not None:
            points = (np.floor(points / SQUARE_DEGREES) + 0.5) * SQUARE_DEGREES
            kept = _thinned(_shuffled(counts, points), groups.weights)
            counts, points = counts[kept], points[kept]
        model = cls(area, bag, counts, points)
        model.reader = reader
        return model

    def guess(self, texts: list[str]) -> Guess:
        counts = self.bag.count(texts, self.reading).astype(np.int64)
        step = max(_DISTANCES_AT_ONCE // len(self.points), 1)
        nearest = [self._nearest(counts[start : start + step]) for start in range(0, len(texts), step)]
        return Guess(points=self.points[np.concatenate(nearest)].mean(axis=1))

    def _nearest(self, counts: Sparse) -> Array:
        """Distances are whole numbers that end in the post's own, so no two tie on any processor."""
        posts_by_word, squared_lengths = self._searched
        size = len(self.points)
        # The squared distance, less the text's own squared length, which is the same for every post.
        ranks = (counts @ posts_by_word).toarray() * (-2 * size) + (squared_lengths * size + np.arange(size))
        wanted = min(NEIGHBOURS, size)
        ranks.partition(wanted - 1, axis=1)
        return np.asarray(np.sort(ranks[:, :wanted], axis=1) % size)

    @cached_property
    def _searched(self) -> tuple[Sparse, Array]:
        counts = sparse.csr_array(self.counts, dtype=np.int64)
        return counts.T.tocsr(), counts.power(2).sum(axis=1)

    def write(self, folder: Path) -> None:
        self.bag.write(folder)
        sparse.save_npz(folder / "counts.npz", self.counts)
        np.save(folder / "points.npy", self.points)

    @classmethod
    def read(cls, folder: Path, area: Area) -> Self:
        counts = sparse.load_npz(folder / "counts.npz")
        return cls(area, BagOfWords.read(folder), counts, np.load(folder / "points.npy"))


def _shuffled(counts: Sparse, points: Array) -> Array:
    """An order of the posts that follows from their content alone. The file's would link an author's posts.

    Posts with no word left are dropped: they would be among the nearest to every short text.
    """
    random = np.random.default_rng(0)
    contents = counts.astype(np.int64) @ random.integers(1, 1 << 40, counts.shape[1])
    order = random.permutation(np.lexsort([*points.T, contents]))
    return np.asarray(order[contents[order] > 0] if contents.any() else order)


def _thinned(rows: Array, weights: Array) -> Array:
    """Of the rows that weigh 1/n, every nth. Stored weights would tell which posts are one author's."""
    heaviest_first = np.argsort(-weights[rows], kind="stable")
    is_kept = np.diff(np.ceil(np.cumsum(weights[rows][heaviest_first])), prepend=0) > 0
    return np.asarray(rows[np.sort(heaviest_first[is_kept])])


class NeighboursKind(Kind):
    name = "knn"
    gives_away = (
        "For each post, in no order, its square of about 5 km and the counts of those of its words that "
        "several people used. The words are hashed, but anyone can try a word. So someone who has a training "
        "post's text can find its square."
    )
    gives_away_with_handles = (
        "It is the organisers' baseline as published, and keeps every post's word counts and exact point, in "
        "the posts' order. The words are in clear, handles too."
    )

    def needs(self, recipe: Any) -> Needs:
        return Needs(map=True)

    def gives(self, recipe: Any, members: list[set[Output]]) -> set[Output]:
        return {Output.POINTS}

    def fit(self, inputs: TrainingInputs) -> Model:
        assert inputs.reader
        return Neighbours.fit(inputs.posts, inputs.area, inputs.reader)

    def model_class(self) -> type[Model]:
        return Neighbours


KIND = NeighboursKind()
