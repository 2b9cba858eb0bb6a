"""Scoring the held-out trials, with weights for the learners' scores that are fitted on some of them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.geo.cells import Cells
from isogloss.models.atlas.calibration import Calibration, ScoredTexts
from isogloss.models.atlas.held_out import DEV, HeldOut
from isogloss.models.atlas.learners import Learners, Material
from isogloss.models.atlas.selection import Selection
from isogloss.models.maps.mixing import fit_weights
from isogloss.models.maps.trials import Form

_MOST_POSTS, _MOST_TIMELINES = 4000, 3000
_MOST_VALUES = 520_000  # of the posts, in each score
_ENOUGH_AUTHORS = 1500
_NEGATIVE_PENALTY, _FEW_POSTS = 100, 200


@dataclass(frozen=True)
class Weighed:
    learners: Learners  # fitted on all the posts
    weights: Array
    texts: ScoredTexts  # every trial, as scored without its fold


def weigh(material: Material, held: HeldOut, trial_rows: Array) -> Weighed:
    """`trial_rows` are the trials' rows in the corpus."""
    corpus, cells, lengths = material.corpus, material.cells, material.corpus.lengths[trial_rows]
    by_fold = {
        fold: material.learners(np.flatnonzero(held.fold_of_post == fold)) for fold in set(held.folds) - {DEV}
    }
    by_fold[DEV] = material.learners()

    chosen = _for_weighing(held, len(cells))
    folds, allowed, start = held.folds[chosen], held.allowed[chosen], by_fold[DEV].usual_weights
    priors = held.log_priors[chosen]
    scores = np.empty((len(start), len(chosen), len(cells)), np.float32)
    for fold in np.unique(folds):
        own = slice(*np.searchsorted(folds, [fold, fold + 1]))
        by_fold[fold].write_scores(Selection.of(corpus, trial_rows[chosen[own]]), scores[:, own])
    fit = partial(fit_weights, start=start, negative_penalty=_negative_penalty(held))
    weights, sharpness = fit(scores, priors, allowed), np.ones((len(chosen), 1))
    if (held.trials.forms[chosen] != Form.POST).any():
        # Posts and timelines need different temperatures, which the weights should not have to make up for.
        mixed = centred(np.tensordot(weights, scores, 1), cells)
        first = ScoredTexts(mixed, lengths[chosen], held.verdicts.dialect_scores[chosen], priors)
        sharpness = Calibration.fit(cells, first, allowed, blurs=False).sharpness(first)[:, None]
        scores *= sharpness
        weights = fit(scores, priors, allowed, first_try=weights)

    mixed = np.empty((len(trial_rows), len(cells)), np.float32)
    # Weights flatter the authors that they are fitted on. Where those are few, each part gets the others'.
    are_few = len(np.unique(held.trials.authors[chosen])) < _ENOUGH_AUTHORS
    parts = np.where(are_few & (held.folds == DEV), DEV - held.trials.authors % 2, held.folds)
    for part in np.unique(parts):
        is_own, own_weights = parts[chosen] == part, weights
        if are_few and is_own.any() and not is_own.all():
            own_weights = fit(scores[:, ~is_own], priors[~is_own], allowed[~is_own], first_try=weights)
        mixed[chosen[is_own]] = np.tensordot(own_weights, scores[:, is_own], 1) / sharpness[is_own]
        if len(others := np.setdiff1d(np.flatnonzero(parts == part), chosen)):
            selection = Selection.of(corpus, trial_rows[others])
            mixed[others] = by_fold[max(part, DEV)].mixed_scores(selection, own_weights)
    return Weighed(
        by_fold[DEV],
        weights,
        ScoredTexts(centred(mixed, cells), lengths, held.verdicts.dialect_scores, held.log_priors),
    )


def _negative_penalty(held: HeldOut) -> float:
    """On few posts, chance puts some weights far below zero, and words then point away from their users.

    On many, such weights are of use: they take one map from another.
    """
    return _NEGATIVE_PENALTY * (_FEW_POSTS / max(len(held.judging_of(Form.POST)), _FEW_POSTS)) ** 3


def _for_weighing(held: HeldOut, cell_count: int) -> Array:
    """As many of the judging trials as memory allows. Timelines join in where they are real authors'."""
    share = min(_MOST_VALUES / cell_count / _MOST_POSTS, 1)
    posts = held.judging_of(Form.POST)[: int(share * _MOST_POSTS)]
    timelines = held.judging_of(Form.TIMELINE)[: int(share * _MOST_TIMELINES)]
    has_authors = pd.Index(held.trials.authors[held.trials.forms == Form.POST]).has_duplicates
    chosen = np.sort(np.concatenate([posts, timelines]) if has_authors else posts)
    # From a stranded trial, the weights would learn to point wherever there are no posts.
    return chosen[~held.is_stranded[chosen]]


def centred(scores: Array, cells: Cells) -> Array:
    """As the table's rows are."""
    return np.asarray(scores - (scores @ cells.prior.astype(np.float32))[:, None])
