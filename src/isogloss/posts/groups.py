"""Which posts belong together, how much each one weighs, and splits that keep them together."""

import logging
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.compiled import compiled
from isogloss.errors import InputError
from isogloss.geo.distance import COORDINATES, distinct_points
from isogloss.text.hashing import pair_hashes, scrambled
from isogloss.text.reader import Reading, chunks
from isogloss.text.tokens import Cut

logger = logging.getLogger(__name__)

_WORDS_ALONE = Cut(joiners="", symbols=False, digits=False)
_READING = Reading()
_TEMPLATE_WORDS = 3
_TEMPLATE_SHARE, _TEMPLATE_POSTS = 0.1, 50  # so many different posts open or close alike only by machine
_SURVEY_SHARE = 0.75
_FEWEST_TEXTS = 2
_FEWEST_AUTHORS = 5
_MANY_AUTHORS = 30
_LONE_AUTHOR_SHARE = 0.75
_QUOTES = (
    r"(?im)\bRT:? ?(?:@|\[USER\])|^ *> ?[^\s_.<]"  # a retweet, with or without a comment; or Reddit's quote
)
_SQUARE_DEGREES = 0.01  # about a kilometre
UNKNOWN = -1
_COMMON_COPIES, _COMMON_WORDS = 5, 8
_FULL_COPIES = 3  # of one text; further copies add no weight
_FULL_POSTS = 3  # times those of the median author; further posts add no weight

MAX_DEV_POSTS = 10_000
_LARGEST_SHARE, _LARGEST_POSTS = 0.02, 20


@dataclass(frozen=True)
class Groups:
    """Numbers for each post."""

    texts: Array  # shared by posts that read alike once links, handles, numbers and masks are gone
    authors: Array  # shared by an author's posts; where the author is unknown, by those that read alike
    word_counts: Array
    has_author: Array
    squares: Array  # shared by posts from one square of about a kilometre; `UNKNOWN` with no point
    vouches: Array  # for its words. A post that quotes another does not

    @classmethod
    def of(cls, posts: pd.DataFrame) -> Self:
        texts, word_counts = _alike(posts["text"].astype("str"))
        named = posts["author"].factorize()[0] if "author" in posts else np.full(len(posts), -1)
        quotes = posts["text"].astype("str").str.contains(_QUOTES).to_numpy(bool)
        squares = np.full(len(posts), UNKNOWN) if _too_few_squares(posts) else _squares(posts)
        if too_few_authors(posts):
            named[:] = -1
        authors = pd.factorize(np.where(named >= 0, -1 - named, texts))[0]
        return cls(texts, authors, word_counts, named >= 0, squares, ~quotes)

    @classmethod
    def of_parts(cls, train: pd.DataFrame, *others: pd.DataFrame) -> list[Self]:
        """The groups of each table, under one numbering. The first says whether people are enough."""
        columns = ["text"] if too_few_authors(train) else ["text", "author"]
        columns += [] if _too_few_squares(train) else COORDINATES
        whole = cls.of(
            pd.concat([part.reindex(columns=columns) for part in (train, *others)], ignore_index=True)
        )
        return [whole[start:end] for start, end in pairwise(np.cumsum([0, len(train), *map(len, others)]))]

    def is_new_to(self, known: Self) -> Array:
        """Whether each post has an author and a text that none of the `known` has."""
        return ~np.isin(self.authors, known.authors) & ~np.isin(self.texts, known.texts)

    def vouching_beside(self, train: Self) -> Self:
        """For unlabelled texts. Those with no author could repeat a word of any known person or place."""
        tells_who = train.has_author.any() or (train.squares != UNKNOWN).any()
        return replace(self, vouches=self.vouches & self.has_author) if tells_who else self

    def with_strangers(self, count: int) -> Self:
        """With so many more posts, each unlike all others and by an author of its own."""
        new, no = max(self.texts.max(), self.authors.max()) + 1 + np.arange(count), np.zeros(count, bool)
        more = new, new, np.ones(count, int), no, np.full(count, UNKNOWN), no
        return type(self)(*map(np.append, astuple(self), more))

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def witnesses(self) -> Array:
        """Posts × (text, author, square, stranger) of numbers or `UNKNOWN`: who vouches for a word.

        A post has one of the last three: its author, or else its square, or else it is a stranger's. They are
        kept apart, since a post with no author may be by anyone who has a name.

        Copies of a text are one post. But a short phrase that is written again and again is nobody's secret.
        Each text's number is doubled, to leave the next one free for its copies.
        """
        copies = pd.Series(self.texts).groupby(self.texts)
        is_common = (copies.transform("size") >= _COMMON_COPIES).to_numpy() & (
            self.word_counts <= _COMMON_WORDS
        )
        is_other = is_common & (copies.cumcount() > 0).to_numpy()
        texts = 2 * self.texts + is_other
        authors = np.where(self.has_author, self.authors, UNKNOWN)
        squares = np.where(self.has_author, UNKNOWN, self.squares)
        strangers = np.where((authors == UNKNOWN) & (squares == UNKNOWN), texts, UNKNOWN)
        return np.where(self.vouches[:, None], np.column_stack([texts, authors, squares, strangers]), UNKNOWN)

    @cached_property
    def copy_weights(self) -> Array:
        """One for most posts, and less for each of many that read alike."""
        return np.asarray(np.minimum(_FULL_COPIES / np.bincount(self.texts)[self.texts], 1))

    @cached_property
    def weights(self) -> Array:
        """One for most posts. Less for a prolific author's or a template's, which would outvote the rest."""
        weights = self.copy_weights
        totals = np.bincount(self.authors, weights)
        most = _FULL_POSTS * max(np.median(totals[totals > 0]), 1) if len(self) else 1
        return np.asarray(weights * np.minimum(most / totals[self.authors], 1))


