"""Taking out of a text what is not language: decoration, a second script and the names of places."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from isogloss.arrays import Array
from isogloss.compiled import compiled
from isogloss.text.characters import (
    CODE,
    DOUBLES,
    DROPPED,
    IRREGULAR,
    LETTER,
    QUOTE,
    SPACE,
    Characters,
    plain_form,
)
from isogloss.text.tokens import OTHER_SCRIPT, Cut, Tokens

_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,32};")
_LONG_RUN = re.compile(r"([^\w\s]{100})[^\w\s]+")
_AT, _SLASH, _BLANK, _MARK = map(ord, f"@/ {OTHER_SCRIPT}")
_SINGLE_QUOTES = tuple(map(ord, "'‘’‚"))

_NAME_CUT = Cut(joiners="", symbols=False)
_STEM_LETTERS = 6  # shorter stems begin too many everyday words
_ENDING_LETTERS = 3


class _PlainForms(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, plain_form(chr(code)))


_PLAIN_FORMS = _PlainForms()


def in_plain_letters(text: str) -> str:
    """Without HTML entities, invisible characters and compatibility letters."""
    text = _ENTITY.sub(lambda entity: html.unescape(re.sub("(amp;)+(?=.)", "", entity[0])), text)
    return text.translate(_PLAIN_FORMS)


def composed(text: str) -> str:
    """With accents joined to their letters.

    A long run of marks is cut, as sorting it takes quadratic time.
    """
    return unicodedata.normalize("NFC", _LONG_RUN.sub(r"\1", text) if len(text) > 1000 else text)


@compiled
def irregular_spans(codes: Array, bounds: Array, traits: Array) -> Array:
    """Rows of (text, start, end), round the words with a character that may have to be rewritten.

    All else is spared the slow way.
    """
    spans, count = np.empty((len(bounds) - 1, 3), np.int64), 0
    for text in range(len(spans)):
        line, flags = codes[bounds[text] : bounds[text + 1] - 1], np.uint32(0)
        for code in line:
            flags |= traits[code]
        if flags & IRREGULAR:
            start, end = 0, len(line)
            while not traits[line[start]] & IRREGULAR:
                start += 1
            while not traits[line[end - 1]] & IRREGULAR:
                end -= 1
            while start > 0 and line[start - 1] != _BLANK:
                start -= 1
            while end < len(line) and line[end] != _BLANK:
                end += 1
            spans[count] = text, start, end
            count += 1
    return spans[:count]


@compiled
def tidied(codes: Array, bounds: Array, traits: Array) -> tuple[Array, Array]:
    """The codes and bounds without quotation marks, drawn-out letters and spare spaces.

    Of three or more like letters one is left, or two of a consonant inside a word: belllla is bella.
    """
    kept, kept_bounds, size = codes.copy(), bounds.copy(), 1
    for text in range(len(bounds) - 1):
        first, line = size, codes[bounds[text] : bounds[text + 1]]
        before, run = _BLANK, 0  # the last character, and how often it has come in a row
        for code in line:
            trait = traits[code]
            if trait & DROPPED:
                continue
            if trait & (SPACE | QUOTE):
                code, trait = np.uint32(_BLANK), np.uint32(_BLANK)
            if trait & CODE == before:
                run += 1
                if code == _BLANK or (run > 2 and trait & LETTER):
                    continue
            else:
                if run > 2 and traits[kept[size - 1]] & LETTER:  # two of the run have been kept
                    is_inside = trait & LETTER and traits[kept[size - 3]] & LETTER
                    if not (is_inside and traits[kept[size - 1]] & DOUBLES):
                        size -= 1
                before, run = trait & CODE, 1
            kept[size] = code
            size += 1
        if size > first:
            size -= 1  # the space that the line break became
        if size - first > 2 and kept[first] in _SINGLE_QUOTES and kept[size - 1] in _SINGLE_QUOTES:
            kept[first] = kept[size - 1] = _BLANK
        kept[size] = line[-1]
        size += 1
        kept_bounds[text + 1] = size
    return kept[:size], kept_bounds


class Respeller:
    """Reads a language's two scripts alike. `str.translate` takes 30 times as long."""

    def __init__(self, respelling: dict[str, str]) -> None:
        self._respelling = respelling

    def __call__(self, texts: Characters, traits: Array) -> Characters:
        """A text that had the other script, outside its handles and links, ends in `OTHER_SCRIPT`."""
        return Characters(*_respelled(texts.codes, texts.bounds, traits, *self._tables))

    @cached_property
    def _tables(self) -> tuple[Array, Array]:
        """By code point, the length of its new spelling or else -1; and that spelling."""
        size, longest = max(map(ord, self._respelling)) + 1, max(map(len, self._respelling.values()))
        lengths, spellings = np.full(size + 1, -1, np.int32), np.zeros((size, max(longest, 1)), np.uint32)
        for old, new in self._respelling.items():
            lengths[ord(old)], spellings[ord(old), : len(new)] = len(new), [*map(ord, new)]
        return lengths, spellings


