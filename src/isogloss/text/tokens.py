"""What a word is. Every method cuts texts here, and says with a `Cut` where it differs."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from isogloss.arrays import Array
from isogloss.compiled import compiled
from isogloss.text.characters import CODE, Characters, CharacterTable, as_string, is_unspaced
from isogloss.text.hashing import BASE, LONGEST, first_in_text, ngram_hashes

OTHER_SCRIPT = "⁜"  # follows a text that was respelled from its language's other script, as a word of its own

_LETTER, _MARK, _IN_WORD, _SYMBOL, _UNSPACED, _BARRED, _ALONE = (1 << bit for bit in range(21, 28))
_FOLDED = CODE | _SYMBOL  # what a hash is made of
_APOSTROPHES = "'’‘`´ʼ"
_HASH_SIGN, _BLANK = ord("#"), ord(" ")


@dataclass(frozen=True)
class Cut:
    """A word is a run of letters, digits and combining marks, in lower case."""

    joiners: str = "'@_"  # what else belongs to a word. An apostrophe stands for all its shapes
    symbols: bool = True  # each emoji and punctuation mark is a token too
    digits: bool = True  # else words with a digit are left out
    hashtags: bool = True  # else they are left out
    shortest: int = 1
    marks: bool = True  # else a combining mark ends a word, as in scikit-learn
    unspaced: bool = True  # in a script with no spaces, each two neighbouring letters are a token

    @cached_property
    def table(self) -> CharacterTable:
        return CharacterTable(self._describe)

    def _describe(self, character: str) -> int:
        if "'" in self.joiners and character in _APOSTROPHES:
            return _IN_WORD | ord("'")
        category, lower = unicodedata.category(character)[0], ord(character.lower()[0])
        if category in "ZC" or "\ufe00" <= character <= "\ufe0f":  # selectors style the emoji before them
            return 0
        if self.unspaced and is_unspaced(character):
            return _UNSPACED | _LETTER | lower
        if category == "L":
            return _IN_WORD | _LETTER | lower
        if category == "M" and self.marks:
            return _IN_WORD | _MARK | lower
        if character.isalnum() or character in self.joiners:
            return _IN_WORD | ord(character) | (0 if self.digits or character in self.joiners else _BARRED)
        return _SYMBOL | _ALONE | ord(character) if self.symbols or character == OTHER_SCRIPT else 0


CUT = Cut()


@dataclass(frozen=True)
class Tokens:
    """The words and symbols of some texts, in order."""

    letters: Array  # the texts' characters, folded
    starts: Array
    ends: Array
    hashes: Array
    letter_counts: Array  # of each token; emoji, punctuation and numbers have none
    bounds: Array  # text i has the tokens bounds[i] to bounds[i + 1]

    @classmethod
    def of(cls, texts: Characters, cut: Cut) -> Self:
        table = cut.table.covering(texts.codes)
        return cls(*_cut(texts.codes, texts.bounds, table, cut.shortest, cut.hashtags))

    def __len__(self) -> int:
        return len(self.hashes)

    @cached_property
    def text_numbers(self) -> Array:
        """The text that each token is in."""
        return np.repeat(np.arange(len(self.bounds) - 1, dtype=np.int32), np.diff(self.bounds))

    @cached_property
    def is_first(self) -> Array:
        """Whether a token is the first of its spelling in its text."""
        return first_in_text(self.hashes, self.bounds)

    @property
    def distinct_counts(self) -> Array:
        """How many different tokens each text has."""
        return self.count_by_text(self.is_first)

    def count_by_text(self, flags: Array) -> Array:
        """How many of each text's tokens have their flag set."""
        return _count_by_text(flags, self.bounds)

    def ngrams(self, chosen: Array, longest: int = LONGEST) -> tuple[Array, Array]:
        """`ngram_hashes` of the chosen tokens."""
        return ngram_hashes(self.letters, self.starts[chosen], self.ends[chosen], longest)

    @property
    def is_hashtag(self) -> Array:
        """Under a cut that keeps symbols."""
        return np.asarray(self.letters[self.starts - 1] == _SYMBOL | _HASH_SIGN)

    @property
    def is_unspaced(self) -> Array:
        first_letters, distinct = (
            self.letters[self.starts] & CODE,
            np.unique(self.letters[self.starts] & CODE),
        )
        return np.isin(first_letters, [code for code in distinct.tolist() if is_unspaced(chr(code))])

    def folded(self, chosen: Array) -> tuple[Array, Array]:
        """The chosen tokens' letters, end to end, and how many each has."""
        lengths = self.ends[chosen] - self.starts[chosen]
        shifts = np.repeat(self.ends[chosen] - np.cumsum(lengths), lengths)
        return self.letters[np.arange(len(shifts)) + shifts], lengths

    def spellings(self, chosen: Array | slice = slice(None)) -> list[str]:
        return as_string(_spaced(self.letters, self.starts[chosen], self.ends[chosen])).split(" ")[:-1]


