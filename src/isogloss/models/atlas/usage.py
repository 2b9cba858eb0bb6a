"""Who uses which word where: the plain counts behind dialect maps. Predictions never read them.

The unit is the author, who counts once for a word, at home: in the cell of most of their posts. So the counts
alone say what shuffling authors' places would give, and nothing need be kept about any one author.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from isogloss.arrays import Array, Sparse
from isogloss.geo.distance import haversine
from isogloss.posts.groups import Groups
from isogloss.posts.privacy import shared_columns
from isogloss.text.reader import Reading, Texts, chunks
from isogloss.text.tokens import Cut, Tokens

MIN_POSTS = 5  # different ones, for a word to be kept
MIN_AUTHORS = 3  # for a word to be kept, and for a cell to have counts of its own
NOWHERE = -1
SIZE_CLASSES = np.sqrt(2) ** np.arange(40)
_CUT = Cut(symbols=False)
_FILE = "usage.npz"


@dataclass(frozen=True)
class WordCounts:
    words: pd.Index  # the most widely used first
    word_posts: Array  # how many posts have each word
    # Word i has the entries starts[i] to starts[i + 1]: a cell, and how many of its authors used it.
    starts: Array
    entry_cells: Array
    entry_users: Array
    authors: Array  # of each cell
    posts: Array  # of each cell
    sizes: Array  # cells × SIZE_CLASSES: how many of a cell's authors wrote about so many words
    hosts: Array  # the cell that counts each cell's posts, mostly itself; NOWHERE if it has none

    @cached_property
    def users(self) -> Sparse:
        """Words × cells."""
        from scipy import sparse  # slow to import, and the map of a few words does without it

        entries = self.entry_users.astype(np.int64), self.entry_cells, self.starts
        return sparse.csr_array(entries, (len(self.words), len(self.hosts)))

    def users_of(self, word: str) -> Array:
        """One row of `users`."""
        row = self.words.get_loc(word)
        entries = slice(self.starts[row], self.starts[row + 1])
        return np.bincount(self.entry_cells[entries], self.entry_users[entries], len(self.hosts))


class Usage:
    """The counts, packed. They are unpacked when first asked for."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    @classmethod
    def count(
        cls,
        texts: Texts,
        groups: Groups,
        cell_of_post: Array,
        cell_count: int,
        reading: Reading,
        cell_points: Array | None = None,
    ) -> Self:
        """Posts in cell -1 are left out.

        The counts of a cell with one or two authors would be those people's vocabularies. Given
        `cell_points`, its posts are counted in the nearest cell. Without them, they are left out.
        """
        placed = np.flatnonzero(cell_of_post != NOWHERE)
        author_of_post, cells = pd.factorize(groups.authors[placed])[0], cell_of_post[placed]
        homes = _homes(author_of_post, cells)
        hosts = _hosts(np.bincount(homes, minlength=cell_count), cell_points)
        hosts[np.bincount(cells, minlength=cell_count) == 0] = NOWHERE
        homes = hosts[homes]
        counted = homes[author_of_post] != NOWHERE
        texts, author_of_post = pd.Series(texts, dtype="str").iloc[placed[counted]], author_of_post[counted]
        cells = hosts[cells[counted]]

        hashes, by_post = _words_by_post(texts, reading)
        # Of posts that read alike, those after the first add no use of a word.
        is_original = ~pd.Index(groups.texts[placed[counted]]).duplicated()
        by_author = (_ones(author_of_post, np.arange(len(texts)), (len(homes), len(texts))) @ by_post).sign()
        users = by_author.sum(axis=0)
        is_shared = shared_columns(by_post, groups[placed[counted]])
        kept = np.flatnonzero(is_shared & (is_original @ by_post >= MIN_POSTS) & (users >= MIN_AUTHORS))
        kept = kept[np.lexsort((hashes[kept], -users[kept]))]
        housed = np.flatnonzero(homes != NOWHERE)
        in_cell = _ones(homes[housed], housed, (cell_count, len(homes)))
        table, by_word = (in_cell @ by_author[:, kept]).T.tocsr(), by_post[:, kept].tocsc()
        examples = texts.iloc[np.unique(by_word.indices[by_word.indptr[:-1]])]
        packed = io.BytesIO()
        np.savez_compressed(
            packed,
            words=np.frombuffer(" ".join(_spellings(hashes[kept], examples, reading)).encode(), np.uint8),
            word_posts=np.diff(by_word.indptr),
            entry_users=_narrow(table.data),
            entry_cells=_narrow(table.indices),
            starts=table.indptr,
            authors=in_cell.sum(axis=1),
            posts=np.bincount(cells[cells != NOWHERE], minlength=cell_count),
            sizes=(
                in_cell @ _size_classes(np.bincount(author_of_post, by_post.sum(axis=1), len(homes)))
            ).toarray(),
            hosts=hosts,
        )
        return cls(packed.getvalue())

    @cached_property
    def counts(self) -> WordCounts:
        with np.load(io.BytesIO(self._packed)) as file:
            arrays = dict(file)
        words = pd.Index(arrays.pop("words").tobytes().decode().split(), dtype="str")
        return WordCounts(words, **arrays)

    def write(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(self._packed)

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        return cls((folder / _FILE).read_bytes()) if (folder / _FILE).is_file() else None


def are_enough(posts: Array) -> Array:
    """From each region's posts, whether they are more than a stray few."""
    return np.asarray(posts > max(min(MIN_POSTS, posts.max() / 20) - 0.5, 0))


def counted_words(text: str, reading: Reading) -> list[str]:
    """A text's words, spelt as they are in the counts."""
    [tokens] = _tokens([text], reading)
    return tokens.spellings(tokens.letter_counts > 0)


def _tokens(texts: Texts, reading: Reading) -> Iterator[Tokens]:
    """Words are kept in clear, so handles and links are never among them, even if the model reads them."""
    private = replace(reading, handles=False, links=False)
    return (private.tokens(chunk, _CUT) for chunk in chunks(texts))


def _homes(author_of_post: Array, cells: Array) -> Array:
    """Each author's commonest cell; of equals, the one met first."""
    visits = pd.DataFrame({"author": author_of_post, "cell": cells}).value_counts(sort=False)
    ranked = visits.sort_values(ascending=False, kind="stable").index.to_frame(index=False)
    return np.asarray(ranked.drop_duplicates("author").sort_values("author")["cell"], dtype=int)


def _hosts(authors: Array, points: Array | None) -> Array:
    """Each cell with too few authors joins the nearest that has any, until all that are left have enough."""
    authors, hosts = authors.copy(), np.arange(len(authors))
    if points is not None and not np.isnan(points).any() and authors.sum() >= MIN_AUTHORS:
        for fewest in range(MIN_AUTHORS):
            for cell in np.flatnonzero(authors == fewest):
                if authors[cell] == fewest:
                    authors[cell] = 0
                    host = np.where(authors > 0, haversine(points, points[cell]), np.inf).argmin()
                    authors[host] += fewest
                    hosts[hosts == cell] = host
    return np.where(authors[hosts] >= MIN_AUTHORS, hosts, NOWHERE)


def _words_by_post(texts: Texts, reading: Reading) -> tuple[Array, Sparse]:
    """The words' hashes, and posts × words of ones."""
    found, sizes = [], []
    for tokens in _tokens(texts, reading):
        chosen = tokens.is_first & (tokens.letter_counts > 0)
        found.append(tokens.hashes[chosen])
        sizes.append(tokens.count_by_text(chosen))
    words, hashes = pd.factorize(np.concatenate(found))
    posts = np.repeat(np.arange(len(texts), dtype=np.int32), np.concatenate(sizes))
    return hashes, _ones(posts, words, (len(texts), len(hashes)))


def _size_classes(sizes: Array) -> Sparse:
    """Authors × SIZE_CLASSES, with a one at each author's nearest class. A word counts once for a post."""
    edges = np.sqrt(SIZE_CLASSES[1:] * SIZE_CLASSES[:-1])
    return _ones(np.arange(len(sizes)), np.digitize(sizes, edges), (len(sizes), len(SIZE_CLASSES)))


def _spellings(hashes: Array, texts: Texts, reading: Reading) -> list[str]:
    """Of words that the texts hold."""
    wanted, spellings = pd.Index(hashes), np.full(len(hashes), "", dtype=object)
    for tokens in _tokens(texts, reading):
        rows = wanted.get_indexer(tokens.hashes)
        chosen = np.flatnonzero(rows >= 0)
        chosen = chosen[spellings[rows[chosen]] == ""]
        spellings[rows[chosen]] = tokens.spellings(chosen)
    return list(spellings)


def _ones(rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    from scipy import sparse

    return sparse.csr_array(
        (np.ones(len(rows), np.int32), (rows.astype(np.int32), columns.astype(np.int32))), shape
    )


def _narrow(numbers: Array) -> Array:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
