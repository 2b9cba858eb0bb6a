"""Cross-validation: held-out texts of every length, on which weights and promises are fitted."""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Self

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.geo.cells import Cells
from isogloss.geo.distance import COORDINATES
from isogloss.models.atlas.counts import places_of, shares_of_places
from isogloss.models.atlas.settings import Settings
from isogloss.models.targets import labels_of
from isogloss.posts.groups import Groups, folds
from isogloss.text.languages import Verdicts
from isogloss.text.reader import Reader, Reading
from isogloss.text.standard import word_list

DEV = -1  # in place of a fold: nothing is left out for these
_FOLDS = 5
_MOST_DEV_POSTS = 4000
_ENOUGH_DEV_POSTS, _ENOUGH_DEV_AUTHORS = 2000, 200  # with so many, dev alone is fitted on
_FOLD_POSTS, _FOLD_AUTHORS = 25_000, 2000  # folds are held out until they have so many
_MOST_VALUES = 10_000_000  # texts × cells, in all the held-out maps
_MOST_FITTING, _MOST_FITTING_VALUES = 14_000, 4_000_000  # texts, and texts × cells, that are fitted on
_PRIOR_STEPS = 50

# Excerpts and timelines are made from the posts, to cover the lengths that those lack.
_MADE_WEIGHT = 0.2  # against a post's 1
_MADE_SHARE, _MOST_MADE = 0.5, 1200  # of each form, beside the posts
_MORE_WITH_AUTHORS = 3  # times as many timelines, where they are real authors'
_EARLY = 0.3  # they are few, so they are dealt into this first share of the order
_SHORTEST_CUT_WORDS = 6
_MOST_JOINED_POSTS, _MOST_JOINED_CHARACTERS = 100, 6000

# Standard texts are added until they and the posts of little dialect are this share, but never fewer.
_STANDARD_SHARE, _LEAST_STANDARD_SHARE = 0.2, 0.03
_LITTLE_DIALECT = 0.3  # as a `dialect_score`


class Form(IntEnum):
    POST = 0
    EXCERPT = 1
    TIMELINE = 2
    STANDARD = 3  # random words of the standard language, which are from anywhere


@dataclass(frozen=True)
class HeldOutTexts:
    texts: Array
    points: Array
    regions: Array
    authors: Array
    forms: Array

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def as_form(self, form: Form, texts: list[str]) -> Self:
        """Other texts from the same places."""
        return type(self)(
            np.array(texts, object), self.points, self.regions, self.authors, np.full(len(texts), form)
        )

    @property
    def is_post(self) -> Array:
        return np.asarray(self.forms == Form.POST)

    @property
    def weights(self) -> Array:
        return np.select([self.forms == Form.POST, self.forms == Form.STANDARD], [1, 0], _MADE_WEIGHT)


@dataclass(frozen=True)
class Validation:
    held_out: HeldOutTexts
    folds: Array  # of each held-out text, rising
    allowed: Array  # held-out texts × cells: the true cell, or all of the true region's
    prior: Array  # from all the posts
    log_priors: Array  # held-out texts × cells, each without its fold
    verdicts: Verdicts
    fitting: Array  # the texts on which weights and promises are fitted: dev's first, then in random order
    fold_of_post: Array
    is_stranded: Array  # of each held-out text: its fold takes away every post of its region

    def fitting_of(self, form: Form) -> Array:
        return self.fitting[self.held_out.forms[self.fitting] == form]