@compiled
def _cut(
    codes: Array, bounds: Array, table: Array, shortest: int, hashtags: bool
) -> tuple[Array, Array, Array, Array, Array, Array]:
    letters, token_bounds = np.zeros_like(codes), np.zeros_like(bounds)
    starts, ends = np.empty(len(codes), np.int64), np.empty(len(codes), np.int64)
    hashes, letter_counts = np.empty(len(codes), np.uint64), np.empty(len(codes), np.int32)
    count = 0
    for text in range(len(bounds) - 1):
        start = bounds[text]
        while start < bounds[text + 1]:
            kind = table[codes[start]]
            end = following = start + 1
            if kind & _UNSPACED:
                end = following = _after_marks(codes, table, end)
                if table[codes[end]] & _UNSPACED:
                    end = _after_marks(codes, table, end + 1)
                    # The next token overlaps this one, unless this one ends the run.
                    following = following if table[codes[end]] & _UNSPACED else end
            elif not kind & (_IN_WORD | _ALONE):
                start += 1
                continue
            value, power, flags, letter_count = np.uint64(0), np.uint64(1), 0, 0
            at, entry, joining = start, kind, kind & _IN_WORD
            while (at < end) | (entry & joining > 0):  # a word goes on as far as its letters do
                letters[np.uint64(at)] = entry & _FOLDED
                value, power = value + np.uint64(entry & _FOLDED) * power, power * BASE
                flags, letter_count = flags | entry, letter_count + (entry & _LETTER > 0)
                at += 1
                entry = table[codes[np.uint64(at)]]
            if joining:
                end = following = at
            too_short = end - start < shortest and kind & _IN_WORD
            if not (too_short or flags & _BARRED or (not hashtags and codes[start - 1] == _HASH_SIGN)):
                starts[count], ends[count], hashes[count], letter_counts[count] = (
                    start,
                    end,
                    value,
                    letter_count,
                )
                count += 1
            start = following
        token_bounds[text + 1] = count
    return letters, starts[:count], ends[:count], hashes[:count], letter_counts[:count], token_bounds


@compiled
def _count_by_text(flags: Array, bounds: Array) -> Array:
    """NumPy takes 7 times as long."""
    counts = np.zeros(len(bounds) - 1, np.int64)
    for text in range(len(counts)):
        count = 0
        for flag in flags[bounds[text] : bounds[text + 1]]:
            count += flag
        counts[text] = count
    return counts


@compiled
def _after_marks(codes: Array, table: Array, at: int) -> int:
    while table[codes[at]] & _MARK:
        at += 1
    return at


@compiled
def _spaced(letters: Array, starts: Array, ends: Array) -> Array:
    """The tokens' letters, each token followed by a space."""
    spaced, size = np.full(sum(ends - starts + 1), _BLANK, np.uint32), 0
    for token in range(len(starts)):
        for at in range(starts[token], ends[token]):
            spaced[size] = letters[at] & CODE
            size += 1
        size += 1
    return spaced
