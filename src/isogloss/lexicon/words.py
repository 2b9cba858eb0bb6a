"""What a word is, and how often each occurs in each region."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import regex

from isogloss.lexicon.dialect_text import read_text

POSTS = "posts"
COUNT_TYPES = {"region": "str", "word": "str", "source": "str", "count": "int64", "capitalised": "int64"}
_BATCH_POSTS = 20_000

_TOKEN = regex.compile(
    r"""
      (?i:https?://|www\.)\S+
    | (\p{L}[\p{L}\p{M}]*+)(?!\p{N})  # a word
    | [\p{L}\p{N}]+                   # letters mixed with digits
    | \[[A-Z_]+\]                     # a mask
    | [@\#]\w+
    | &[a-z]+;
    """,
    regex.VERBOSE,
)
# Inside a sentence, a capital letter marks a name or an acronym.
_CAPITALISED = regex.compile(r"(?:(?<=[\p{Ll}\d,] |\()\p{Lu}|(?<=\p{L}['’-])\p{Lu}\p{Ll})[\p{L}\p{M}]*")


def fold(text: str) -> str:
    """The spelling that words have in every table: lower case, with composed accents."""
    return unicodedata.normalize("NFC", text.lower())


def words_of(text: str) -> list[str]:
    """The lower-cased words, split at apostrophes and hyphens, without masks, URLs, handles and hashtags."""
    return fold(" ".join(_TOKEN.findall(text))).split()


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `words_of(text)` starts and ends."""
    return [match.span() for match in _TOKEN.finditer(text) if match.lastindex]


def count_words(texts: Iterable[Path]) -> pd.DataFrame:
    """Unfiltered counts from dialect-text files: `region, word, source, count, capitalised`.

    `capitalised` says how many of a word's occurrences had a capital letter inside a sentence.
    """
    return _count(batch.to_pandas() for path in texts for batch in read_text(path))


def count_posts(posts: pd.DataFrame) -> pd.DataFrame:
    """The table of `count_words`, from posts with `text` and `region`."""
    starts = range(0, len(posts), _BATCH_POSTS)
    return _count(posts.iloc[start : start + _BATCH_POSTS].assign(source=POSTS) for start in starts)


def _count(batches: Iterable[pd.DataFrame]) -> pd.DataFrame:
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    capitalised: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for batch in batches:
        for key, texts in batch.groupby(["region", "source"])["text"]:
            text = "\n".join(texts.tolist())
            counts[key].update(words_of(text))
            capitalised[key].update(map(fold, _CAPITALISED.findall(text)))
    tables = [pd.DataFrame(columns=list(COUNT_TYPES)).astype(COUNT_TYPES)]
    for region, source in sorted(counts):
        words, capitals = counts.pop((region, source)), capitalised.pop((region, source))
        columns = {"word": list(words), "count": list(words.values())}
        table = pd.DataFrame(columns | {"capitalised": [capitals.get(word, 0) for word in words]})
        tables.append(table.assign(region=region, source=source).astype(COUNT_TYPES))
    return pd.concat(tables, ignore_index=True)
