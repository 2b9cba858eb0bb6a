"""The reader that all of an experiment's models share: learned from the posts, and applied to them."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from isogloss.arrays import Array, Sparse
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.towns import is_real_name
from isogloss.posts.groups import Groups, folds, tell_if_too_few_authors
from isogloss.posts.privacy import shared_columns
from isogloss.posts.stream import CHUNK_ROWS, stream_texts
from isogloss.text.language_learning import HELD_OUT_POSTS, learn_languages
from isogloss.text.reader import Reader, Reading
from isogloss.text.standard import respelling, standard_language

logger = logging.getLogger(__name__)

_MOST_POSTS = 20_000
_FOLDS = 5
_MOST_CHARACTERS = 3_000_000
_NAMING_POSTS = 1000  # suffice to name the standard language


def learn_reader(
    posts: pd.DataFrame,
    area: Area,
    *,
    handles: bool = False,
    place_names: bool = True,
    standard: str | None = "auto",
) -> Reader:
    """`standard` is a language's code, `auto` to tell it from the posts, or None for no standard language."""
    if not handles:
        _refuse_one_person(posts)
    tell_if_too_few_authors(posts)
    some = posts.sample(min(len(posts), _MOST_POSTS), random_state=0)
    some = some[some["text"].str.len().cumsum() <= _MOST_CHARACTERS]
    texts, groups = some["text"].tolist(), Groups.of(some)
    distinct = some["text"][~pd.Index(groups.texts).duplicated()]
    language = standard_language(standard, distinct[:_NAMING_POSTS].str[:1000].tolist())
    origin = "from the posts" if standard == "auto" else "as set"
    logger.info("Standard language: %s (%s)", language or "none", origin)
    reading = Reading(
        handles=handles,
        respelling=respelling(language),
        hidden_places=[] if place_names else _place_names(area),
    )
    in_words, frequencies_in = Reader(reading).language_reading, partial(_frequencies, groups)
    languages = learn_languages(texts, in_words, language, frequencies_in, _folds(groups))
    return Reader(reading, language, languages)


def _refuse_one_person(posts: pd.DataFrame) -> None:
    known = posts.reindex(columns=["author", "latitude"])
    if known["author"].notna().all() and known["author"].nunique() == 1 and known["latitude"].notna().any():
        raise InputError(
            "Every post has the same author, so a model would map where that person has been. If they are "
            "by many people, drop the author column. If you mean it, pass --handles (`handles: true`)."
        )


def _frequencies(groups: Groups, words: Sparse, rows: Array) -> Array:
    """In these rows of posts × words. A word that one person used has none."""
    counts = groups.weights[rows] @ words[rows]
    return np.asarray(counts * shared_columns(words[rows], groups[rows]) / max(counts.sum(), 1))


def _folds(groups: Groups) -> list[tuple[Array, Array]]:
    """The rows to learn from and to hold out. One fold is enough, unless posts are few."""
    fold_of, is_first = folds(groups, _FOLDS, seed=0), ~pd.Index(groups.texts).duplicated()
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero((fold_of == fold) & is_first)[:HELD_OUT_POSTS])
        for fold in range(_FOLDS if len(groups) < HELD_OUT_POSTS // _FOLDS else 1)
    ]


def _place_names(area: Area) -> list[str]:
    """Of towns, in any language, and of regions."""
    aliases = [name for names in area.towns["aliases"] for name in names if is_real_name(name)]
    return sorted({*area.towns["name"], *aliases, *(area.regions if area.has_map else [])})


def cleaned_posts(posts: str | Path, reader: str | Path) -> pd.DataFrame:
    """A posts table, read by the rules in the folder `reader`."""
    table, reading = pd.read_parquet(posts), Reader.read(Path(reader)).published_reading
    return table.assign(text=pd.array(reading.clean(table["text"].tolist()), dtype="str"))


def cleaned_texts(paths: Iterable[str | Path], reader: str | Path) -> Iterator[str]:
    texts, reading = stream_texts(paths), Reader.read(Path(reader)).published_reading
    while chunk := list(islice(texts, CHUNK_ROWS)):
        yield from reading.clean(chunk)
