"""The learners together: what they learn from, their out-of-fold scores, and a weight for each score."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from isogloss.arrays import Array, Sparse
from isogloss.geo.area import Area
from isogloss.geo.cells import Cells
from isogloss.models.atlas.calibration import Calibration, ScoredTexts
from isogloss.models.atlas.counts import CountMaps, Documents, Examples, places_of
from isogloss.models.atlas.embedding import EmbeddingMaps, broad_patterns
from isogloss.models.atlas.features import Corpus, Selection
from isogloss.models.atlas.mixing import fit_weights
from isogloss.models.atlas.ridge import RidgeMaps
from isogloss.models.atlas.settings import Settings
from isogloss.models.atlas.sources import Sources
from isogloss.models.atlas.validation import DEV, Form, HeldOutTexts, Validation
from isogloss.models.targets import labels_of
from isogloss.posts.groups import Groups
from isogloss.posts.privacy import Users
from isogloss.text.reader import Reader
from isogloss.text.standard import word_list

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
class TrainingData:
    """All that the learners learn from."""

    corpus: Corpus
    cells: Cells
    settings: Settings
    patterns: Array
    own: Documents  # of the user's posts, whose `first_posts` are rows of the corpus
    own_counts: Sparse
    users: Users  # of the corpus's rows that are in `own`
    source_maps: list[CountMaps]  # of town names, word lists and model-written posts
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
        return Learners([counted, *self.source_maps], regressions, len(self.cells))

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


@dataclass(frozen=True)
class Pool:
    """The unlabelled texts."""

    rows: Array  # in the corpus
    groups: Groups
    users: Users  # of these and of the labelled posts

    def with_texts(self, rows: Array) -> "Pool":
        return Pool(np.concatenate([self.rows, rows]), self.groups.with_strangers(len(rows)), self.users)


@dataclass(frozen=True)
class Prepared:
    data: TrainingData
    held_out_rows: Array  # in the corpus
    pool: Pool


def prepare(
    sources: Sources,
    groups: Groups,
    unlabelled: pd.DataFrame,
    unlabelled_groups: Groups,
    held_out: HeldOutTexts,
    area: Area,
    cells: Cells,
    reader: Reader,
    settings: Settings,
) -> Prepared:
    parts = [sources.posts["text"], unlabelled["text"], held_out.texts]
    parts += [source.table["text"] for source in sources.others]
    texts = pd.concat([pd.Series(part, dtype="str") for part in parts], ignore_index=True)
    own_rows, pool_rows, held_out_rows, *source_rows = np.split(
        np.arange(len(texts)), np.cumsum([*map(len, parts)])[:-1]
    )

    keeps_all = sources.is_written | reader.reading.handles
    own_users = Users.nobody(len(texts)).with_posts(own_rows, groups).with_everybody(own_rows[keeps_all])
    pool = Pool(pool_rows, unlabelled_groups, own_users.with_posts(pool_rows, unlabelled_groups))
    is_public = np.arange(len(texts)) >= len(texts) - sum(map(len, source_rows))
    standard = word_list(reader.standard, settings.standard_words).words if reader.standard else []
    most_features = min(settings.most_features, settings.most_table_bytes // len(cells))
    corpus = Corpus.of(texts, standard, reader.reading, pool.users, is_public, most_features, settings)

    places = places_of(*labels_of(sources.posts, area), cells)
    own = Documents.of_posts(corpus.texts[own_rows], places, groups, cells)
    source_maps, written, examples = [], [], [Examples(own_rows, places, groups.weights)]
    for source, rows in zip(sources.others, source_rows, strict=True):
        places, weights = (
            places_of(*labels_of(source.table, area), cells),
            source.table["weight"].to_numpy(float),
        )
        documents = Documents.of_texts(corpus.texts[rows], places, weights, cells)
        source_maps.append(CountMaps(documents.feature_counts(corpus.spelling), cells, source.smoothing))
        if source.are_posts:
            written.append(documents)
            examples.append(Examples(rows, places, weights))
    data = TrainingData(
        corpus=corpus,
        cells=cells,
        settings=settings,
        patterns=broad_patterns(cells),
        own=own,
        own_counts=own.feature_counts(corpus.spelling),
        users=own_users,
        source_maps=source_maps,
        written=written,
        examples=Examples.join(examples),
    )
    return Prepared(data, held_out_rows, pool)


# Of the held-out texts that weights are fitted on.
_MOST_POSTS, _MOST_TIMELINES = 4000, 3000
_MOST_SCORE_VALUES = 520_000  # of the posts, in each score
_ENOUGH_AUTHORS = 1500
_NEGATIVE_PENALTY, _FEW_POSTS = 100, 200


@dataclass(frozen=True)
class Mixture:
    learners: Learners  # fitted on all the posts
    weights: Array
    texts: ScoredTexts  # every held-out text, as scored without its fold


def fit_mixture(data: TrainingData, validation: Validation, held_out_rows: Array) -> Mixture:
    """`held_out_rows` are the held-out texts' rows in the corpus."""
    corpus, cells, lengths = data.corpus, data.cells, data.corpus.lengths[held_out_rows]
    by_fold = {
        fold: data.learners(np.flatnonzero(validation.fold_of_post == fold))
        for fold in set(validation.folds) - {DEV}
    }
    by_fold[DEV] = data.learners()

    chosen = _for_weighing(validation, len(cells))
    folds, allowed, start = validation.folds[chosen], validation.allowed[chosen], by_fold[DEV].usual_weights
    priors = validation.log_priors[chosen]
    scores = np.empty((len(start), len(chosen), len(cells)), np.float32)
    for fold in np.unique(folds):
        own = slice(*np.searchsorted(folds, [fold, fold + 1]))
        by_fold[fold].write_scores(Selection.of(corpus, held_out_rows[chosen[own]]), scores[:, own])
    fit = partial(fit_weights, start=start, negative_penalty=_negative_penalty(validation))
    weights, sharpness = fit(scores, priors, allowed), np.ones((len(chosen), 1))
    if (validation.held_out.forms[chosen] != Form.POST).any():
        # Posts and timelines need different temperatures, which the weights should not have to make up for.
        mixed = centred(np.tensordot(weights, scores, 1), cells)
        first = ScoredTexts(mixed, lengths[chosen], validation.verdicts.dialect_scores[chosen], priors)
        sharpness = Calibration.fit(cells, first, allowed, blurs=False).sharpness(first)[:, None]
        scores *= sharpness
        weights = fit(scores, priors, allowed, first_try=weights)

    mixed = np.empty((len(held_out_rows), len(cells)), np.float32)
    # Weights flatter the authors that they are fitted on. Where those are few, each part gets the others'.
    # The parts are the folds, and dev's two halves, which are numbered `DEV` and `DEV - 1`.
    are_few = len(np.unique(validation.held_out.authors[chosen])) < _ENOUGH_AUTHORS
    parts = np.where(
        are_few & (validation.folds == DEV), DEV - validation.held_out.authors % 2, validation.folds
    )
    for part in np.unique(parts):
        is_own, own_weights = parts[chosen] == part, weights
        if are_few and is_own.any() and not is_own.all():
            own_weights = fit(scores[:, ~is_own], priors[~is_own], allowed[~is_own], first_try=weights)
        mixed[chosen[is_own]] = np.tensordot(own_weights, scores[:, is_own], 1) / sharpness[is_own]
        if len(others := np.setdiff1d(np.flatnonzero(parts == part), chosen)):
            selection = Selection.of(corpus, held_out_rows[others])
            mixed[others] = by_fold[max(part, DEV)].mixed_scores(selection, own_weights)
    return Mixture(
        by_fold[DEV],
        weights,
        ScoredTexts(
            centred(mixed, cells), lengths, validation.verdicts.dialect_scores, validation.log_priors
        ),
    )


