"""Taking out what is decoration and not language."""

import html
import re
import unicodedata

import numpy as np

from isogloss.arrays import Array
from isogloss.compiling import compiled
from isogloss.text.characters import CODE
from isogloss.text.traits import DOUBLES, DROPPED, IRREGULAR, LETTER, QUOTE, SPACE, plain_form

_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,32};")
_LONG_RUN = re.compile(r"([^\w\s]{100})[^\w\s]+")
_BLANK = ord(" ")
_SINGLE_QUOTES = tuple(map(ord, "'‘’‚"))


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