@compiled
def _respelled(
    codes: Array, bounds: Array, traits: Array, lengths: Array, spellings: Array
) -> tuple[Array, Array]:
    new, new_bounds = np.empty(len(codes) * spellings.shape[1] + 2 * len(bounds), np.uint32), bounds.copy()
    new[0], size, beyond = codes[0], np.uint64(1), np.uint32(len(lengths) - 1)
    for text in range(len(bounds) - 1):
        line, has_any = codes[bounds[text] : bounds[text + 1]], False
        for code in line:
            length = lengths[min(code, beyond)]
            if length < 0:
                new[size] = code
                size += np.uint64(1)
                continue
            has_any = True
            for letter in range(length):
                new[size] = spellings[code, letter]
                size += np.uint64(1)
        if has_any and _has_respelled_word(line, traits, lengths):
            end = np.int64(size)
            new[end - 1], new[end], new[end + 1] = _BLANK, _MARK, line[-1]
            size += np.uint64(2)
        new_bounds[text + 1] = size
    return new[:size], new_bounds


@compiled
def _has_respelled_word(line: Array, traits: Array, lengths: Array) -> bool:
    is_respelled = is_address = False
    for code in line:
        if traits[code] & SPACE:
            if is_respelled and not is_address:
                return True
            is_respelled = is_address = False
        is_respelled |= lengths[min(code, len(lengths) - 1)] >= 0
        is_address |= code in (_AT, _SLASH)
    return False


class PlaceNames:
    """Finds names of any number of words, and long ones with any short ending: Beograd, Beogradu."""

    def __init__(self, names: Sequence[str]) -> None:
        tokens = Tokens.of(Characters.of(names), _NAME_CUT)
        words = tokens.spellings()
        self._names = {tuple(words[start:end]) for start, end in pairwise(tokens.bounds) if end > start}
        self._lengths: dict[str, set[int]] = {}  # by their first word
        for name in self._names:
            self._lengths.setdefault(name[0], set()).add(len(name))
        single = [name[0] for name in self._names if len(name) == 1]
        self._stems = {stem for word in single if len(stem := word.rstrip("aeio")) >= _STEM_LETTERS}

    def blank_out(self, texts: Characters) -> None:
        tokens = Tokens.of(texts, _NAME_CUT)
        words, starts, ends = tokens.spellings(), tokens.starts.tolist(), tokens.ends.tolist()
        for first, last in pairwise(tokens.bounds.tolist()):
            for at in range(first, last):
                if length := self._name_length(words, at, last):
                    texts.codes[starts[at] : ends[at + length - 1]] = ord(" ")

    def _name_length(self, words: list[str], at: int, last: int) -> int:
        """How many words the longest name that starts at `at` has."""
        word = words[at]
        for length in sorted(self._lengths.get(word, ()), reverse=True):
            if at + length <= last and tuple(words[at : at + length]) in self._names:
                return length
        sizes = range(max(len(word) - _ENDING_LETTERS, _STEM_LETTERS), len(word) + 1)
        return int(any(word[:size] in self._stems for size in sizes))