def too_few_authors(posts: pd.DataFrame) -> bool:
    """Whether to leave an author out would be to leave out a dialect, and all that is known of it."""
    if "author" not in posts or posts["author"].isna().all():
        return False
    numbers = posts["author"].factorize()[0]
    authors = pd.Series(np.where(numbers >= 0, -1 - numbers, np.arange(len(posts))), posts.index)
    count = authors.nunique()
    alone = (authors.groupby(posts["region"].to_numpy()).nunique() == 1).mean() if "region" in posts else 0
    has_neighbours = count >= _MANY_AUTHORS and "latitude" in posts and posts["latitude"].notna().any()
    return bool(count < _FEWEST_AUTHORS or (alone > _LONE_AUTHOR_SHARE and not has_neighbours))


def _squares(posts: pd.DataFrame) -> Array:
    points = posts.reindex(columns=COORDINATES).to_numpy(float, na_value=np.nan)
    return distinct_points(np.floor(points / _SQUARE_DEGREES))[0]


def _too_few_squares(posts: pd.DataFrame) -> bool:
    """Where a point stands for a whole dialect, it cannot stand for one person."""
    squares = _squares(posts)
    return too_few_authors(posts.assign(author=np.where(squares == UNKNOWN, np.nan, squares)))


def tell_if_too_few_authors(posts: pd.DataFrame) -> None:
    if len(posts) and too_few_authors(posts):
        logger.warning(
            "There are too few authors (%d) to hold any out, so posts are grouped by text. The model may "
            "keep words that one author used, and will be too sure of new authors.",
            posts["author"].nunique(),
        )
    elif _too_few_squares(posts) and posts.reindex(columns=["author"])["author"].isna().all():
        logger.warning(
            "The posts name no authors, and have too few different points to tell people apart. The model "
            "may keep words that one person used."
        )


def _alike(texts: pd.Series) -> tuple[Array, Array]:
    """A number for each text's words in their order, or for its template; and how many words it has."""
    parts = [_fingerprints(chunk) for chunk in chunks(texts)]
    whole, opening, closing, word_counts = map(np.concatenate, zip(*parts, strict=True))
    keys, is_new = whole, ~pd.Index(whole).duplicated()
    for phrase in (closing, opening):
        numbers = pd.factorize(phrase)[0]
        uses = np.bincount(numbers, is_new)[numbers]
        is_template = uses > max(_TEMPLATE_POSTS, _TEMPLATE_SHARE * is_new.sum())
        is_template &= word_counts > _TEMPLATE_WORDS
        if (
            is_new[is_template].sum() < _SURVEY_SHARE * is_new.sum()
        ):  # else the frame is the corpus's own, as in a survey
            keys = np.where(is_template, phrase, keys)
    numbers, distinct = pd.factorize(keys)
    if len(distinct) < _FEWEST_TEXTS:  # only numbers or symbols tell these apart
        numbers = texts.factorize()[0]
    return numbers, word_counts


