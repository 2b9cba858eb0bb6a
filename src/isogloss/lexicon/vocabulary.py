"""One vocabulary for each region, from word counts."""

import logging
from collections.abc import Iterable

import numpy as np
import pandas as pd
import regex

from isogloss.config.lexicon import Lexicon
from isogloss.lexicon import standard_words
from isogloss.lexicon.dialect_text import DIALETTANDO, OWN_FILE, POSTS, count_posts
from isogloss.text.keyness import keyness

log = logging.getLogger(__name__)

COLUMNS = ["region", "word", "source", "count"]
_LIST_DISTINCT_SHARE = 0.7  # running text repeats its words, and a list hardly does
_NAME_CAPITALISED_SHARE = 0.4
_LUCKY_OCCURRENCES = 3  # a word's rate in a small text rests on the occurrences beyond these
# A region with few posts, and so with few words, also takes those that fall short of `min_count`.
_FEW_POSTS_WORDS = 5000
_FEW_WORDS = 20
_JUNK = regex.compile(
    r"""
      ^.$ | ^.{25}
    | (.)\1\1 | (..)\2\2 | ^[ah]{4,}$  # drawn-out letters and laughter
    | ^[b-df-hj-np-qtv-xz]{3,}$        # abbreviations
    | ^(?=..[ivx])x{0,3}(ix|iv|v?i{0,3})$  # Roman numerals
    | ^(?=.*\p{Latin}).*[^\p{Latin}\p{M}\p{Lm}]  # mixed alphabets
    """,
    regex.VERBOSE,
)

_LEAST_KEYNESS = 2.0
_LEAST_LISTS = 3


def build_vocabulary(
    counts: pd.DataFrame,
    train: pd.DataFrame | None,
    settings: Lexicon,
    posts_language: str = "",
    regions: Iterable[str] = (),
) -> pd.DataFrame:
    """`region, word, source, count`: each region's dialect words, the most frequent first.

    `train` is None where `from_posts` is off, so that the job does not depend on the posts.
    `regions` are the area's, so that those for which no source has any text are reported too.
    """
    standard = standard_words.standard_language(settings.standard, posts_language)
    tables, expected = [counts], set(regions)
    if train is not None:
        tables.append(count_posts(train))
        expected.update(train["region"].dropna().unique())
    words = offered = _described(pd.concat(tables, ignore_index=True))

    curated = words["source"].str.startswith((OWN_FILE, DIALETTANDO))
    words["attested"] = curated | (words["count"] >= settings.min_count)
    # Without a standard language, nothing tells a rare dialect word from any other rare word.
    reserve = (words["source"] == POSTS) & (words["total"] < _FEW_POSTS_WORDS) & bool(standard)
    words = words[(words["attested"] | reserve) & is_regional(words, settings.min_ratio)]
    words = words[words["listed"] | ~_is_noise(words, standard)]
    if standard:
        words = words[~standard_words.is_standard(words["word"], words["zipf"], words["listed"], standard)]
    words = words[words["attested"] | (words.groupby("region")["attested"].transform("sum") < _FEW_WORDS)]

    words = words.sort_values(["region", "count", "word", "source"], ascending=[True, False, True, True])
    words = words[words["listed"] | (words.groupby(["region", "source"]).cumcount() < settings.max_words)]
    _report(offered, words, expected)
    return words[COLUMNS].reset_index(drop=True)


def _report(offered: pd.DataFrame, kept: pd.DataFrame, regions: set[str]) -> None:
    distinct_kept = kept.groupby("source")["word"].nunique()
    for source, distinct in offered.groupby("source")["word"].nunique().items():
        number = distinct_kept.get(source, 0)
        log.info(
            f"{source}: {number:,} of its {distinct:,} distinct words are dialect ({number / distinct:.0%})."
        )
    if bare := regions.union(offered["region"].unique()).difference(kept["region"].unique()):
        log.warning("No dialect word was found for: %s", ", ".join(sorted(bare)))


def _described(counts: pd.DataFrame) -> pd.DataFrame:
    """The counts, with each text's size, whether it is a word list, and each word's frequency."""
    by_text = counts.groupby(["region", "source"])["count"]
    total = by_text.transform("sum")
    mostly_distinct = by_text.transform("size") >= _LIST_DISTINCT_SHARE * total
    return counts.assign(
        total=total,
        listed=counts["source"].str.startswith(OWN_FILE) & mostly_distinct,
        zipf=np.log10((counts["count"] - _LUCKY_OCCURRENCES).clip(lower=1e-9) / total) + 9,
    )


def _is_noise(words: pd.DataFrame, standard: str | None) -> pd.Series:
    """Junk, names and foreign words. What is foreign can be told only beside a standard language."""
    noise = words["word"].isin([word for word in words["word"].unique() if _JUNK.search(word)])
    if standard_words.capitals_mark_names(standard):
        noise |= words["capitalised"] >= _NAME_CAPITALISED_SHARE * words["count"]
    if standard:
        noise |= standard_words.is_foreign(words["word"], words["zipf"], standard)
        noise |= words["word"].isin(standard_words.town_names(standard))
    return noise


def is_regional(counts: pd.DataFrame, min_ratio: float) -> pd.Series:
    """For each row of `region, word, source, count, listed`: is the word more at home here than elsewhere?

    Posts are compared with posts, texts with texts and word lists with word lists.
    """
    regional = pd.Series(True, index=counts.index)
    for (listed, posts), kind in counts.groupby([counts["listed"], counts["source"] == POSTS]):
        corpus = kind["region"] if posts else _corpora(kind)
        regional[kind.index] = ~_in_every_list(kind, corpus) if listed else _above(kind, corpus, min_ratio)
    return regional


def _corpora(counts: pd.DataFrame) -> pd.Series:
    """A label for each row's text, which is the same for all regions that were given the same text."""
    hashes = pd.util.hash_pandas_object(counts[["source", "word", "count"]], index=False)
    return hashes.groupby([counts["source"], counts["region"]]).transform("sum")


def _in_every_list(counts: pd.DataFrame, corpus: pd.Series) -> pd.Series:
    everywhere = counts.groupby("word")["region"].transform("nunique") == counts["region"].nunique()
    return everywhere & (min(corpus.nunique(), counts["region"].nunique()) >= _LEAST_LISTS)


def _above(counts: pd.DataFrame, corpus: pd.Series, min_ratio: float) -> pd.Series:
    """Whether a count is `min_ratio` times what other regions' rate would give, and more than chance."""
    word, count = counts["word"].factorize()[0], counts["count"].to_numpy()
    region, corpus_code = counts["region"].factorize()[0], corpus.factorize()[0]
    above = np.ones(len(counts), bool)
    for code in range(corpus_code.max() + 1):
        here = corpus_code == code
        regions = np.unique(region[here])
        elsewhere = ~np.isin(corpus_code, corpus_code[np.isin(region, regions)])
        if elsewhere.any():
            others = np.bincount(word[elsewhere], count[elsewhere], word.max() + 1)
            size = count[here].sum() / len(regions)
            expected = others[word[here]] / others.sum() * size
            is_sure = keyness(count[here], expected, size) >= _LEAST_KEYNESS
            above[here] = is_sure & (count[here] >= min_ratio * expected)
    return pd.Series(above, index=counts.index)