def _negative_penalty(validation: Validation) -> float:
    """On few posts, chance puts some weights far below zero, and words then point away from their users.

    On many, such weights are of use: they take one map from another.
    """
    return _NEGATIVE_PENALTY * (_FEW_POSTS / max(len(validation.fitting_of(Form.POST)), _FEW_POSTS)) ** 3


def _for_weighing(validation: Validation, cell_count: int) -> Array:
    """As many of the fitting texts as memory allows. Timelines join in where they are real authors'."""
    share = min(_MOST_SCORE_VALUES / cell_count / _MOST_POSTS, 1)
    posts = validation.fitting_of(Form.POST)[: int(share * _MOST_POSTS)]
    timelines = validation.fitting_of(Form.TIMELINE)[: int(share * _MOST_TIMELINES)]
    has_authors = pd.Index(validation.held_out.authors[validation.held_out.is_post]).has_duplicates
    chosen = np.sort(np.concatenate([posts, timelines]) if has_authors else posts)
    # From a stranded held-out text, the weights would learn to point wherever there are no posts.
    return chosen[~validation.is_stranded[chosen]]


def centred(scores: Array, cells: Cells) -> Array:
    """As the table's rows are."""
    return np.asarray(scores - (scores @ cells.prior.astype(np.float32))[:, None])
