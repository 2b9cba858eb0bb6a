"""Dialect text: the table `source, region, text` that every source of words becomes, and its word counts.

The simplest source, a user's own word list or plain text, is read here too.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import regex

from isogloss.config.lexicon import Source
from isogloss.errors import InputError, suggestion
from isogloss.files import atomic
from isogloss.geo.names import speller
from isogloss.text.reader import fold, words_of

log = logging.getLogger(__name__)

POSTS = "posts"
OWN_FILE = "file:"  # how the source of a user's own file begins
DIALETTANDO = "dialettando"
_SCHEMA = pa.schema({"source": pa.string(), "region": pa.string(), "text": pa.string()})
_BATCH_ROWS = 10_000


_LOW_SHARE = 0.5  # a source that keeps less of its text gets a warning

_COUNT_TYPES = {"region": "str", "word": "str", "source": "str", "count": "int64", "capitalised": "int64"}
_BATCH_POSTS = 20_000

# Inside a sentence, a capital letter marks a name or an acronym.
_CAPITALISED = regex.compile(r"(?:(?<=[\p{Ll}\d,] |\()\p{Lu}|(?<=\p{L}['’-])\p{Lu}\p{Ll})[\p{L}\p{M}]*")


def write_text(source: str, passages: Iterable[tuple[list[str], str]], out: Path, *, if_empty: str) -> None:
    """Write each (regions, text) once for each of its regions. Fail with `if_empty` if there is none."""
    rows = (
        {"source": source, "region": region, "text": text}
        for regions, text in passages
        for region in dict.fromkeys(regions)
    )
    batch = list(islice(rows, _BATCH_ROWS))
    if not batch:
        raise InputError(if_empty)
    with atomic(out) as draft, pq.ParquetWriter(draft, _SCHEMA, compression="zstd") as writer:
        while batch:
            writer.write_table(pa.Table.from_pylist(batch, _SCHEMA))
            batch = list(islice(rows, _BATCH_ROWS))


def letters(*texts: str) -> int:
    """Text is measured in letters, as some scripts have no spaces to count words by."""
    return sum(map(str.isalpha, "".join(texts)))


class Tally:
    """How much of a source's text was kept, and why the rest was not."""

    def __init__(self) -> None:
        self.kept = 0
        self.left_out: Counter[str] = Counter()

    def keep(self, text: str) -> None:
        self.kept += letters(text)

    def leave_out(self, text: str, reason: str) -> None:
        self.left_out[reason] += letters(text)

    def report(self, source: str) -> None:
        """Write one line to the log. A low share is a warning, which also reaches the terminal."""
        total = max(1, self.kept + self.left_out.total())
        message = f"{source}: kept {self.kept / total:.0%} of its text ({self.kept:,} letters)."
        if reasons := [
            f"{reason} {size / total:.0%}" for reason, size in self.left_out.most_common() if size
        ]:
            message += f" Left out: {'; '.join(reasons)}."
        log.log(logging.WARNING if self.kept < _LOW_SHARE * total else logging.INFO, message)


def read_source(source: Source, regions: list[str], out: Path) -> None:
    """Write a user's own file to `out` as dialect text, in the spelling of the area's `regions`."""
    name = OWN_FILE + Path(source.path).name
    tally = Tally()

    def passages() -> Iterator[tuple[list[str], str]]:
        for homes, text in _passages(source, regions):
            if homes:
                tally.keep(text)
                yield homes, text
            else:
                tally.leave_out(text, "labels with no region")

    write_text(name, passages(), out, if_empty=f"{source.path} holds no words.")
    tally.report(name)


def spelled(names: list[str], regions: list[str], owner: str) -> list[str]:
    """The regions that the config gives for `owner`, as the area spells them."""
    found = list(map(speller(regions), names))
    if None in found:
        name = names[found.index(None)]
        raise InputError(f"'{name}', given for {owner}, is not a region. {suggestion(name, regions)}")
    return list(map(str, found))


def _passages(source: Source, regions: list[str]) -> Iterator[tuple[list[str], str]]:
    whole_file = spelled(source.region, regions, source.path)
    named = {region: [region] for region in regions} | source.labels
    labels = {label: spelled(names, regions, source.path) for label, names in named.items()}
    as_labelled = cache(speller(list(labels)))
    for number, line in _lines(Path(source.path)):
        if whole_file:
            yield whole_file, line.strip()
            continue
        label, tab, text = line.partition("\t")
        if not tab:
            raise InputError(
                f"{source.path}, line {number}: expected a label, a tab and then words. "
                "If the whole file is from one region, give its `region`."
            )
        if (known := as_labelled(label)) is None:
            raise InputError(
                f"{source.path}, line {number}: '{label}' is neither a region nor a key of `labels`. "
                + suggestion(label, [*regions, *source.labels])
            )
        if text.strip():
            yield labels[known], text.strip()


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines, less empty ones and comments."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.strip() and not line.startswith("# "):
                    yield number, line
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def count_words(texts: Iterable[Path]) -> pd.DataFrame:
    """Unfiltered counts from dialect-text files: `region, word, source, count, capitalised`.

    `capitalised` says how many of a word's occurrences had a capital letter inside a sentence.
    """
    return _count(batch for path in texts for batch in _batches(path))


def _batches(path: Path) -> Iterator[pd.DataFrame]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        for batch in file.iter_batches(_BATCH_ROWS, columns=_SCHEMA.names):
            yield batch.to_pandas()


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
    tables = [pd.DataFrame(columns=list(_COUNT_TYPES)).astype(_COUNT_TYPES)]
    for region, source in sorted(counts):
        words, capitals = counts.pop((region, source)), capitalised.pop((region, source))
        columns = {"word": list(words), "count": list(words.values())}
        table = pd.DataFrame(columns | {"capitalised": [capitals.get(word, 0) for word in words]})
        tables.append(table.assign(region=region, source=source).astype(_COUNT_TYPES))
    return pd.concat(tables, ignore_index=True)