def plan_validation(
    train: pd.DataFrame,
    groups: Groups,
    dev: pd.DataFrame,
    dev_groups: Groups,
    area: Area,
    reader: Reader,
    cells: Cells,
    settings: Settings,
    seed: int,
) -> Validation:
    """A text is scored by counts that have neither its author nor a copy: that would reward remembering."""
    is_new = np.flatnonzero(dev_groups.is_new_to(groups))
    most_posts = min(_FOLD_POSTS, _MOST_VALUES // len(cells))
    dev_count = min(_MOST_DEV_POSTS, most_posts)
    parts = {
        DEV: held_out_texts(dev.iloc[is_new], dev_groups[is_new], area, reader.reading, dev_count, 1, seed)
    }

    count = max(_FOLDS, len(train) // _FOLD_POSTS)
    fold_of_post = folds(groups, count, seed, area.region_indices(train["region"]))
    share = max(most_posts / groups.weights.sum(), _FOLD_AUTHORS / len(np.unique(groups.authors)))
    used = int(np.clip(round(share * count), 1, _FOLDS))
    for fold in range(used):
        rows = np.flatnonzero(fold_of_post == fold)
        is_new = groups[rows].is_new_to(groups[fold_of_post != fold])
        rows = rows[is_new] if is_new.any() else rows
        parts[fold] = held_out_texts(
            train.iloc[rows], groups[rows], area, reader.reading, most_posts // used, 1 / used, seed
        )

    random = np.random.default_rng(seed)
    parts = {
        fold: HeldOutTexts.join([part, _standard_texts(part, reader, settings, random)])
        for fold, part in parts.items()
    }
    held_out, fold_of_text = (
        HeldOutTexts.join([*parts.values()]),
        np.repeat([*parts], [*map(len, parts.values())]),
    )
    turns = random.random(len(held_out)) * np.where(
        np.isin(held_out.forms, [Form.EXCERPT, Form.TIMELINE]), _EARLY, 1
    )
    fitting = np.lexsort([turns, fold_of_text != DEV])
    dev_authors = parts[DEV].authors[parts[DEV].forms == Form.POST]
    if len(dev_authors) >= _ENOUGH_DEV_POSTS and len(np.unique(dev_authors)) >= _ENOUGH_DEV_AUTHORS:
        fitting = fitting[: len(parts[DEV])]
    fitting = fitting[: min(_MOST_FITTING, _MOST_FITTING_VALUES // len(cells))]

    points, regions = labels_of(train, area)
    counted = {fold: np.unique(regions[fold_of_post != fold]) for fold in parts}
    is_stranded = [~np.isin(part.regions, counted[fold]) for fold, part in parts.items()]
    allowed = cells.allowed(held_out.points, held_out.regions)
    fold_rows = pd.Index([*parts]).get_indexer(
        fold_of_text
    )  # in `priors`, whose first row leaves nothing out
    places, shares = places_of(points, regions, cells), shares_of_places(cells)
    left_in = [
        np.bincount(places, groups.weights * (fold_of_post != fold), shares.shape[0]) for fold in parts
    ]
    posts = fitting[held_out.forms[fitting] == Form.POST]
    priors = smoothed_priors(area, cells, np.array(left_in) @ shares, fold_rows[posts], allowed[posts])
    return Validation(
        held_out=held_out,
        folds=fold_of_text,
        allowed=allowed,
        prior=priors[0],
        log_priors=np.log(priors, dtype=np.float32)[fold_rows],
        verdicts=reader.judge(held_out.texts.tolist()),
        fitting=fitting,
        fold_of_post=fold_of_post,
        is_stranded=np.concatenate(is_stranded) & (fold_of_text != DEV),
    )


def held_out_texts(
    posts: pd.DataFrame, groups: Groups, area: Area, reading: Reading, count: int, share: float, seed: int
) -> HeldOutTexts:
    """At most `count` of the posts, no two alike. `share` says what part of all folds these are."""
    random = np.random.default_rng(seed)
    every = HeldOutTexts(
        posts["text"].to_numpy(object), *labels_of(posts, area), groups.authors, np.zeros(len(posts), int)
    )
    order = np.argsort(random.exponential(size=len(posts)) / groups.weights)  # a weighted shuffle
    order = order[~pd.Index(groups.texts[order]).duplicated()]
    # Of a prolific author's posts, only as many as they weigh.
    rows = order[random.random(len(order)) < _full_share(groups)[order]][:count]
    made = int(min(_MADE_SHARE * len(rows), _MOST_MADE * share))
    long_enough = rows[groups.word_counts[rows] >= _SHORTEST_CUT_WORDS][:made]
    excerpts = _excerpts(every[long_enough], groups.word_counts[long_enough], reading, random)
    return HeldOutTexts.join(
        [
            every[rows],
            excerpts,
            _timelines(every[order], made * (_MORE_WITH_AUTHORS if groups.has_author.any() else 1), random),
        ]
    )


def _full_share(groups: Groups) -> Array:
    """A post's weight, apart from what it loses by having copies."""
    return np.asarray(groups.weights / groups.copy_weights)


def _excerpts(
    posts: HeldOutTexts, word_counts: Array, reading: Reading, random: np.random.Generator
) -> HeldOutTexts:
    """From two words up to half of each post, evenly on a log scale."""
    shares = np.exp(random.uniform(np.log(2 / word_counts), np.log(0.5)))
    excerpts = []
    for text, share in zip(reading.clean(posts.texts.tolist()), shares, strict=True):
        pieces, space = (text.split(), " ") if text.count(" ") * share > 0.5 else (list(text), "")
        size = max(round(share * len(pieces)), 1)
        start = random.integers(max(len(pieces) - size, 0) + 1)
        excerpts.append(space.join(pieces[start : start + size]))
    return posts.as_form(Form.EXCERPT, excerpts)


def _timelines(posts: HeldOutTexts, count: int, random: np.random.Generator) -> HeldOutTexts:
    """Some or all of an author's posts, joined. With one post to an author, a point's posts instead."""
    table = pd.DataFrame(
        {"region": posts.regions, "author": posts.authors, "point": posts.points @ [1000, 1]}
    )
    owner = ["region", "author" if table.duplicated(["region", "author"]).any() else "point"]
    table = table[table.duplicated(owner, keep=False)]
    timelines = [table.index.to_numpy()[rows] for rows in table.groupby(owner).indices.values()]
    rounds = np.tile(random.permutation(len(timelines)), 4)[:count]
    texts, firsts = [], []
    for rows in (random.permutation(timelines[number])[:_MOST_JOINED_POSTS] for number in rounds):
        size = (
            len(rows)
            if random.random() < 0.5
            else round(np.exp(random.uniform(np.log(2), np.log(len(rows)))))
        )
        texts.append("\n".join(posts.texts[rows[:size]])[:_MOST_JOINED_CHARACTERS])
        firsts.append(rows[0])
    return posts[np.array(firsts, int)].as_form(Form.TIMELINE, texts)


def _standard_texts(
    held_out: HeldOutTexts, reader: Reader, settings: Settings, random: np.random.Generator
) -> HeldOutTexts:
    """Texts with no dialect, from anywhere. They fill the gap where the posts hold few of their like."""
    if reader.standard is None:
        return held_out[:0]
    posts = held_out[held_out.forms == Form.POST]
    share_of_posts = np.mean(
        reader.judge(posts.texts[:1000].tolist() or [""]).dialect_scores < _LITTLE_DIALECT
    )
    places = posts[: int(max(_STANDARD_SHARE - share_of_posts, _LEAST_STANDARD_SHARE) * len(posts))]
    words, frequencies = word_list(reader.standard, settings.standard_words)
    sizes = random.integers(3, 40, len(places))
    drawn = np.take(
        np.array(words, object), random.choice(len(words), sizes.sum(), p=frequencies / frequencies.sum())
    )
    return places.as_form(Form.STANDARD, [" ".join(own) for own in np.split(drawn, np.cumsum(sizes))[:-1]])


def smoothed_priors(area: Area, cells: Cells, counts: Array, fold_rows: Array, allowed: Array) -> Array:
    """Folds × cells: the shares of the posts that each fold leaves, mixed with the people's and even ones.

    The posts alone would say that nobody writes from where none of them is. Held-out posts, with their
    `fold_rows` and `allowed` cells, show how often somebody does. This is deleted interpolation.
    """
    shares = (counts + 1e-9) / (counts + 1e-9).sum(axis=1, keepdims=True)
    parts = np.array(np.broadcast_arrays(shares, _people(area, cells), 1 / len(cells)))
    chances, weights = (
        np.array([(part[fold_rows] * allowed).sum(axis=1) for part in parts]),
        np.ones(len(parts)),
    )
    for _ in range(_PRIOR_STEPS):  # expectation maximisation, with one more post for each part
        credit = (weights[:, None] * chances / (weights @ chances)).sum(axis=1) + 1
        weights = credit / credit.sum()
    return np.tensordot(weights, parts, 1)


def _people(area: Area, cells: Cells) -> Array:
    people = np.ones(len(cells))
    if area.has_map:
        towns = area.towns[COORDINATES].to_numpy()
        np.add.at(people, cells.assign(towns, area.locate(towns)[0]), area.towns["population"].to_numpy())
    return people / people.sum()
