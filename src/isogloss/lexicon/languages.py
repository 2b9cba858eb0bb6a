"""Which words belong to the standard language, or to a foreign one.

Dialects share many spellings with both. So a word that a language has is still taken for dialect where a
region uses it far more often than that language does. Frequencies are on the Zipf scale: log10 of the
occurrences in a thousand million words.
"""

import numpy as np
import pandas as pd
import simplemma
import wordfreq
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
from wordfreq.preprocess import preprocess_text

from isogloss.errors import InputError, suggestion

_EVERYDAY = 4.5  # a standard word, however often a region uses it
_FAMILIAR = 3.5
_STANDARD_MARGIN = 2.0
# For each foreign language: the least frequency of a word that counts as its own, and the margin.
_FOREIGN = {"en": (3.0, 1.5), "de": (4.0, 0.5), "es": (4.5, 0.0), "fr": (4.5, 0.0), "it": (4.0, 0.5)}
_DICTIONARY_CODES = {"sh": "hbs"}
_CAPITALISED_NOUNS = {"de"}


def check_language(code: str) -> None:
    known = wordfreq.available_languages()
    if code not in known:
        raise InputError(f"There is no word list for the standard language '{code}'. {suggestion(code, known)}")


def capitals_mark_names(standard: str | None) -> bool:
    return standard not in _CAPITALISED_NOUNS


def is_standard(words: pd.Series, local_zipf: pd.Series, listed: pd.Series, standard: str) -> pd.Series:
    """Dictionaries hold many regional words, so a word that is `listed` by the user must be familiar too."""
    zipf = _zipf(words, standard)
    code = _DICTIONARY_CODES.get(standard, standard)
    known = words.isin(
        [word for word in words.unique() if code in SUPPORTED_LANGUAGES and simplemma.is_known(word, code)]
    )
    familiar = zipf >= _FAMILIAR
    ordinary = (known | familiar) & (local_zipf < np.maximum(zipf, _FAMILIAR) + _STANDARD_MARGIN)
    return (zipf >= _EVERYDAY) | (listed & known & familiar) | (~listed & ordinary)


def is_foreign(words: pd.Series, local_zipf: pd.Series, standard: str) -> pd.Series:
    foreign = pd.Series(False, index=words.index)
    for language, (least, margin) in _FOREIGN.items():
        if language != standard:
            zipf = _zipf(words, language, "small")
            foreign |= (zipf >= least) & (local_zipf < zipf + margin)
    return foreign


def _zipf(words: pd.Series, language: str, size: str = "best") -> pd.Series:
    frequencies = wordfreq.get_frequency_dict(language, size)
    codes, distinct = words.factorize()
    found = [frequencies.get(preprocess_text(word, language), 1e-9) for word in distinct]
    return pd.Series(np.log10(found)[codes] + 9, index=words.index)
