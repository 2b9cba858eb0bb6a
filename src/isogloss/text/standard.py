"""The standard languages, as wordfreq's lists of frequent words."""

import gzip
import re
import unicodedata
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

import msgpack
import numpy as np
import pandas as pd
import wordfreq
from wordfreq.transliterate import SR_LATN_TABLE
from wordfreq.util import data_path

from isogloss.arrays import Array
from isogloss.errors import InputError
from isogloss.text.reader import Reading
from isogloss.text.tokens import Cut, Tokens

COMMON_WORDS = 3000
_USUAL_CODES = {"no": "nb", "nn": "nb", "tl": "fil", "bs": "sh", "hr": "sh", "sr": "sh", "cnr": "sh"}
_UNLISTED_FREQUENCY = 1e-6
_LEAST_SHARE = 0.15  # of a language's words of three letters or more that are among a standard's common ones
_ACCENT, _UNACCENTED_SHARE = re.compile("[\u0300-\u036f]"), 0.3
_CASE_FOLDED = {"el": ("σ$", "ς"), "de": ("ss", "ß")}  # the lists have only the first spelling
_READ_BYTES = 1 << 15
_files = cache(wordfreq.available_languages)
_PLAIN = Reading()
_LETTERS_ALONE = Cut(joiners="", symbols=False, digits=False)


class WordList(NamedTuple):
    words: list[str]
    frequencies: Array


def known_languages() -> list[str]:
    return sorted(_files("small"))


@cache
def word_list(language: str, count: int) -> WordList:
    """The `count` commonest words."""
    bands = _first_bands(_files("small" if count <= 30_000 else "best")[language], count)
    frequencies = np.repeat(10 ** (-np.arange(len(bands)) / 100), [*map(len, bands)])  # a band is a centibel
    listed = WordList(list(chain.from_iterable(bands))[:count], frequencies[:count])
    if language in _CASE_FOLDED:
        return _with_spellings(listed, [re.sub(*_CASE_FOLDED[language], word) for word in listed.words], 1)
    return listed


def _first_bands(path: str, count: int) -> list[list[str]]:
    """The words by frequency, until there are `count`. wordfreq would read the whole list."""
    bands: list[list[str]] = []
    with gzip.open(path) as file:
        unpacker = msgpack.Unpacker(file, read_size=_READ_BYTES)
        unpacker.read_array_header()
        for band in islice(unpacker, 1, None):  # after the header
            bands.append(band)
            if (count := count - len(band)) <= 0:
                break
    return bands


def as_typed(listed: WordList) -> WordList:
    """With each word also as it is often typed, without its accents."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", "\n".join(listed.words))).split("\n")
    return _with_spellings(listed, bare, _UNACCENTED_SHARE)


def _with_spellings(listed: WordList, spellings: list[str], share: float) -> WordList:
    """With another spelling of each word, where it differs, at this share of the word's frequency."""
    differs = [at for at, word in enumerate(listed.words) if word != spellings[at]]
    frequencies = np.append(listed.frequencies, share * listed.frequencies[differs])
    return WordList(listed.words + [spellings[at] for at in differs], frequencies)


@cache
def respelling(language: str | None) -> dict[str, str]:
    """From a language's other script into that of its word list."""
    if language == "sh":
        return {chr(code): letters for code, letters in SR_LATN_TABLE.items()}
    if language == "zh":  # wordfreq's own module for this needs a word splitter, which we do not
        with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
            return {chr(code): letter for code, letter in msgpack.load(file, strict_map_key=False).items()}
    return {}


def standard_language(setting: str | None, texts: list[str]) -> str | None:
    """The language that the setting names or, for `auto`, the one whose common words fit the texts best."""
    if setting == "auto":
        return _likeliest(texts)
    code = setting and _USUAL_CODES.get(setting.lower(), setting.lower())
    if code and code not in known_languages():
        raise InputError(f"The standard language '{setting}' is none of: {', '.join(known_languages())}.")
    return code or None


def _likeliest(texts: list[str]) -> str | None:
    plain, fits = _PLAIN.tokens(texts, _LETTERS_ALONE), {}
    for language in known_languages():
        other_script = respelling(language)
        tokens = Reading(respelling=other_script).tokens(texts, _LETTERS_ALONE) if other_script else plain
        fits[language] = _fit(tokens, language)
    best = max(fits, key=lambda language: fits[language][0])
    return best if fits[best][1] >= _LEAST_SHARE else None


def _fit(tokens: Tokens, language: str) -> tuple[float, float]:
    """The log likelihood that a language's common words gain, and their share. Short ones match by chance."""
    is_long = (tokens.letter_counts > 2) | tokens.is_unspaced
    frequencies = _common_frequencies(language).reindex(tokens.hashes[is_long & tokens.is_first]).to_numpy()
    gain = np.nansum(np.log(frequencies / _UNLISTED_FREQUENCY))
    return float(gain), float((frequencies > 0).sum() / max(len(frequencies), 1))


@cache
def _common_frequencies(language: str) -> pd.Series:
    words, frequencies = word_list(language, COMMON_WORDS)
    tokens = _PLAIN.tokens(words, _LETTERS_ALONE)
    return pd.Series(frequencies[tokens.text_numbers]).groupby(tokens.hashes).sum()
