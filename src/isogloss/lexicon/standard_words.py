"""Which words belong to the standard language, or to a foreign one.

Dialects share many spellings with both. So a word that a language has is still taken for dialect where a
region uses it far more often than that language does. Frequencies are on the Zipf scale: log10 of the
occurrences in a thousand million words.
"""

import re
import unicodedata
from functools import cache
from itertools import islice
from statistics import fmean
from typing import Any, cast

import numpy as np
import pandas as pd
import regex
import simplemma
import wordfreq
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
from wordfreq.preprocess import preprocess_text

from isogloss.errors import InputError
from isogloss.geo.towns import gazetteer
from isogloss.text.reader import fold, words_of

_EVERYDAY = 4.5  # a standard word, however often a region uses it
_FAMILIAR = 3.5
_RAREST = 3.0  # where the shorter frequency lists end
_STANDARD_MARGIN = 2.0
# For each foreign language: the least frequency of a word that counts as its own, and the margin.
_FOREIGN = {"en": (3.0, 1.5), "de": (4.0, 0.5), "es": (4.5, 0.0), "fr": (4.5, 0.0), "it": (4.0, 0.5)}
_DICTIONARY_CODES = {"sh": "hbs"}
_TOWN_LETTERS = 5  # Ala and Sora are towns, and everyday dialect words
_CAPITALISED_NOUNS = {"de"}
_ACCENT = re.compile(r"[\u0300-\u036f]")
_CHANCE_LETTERS = 3

# Standard Italian, as Dialettando needs it: the words to look up, and the lines that only translate.
_SHORT_ITALIAN_LETTERS = 4  # a dialect word this short is often in the dictionary by chance
_LONG_ITALIAN_LETTERS = 7
_MOST_STRANGENESS = 0.1
_NAME = regex.compile(r"(?<=\w[ ,'’]{1,2})\p{Lu}\p{Ll}+")
_GRAMMAR_WORDS = 100  # the most frequent words, which a dialect dictionary hardly lists


def standard_language(setting: str | None, area_language: str) -> str | None:
    known = wordfreq.available_languages()
    if setting == "auto":
        return area_language if area_language in known else None
    if setting and setting not in known:
        raise InputError(f"The standard language '{setting}' is none of: {', '.join(sorted(known))}.")
    return setting


def capitals_mark_names(standard: str | None) -> bool:
    return standard not in _CAPITALISED_NOUNS


def is_standard(words: pd.Series, local_zipf: pd.Series, listed: pd.Series, standard: str) -> pd.Series:
    """Dictionaries hold many regional words, so a word that is `listed` by the user must be familiar too."""
    frequencies = wordfreq.get_frequency_dict(standard)
    exact = _zipf(words, frequencies, standard)
    zipf = np.maximum(exact, _zipf(words, _typed_without_accents(frequencies), standard))
    code = _DICTIONARY_CODES.get(standard, standard)
    distinct = words.unique().tolist() if code in SUPPORTED_LANGUAGES else []
    known = words.isin([word for word in distinct if simplemma.is_known(word, code)])
    outstanding = local_zipf >= np.maximum(zipf, _RAREST) + _STANDARD_MARGIN
    in_text = (zipf >= _EVERYDAY) | ((known | (zipf >= _FAMILIAR)) & ~outstanding)
    in_list = (exact >= _EVERYDAY) | (known & (exact >= _FAMILIAR))
    return in_list.where(listed, in_text)


def is_foreign(words: pd.Series, local_zipf: pd.Series, standard: str) -> pd.Series:
    foreign = pd.Series(False, index=words.index)
    for language, (least, margin) in _FOREIGN.items():
        if language != standard:
            zipf = _zipf(words, wordfreq.get_frequency_dict(language, "small"))
            foreign |= (zipf >= least) & (local_zipf < zipf + margin)
    return foreign


@cache
def town_names(standard: str) -> frozenset[str]:
    """The towns of the countries whose first language is `standard`: posts often name them in lower case."""
    towns = gazetteer()
    names = map(fold, towns.loc[towns["language"] == standard, "name"])
    return frozenset(name for name in names if len(name) >= _TOWN_LETTERS)


def _typed_without_accents(frequencies: dict[str, float]) -> dict[str, float]:
    """Leaving the accents off a standard word does not make it dialect. Short words match by chance."""
    typed: dict[str, float] = {}
    for word, frequency in frequencies.items():
        if len(word) > _CHANCE_LETTERS and not word.isascii():
            bare = _ACCENT.sub("", unicodedata.normalize("NFD", word.replace("đ", "dj")))
            typed[bare] = max(frequency, typed.get(bare, 0))
    return typed


def _zipf(words: pd.Series, frequencies: dict[str, float], spelling: str | None = None) -> pd.Series:
    """`spelling` names a language whose list is spelt its own way: sh in Latin letters, de with ss for ß."""
    codes, distinct = words.factorize()
    keys = distinct.tolist()
    if spelling:
        keys = [preprocess_text(word, cast(Any, spelling)) for word in keys]
    return pd.Series(np.log10([frequencies.get(key, 1e-9) for key in keys])[codes] + 9, index=words.index)


def common_italian_words(number: int) -> list[str]:
    """The most frequent Italian words, in the form under which a dictionary lists them."""
    words = islice(wordfreq.iter_wordlist("it"), _GRAMMAR_WORDS, None)
    return list(islice(filter(_is_headword, words), number))


def _is_headword(word: str) -> bool:
    if not (word.isalpha() and len(word) > 2 and simplemma.is_known(word, "it")):
        return False
    english = wordfreq.zipf_frequency(word, "en", "small") > wordfreq.zipf_frequency(word, "it")
    return simplemma.lemmatize(word, "it") == word and not english


def is_italian(line: str) -> bool:
    """Whether nearly all its words are Italian, names aside. A line that is all capitalised has no names."""
    words = words_of(line if line.istitle() else _NAME.sub("", line))
    if len(words) == 1:  # with no others to judge it by: Italian dictionaries hold many regional words
        return wordfreq.zipf_frequency(words[0], "it") >= _FAMILIAR and _strangeness(words[0]) == 0
    return bool(words) and fmean(map(_strangeness, words)) <= _MOST_STRANGENESS


@cache
def _strangeness(word: str) -> float:
    """0 for an Italian word, 1 for any other, and a half for what may be a rare Italian word."""
    zipf = wordfreq.zipf_frequency(word, "it")
    if zipf >= _EVERYDAY:
        return 0
    if simplemma.is_known(word, "it") and (zipf >= _FAMILIAR or len(word) > _SHORT_ITALIAN_LETTERS):
        return 0
    return 0.5 if zipf >= _RAREST or (len(word) >= _LONG_ITALIAN_LETTERS and word[-1] in "aeio") else 1