def _fingerprints(texts: Sequence[str]) -> tuple[Array, Array, Array, Array]:
    """Hashes of each text's words, of its first few and of its last few; and their number."""
    tokens = _READING.tokens(texts, _WORDS_ALONE)
    starts, ends = tokens.bounds[:-1], tokens.bounds[1:]
    pairs = pair_hashes(tokens.hashes, tokens.bounds) + tokens.hashes
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(scrambled(pairs ^ pairs >> np.uint64(31)))])
    opening = running[np.minimum(starts + _TEMPLATE_WORDS, ends)] - running[starts]
    closing = running[ends] - running[np.maximum(ends - _TEMPLATE_WORDS + 1, starts)]
    return running[ends] - running[starts], opening, closing, ends - starts


def blocks(groups: Groups) -> Array:
    """A number for each post. An author's posts share one, and so do posts that read alike.

    Short texts that everybody writes would chain all authors into one block. So the longest texts join their
    authors first, and none makes a block of more than a fiftieth of the posts.
    """
    order = np.lexsort([groups.texts, -groups.word_counts])
    sizes = np.bincount(groups.authors, groups.weights)
    largest = max(_LARGEST_SHARE * sizes.sum(), _LARGEST_POSTS)
    return pd.factorize(_joined(groups.authors[order], groups.texts[order], sizes, largest)[groups.authors])[
        0
    ]


@compiled
def _joined(authors: Array, texts: Array, sizes: Array, largest: float) -> Array:
    """Union-find: each author's block, after joining the authors of each text while the block stays small."""
    parents, first_authors = np.arange(len(sizes)), np.full(texts.max() + 1 if len(texts) else 0, -1)
    for post, text in enumerate(texts):
        if first_authors[text] < 0:
            first_authors[text] = authors[post]
        one, other = _root(parents, first_authors[text]), _root(parents, authors[post])
        if one != other and sizes[one] + sizes[other] <= largest:
            parents[other] = one
            sizes[one] += sizes[other]
    return np.array([_root(parents, author) for author in range(len(parents))])


@compiled
def _root(parents: Array, author: int) -> int:
    while parents[author] != author:
        parents[author] = parents[parents[author]]
        author = parents[author]
    return author


def folds(groups: Groups, count: int, seed: int, regions: Array | None = None) -> Array:
    """Each post's fold. Blocks are dealt out in turn, region by region, so each fold has some of each."""
    numbers = blocks(groups)
    first_posts = np.unique(numbers, return_index=True)[1]
    order = np.random.default_rng(seed).permutation(len(first_posts))
    if regions is not None:
        order = order[np.argsort(regions[first_posts][order], kind="stable")]
    return np.asarray(np.argsort(order) % count)[numbers]


def hold_out(posts: pd.DataFrame, share: float, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Train and dev, each in the posts' order, with whole blocks on either side."""
    numbers = blocks(Groups.of(posts))
    count = len(np.unique(numbers))
    if count < 2:
        raise InputError(
            f"Holding out dev posts takes at least 2 different texts, and there are {count}. "
            "Add posts, or give a dev file."
        )
    wanted = min(max(round(share * len(posts)), 1), MAX_DEV_POSTS)
    order = np.random.default_rng(seed).permutation(count)
    sizes = np.bincount(numbers)[order]
    # A very large block would make up most of dev, so it stays in train.
    fits = sizes <= max(wanted // 10, 2 * np.median(sizes))
    taken = np.searchsorted(np.cumsum(sizes[fits]), wanted) + 1
    dev = np.isin(numbers, order[fits][: min(taken, count - 1)])
    return posts[~dev].reset_index(drop=True), posts[dev].reset_index(drop=True)


def overlap(train: pd.DataFrame, other: pd.DataFrame) -> tuple[Array, Array]:
    """For each of `other`: whether a training post reads alike, and whether one has its author."""
    known, new = Groups.of_parts(train, other)
    return np.isin(new.texts, known.texts), np.isin(new.authors, known.authors) & new.has_author
