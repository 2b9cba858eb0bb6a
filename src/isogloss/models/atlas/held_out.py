"""Which texts the atlas is tried on before it is trusted, and which posts are left out for each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.geo.cells import Cells
from isogloss.models.atlas.documents import places_of, shares_of_places
from isogloss.models.atlas.priors import smoothed_priors
from isogloss.models.atlas.settings import Settings
from isogloss.models.maps.trial_making import make_trials
from isogloss.models.maps.trials import Form, Trials
from isogloss.models.targets import labels_of
from isogloss.posts.groups import Groups
from isogloss.posts.splits import folds
from isogloss.text.languages import Verdicts
from isogloss.text.reader import Reader
from isogloss.text.word_lists import word_list

DEV = -1  # in place of a fold: nothing is left out for these
_FOLDS = 5
_MOST_DEV_POSTS, _ENOUGH_DEV_POSTS, _ENOUGH_DEV_AUTHORS = 4000, 2000, 200
_FOLD_POSTS, _FOLD_AUTHORS = 25_000, 2000  # folds are held out until they have so many
_MOST_VALUES = 10_000_000  # in the held-out maps
_MOST_JUDGING, _MOST_JUDGING_VALUES = 14_000, 4_000_000
_STANDARD_SHARE, _LEAST_STANDARD_SHARE, _LITTLE_DIALECT = 0.2, 0.03, 0.3
_EARLY = 0.3


@dataclass(frozen=True)
class HeldOut:
    trials: Trials
    folds: Array  # of each trial, rising
    allowed: Array  # trials × cells: the true cell, or all of the true region's
    prior: Array  # from all the posts
    log_priors: Array  # trials × cells, each without its fold
    verdicts: Verdicts
    judging: (
        Array  # the trials on which weights and promises are fitted: dev's first, and else in random order
    )
    fold_of_post: Array
    is_stranded: Array  # of each trial: its fold takes away every post of its region

    def judging_of(self, form: Form) -> Array:
        return self.judging[self.trials.forms[self.judging] == form]


def hold_out(
    train: pd.DataFrame,
    groups: Groups,
    dev: pd.DataFrame,
    dev_groups: Groups,
    area: Area,
    reader: Reader,
    cells: Cells,
    seed: int,
) -> HeldOut:
    """No trial has an author or a text that is counted when it is scored: that would reward remembering."""
    is_new = np.flatnonzero(dev_groups.is_new_to(groups))
    most_posts = min(_FOLD_POSTS, _MOST_VALUES // len(cells))
    dev_count = min(_MOST_DEV_POSTS, most_posts)
    parts = {DEV: make_trials(dev.iloc[is_new], dev_groups[is_new], area, reader.reading, dev_count, 1, seed)}

    count = max(_FOLDS, len(train) // _FOLD_POSTS)
    fold_of_post = folds(groups, count, seed, area.region_indices(train["region"]))
    share = max(most_posts / groups.weights.sum(), _FOLD_AUTHORS / len(np.unique(groups.authors)))
    used = int(np.clip(round(share * count), 1, _FOLDS))
    for fold in range(used):
        rows = np.flatnonzero(fold_of_post == fold)
        is_new = groups[rows].is_new_to(groups[fold_of_post != fold])
        rows = rows[is_new] if is_new.any() else rows
        parts[fold] = make_trials(
            train.iloc[rows], groups[rows], area, reader.reading, most_posts // used, 1 / used, seed
        )

    random = np.random.default_rng(seed)
    parts = {fold: Trials.join([part, _standard_texts(part, reader, random)]) for fold, part in parts.items()}
    trials, fold_of_trial = Trials.join([*parts.values()]), np.repeat([*parts], [*map(len, parts.values())])
    # Excerpts and timelines are few, so they come early in the order.
    turns = random.random(len(trials)) * np.where(
        np.isin(trials.forms, [Form.EXCERPT, Form.TIMELINE]), _EARLY, 1
    )
    judging = np.lexsort([turns, fold_of_trial != DEV])
    dev_authors = parts[DEV].authors[parts[DEV].forms == Form.POST]
    if len(dev_authors) >= _ENOUGH_DEV_POSTS and len(np.unique(dev_authors)) >= _ENOUGH_DEV_AUTHORS:
        judging = judging[: len(parts[DEV])]
    judging = judging[: min(_MOST_JUDGING, _MOST_JUDGING_VALUES // len(cells))]

    points, regions = labels_of(train, area)
    counted = {fold: np.unique(regions[fold_of_post != fold]) for fold in parts}
    is_stranded = [~np.isin(part.regions, counted[fold]) for fold, part in parts.items()]
    allowed, fold_rows = cells.allowed(trials.points, trials.regions), fold_of_trial - DEV
    places, shares = places_of(points, regions, cells), shares_of_places(cells)
    left_in = [
        np.bincount(places, groups.weights * (fold_of_post != fold), shares.shape[0]) for fold in parts
    ]
    posts = judging[trials.forms[judging] == Form.POST]
    priors = smoothed_priors(area, cells, np.array(left_in) @ shares, fold_rows[posts], allowed[posts])
    return HeldOut(
        trials=trials,
        folds=fold_of_trial,
        allowed=allowed,
        prior=priors[0],
        log_priors=np.log(priors, dtype=np.float32)[fold_rows],
        verdicts=reader.judge(trials.texts.tolist()),
        judging=judging,
        fold_of_post=fold_of_post,
        is_stranded=np.concatenate(is_stranded) & (fold_of_trial != DEV),
    )


def _standard_texts(trials: Trials, reader: Reader, random: np.random.Generator) -> Trials:
    """Texts with no dialect, from anywhere. They fill the gap where the posts hold few of their like."""
    if reader.standard is None:
        return trials[:0]
    posts = trials[trials.forms == Form.POST]
    share_of_posts = np.mean(
        reader.judge(posts.texts[:1000].tolist() or [""]).dialect_scores < _LITTLE_DIALECT
    )
    places = posts[: int(max(_STANDARD_SHARE - share_of_posts, _LEAST_STANDARD_SHARE) * len(posts))]
    words, frequencies = word_list(reader.standard, Settings.standard_words)
    sizes = random.integers(3, 40, len(places))
    drawn = np.take(
        np.array(words, object), random.choice(len(words), sizes.sum(), p=frequencies / frequencies.sum())
    )
    return places.as_form(Form.STANDARD, [" ".join(own) for own in np.split(drawn, np.cumsum(sizes))[:-1]])
