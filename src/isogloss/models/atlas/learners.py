"""Counting and regression, fitted on all of the posts or on all but a fold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from isogloss.arrays import Array, Sparse
from isogloss.geo.cells import Cells
from isogloss.models.atlas.counting import CountMaps
from isogloss.models.atlas.documents import Documents, Examples
from isogloss.models.atlas.embedding import EmbeddingMaps
from isogloss.models.atlas.features import Corpus
from isogloss.models.atlas.ridge import RidgeMaps
from isogloss.models.atlas.selection import Selection
from isogloss.models.atlas.settings import Settings
from isogloss.posts.sharing import Users

Regression = EmbeddingMaps | RidgeMaps

_FEW_DOCUMENTS = 3000
_LONG_TERMS = 150  # in a document, on average


@dataclass(frozen=True)
class Learners:
    """Each gives several scores for a text. The atlas is one weighted sum of them all."""

    counted: list[CountMaps]  # the user's own posts first
    regressions: list[Regression]
    cell_count: int

    @property
    def members(self) -> list[CountMaps | Regression]:
        return [*self.counted, *self.regressions]

    @property
    def usual_weights(self) -> Array:
        """For each score, the weight where held-out posts say nothing."""
        return np.concatenate([member.usual_weights for member in self.members])

    def write_scores(self, selection: Selection, out: Array) -> None:
        """Fill scores × texts × cells."""
        for number, score in enumerate(
            score for member in self.members for score in member.scores(selection)
        ):
            out[number] = score

    def mixed_scores(self, selection: Selection, weights: Array) -> Array:
        """Texts × cells. Mixing the features' maps first is far cheaper than making every score."""
        return selection.sums(self.feature_maps(selection.features, selection.kinds, weights))

    def feature_maps(self, features: Array, kinds: Array, weights: Array) -> Array:
        maps = np.zeros((len(features), self.cell_count), np.float32)
        by_member = np.split(weights, np.cumsum([len(member.usual_weights) for member in self.members])[:-1])
        for member, member_weights in zip(self.members, by_member, strict=True):
            member.add_maps(maps, features, kinds, member_weights)
        return maps


@dataclass(frozen=True)
class Material:
    """All that the learners learn from."""

    corpus: Corpus
    cells: Cells
    settings: Settings
    patterns: Array
    own: Documents  # of the user's posts, whose `first_posts` are rows of the corpus
    own_counts: Sparse
    users: Users  # of the corpus's rows that are in `own`
    sources: list[CountMaps]
    written: list[Documents]  # the model-written posts, from which the regressions learn too
    examples: Examples  # the user's posts and the model-written ones

    def learners(
        self, left_out: Array | None = None, regressions: list[Regression] | None = None
    ) -> Learners:
        """`left_out` are rows of the corpus. Earlier `regressions`, which are slow to fit, may stand in."""
        counts, users, examples = self.own_counts, self.users, self.examples
        is_out = np.zeros(len(self.own), bool)
        if left_out is not None:  # taking their counts off is cheaper than counting the others again
            is_out = np.isin(self.own.first_posts, left_out)
            counts = counts - self.own[np.flatnonzero(is_out)].feature_counts(self.corpus.spelling)
            users, examples = users.without(left_out), examples.without(left_out)
        shared = self.corpus.shared_features(users)
        if regressions is None:
            regressions = list(self._regressions(~is_out, examples, shared | self._in_written))
        counted = CountMaps(counts, self.cells, self.settings.own_posts, shared)
        return Learners([counted, *self.sources], regressions, len(self.cells))

    def with_counts(self, more: Sparse) -> Self:
        """With more features × cells beside those of the user's posts."""
        return replace(self, own_counts=self.own_counts + more)

    def _regressions(self, is_left_in: Array, examples: Examples, usable: Array) -> Iterator[Regression]:
        corpus, settings = self.corpus, self.settings
        if settings.embedding_epochs:
            yield EmbeddingMaps(corpus, examples, usable, self.cells, self.patterns, settings)
        # On many short documents, the embeddings learn all that a ridge regression would, and sooner.
        if len(self.own) <= _FEW_DOCUMENTS or self.own.terms.nnz >= _LONG_TERMS * len(self.own):
            rows = np.random.default_rng(0).permutation(np.flatnonzero(is_left_in))[: settings.ridge_rows]
            yield RidgeMaps(
                corpus, Documents.join([self.own[rows], *self.written]), usable, self.patterns, settings
            )

    @cached_property
    def _in_written(self) -> Array:
        nothing = np.zeros(self.corpus.texts.shape[1], np.float32)
        return np.asarray(
            sum((each.terms.sum(axis=0) for each in self.written), nothing) @ self.corpus.spelling > 0
        )
