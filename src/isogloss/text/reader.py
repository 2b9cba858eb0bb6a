"""The rules by which a model reads, and all else that it knows of text before it learns any place."""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.text.addresses import blank_out
from isogloss.text.characters import Characters, CharacterTable, traits_of
from isogloss.text.cleaning import (
    PlaceNames,
    Respeller,
    composed,
    in_plain_letters,
    irregular_spans,
    tidied,
)
from isogloss.text.languages import Languages, Verdicts, has_words
from isogloss.text.tokens import CUT, OTHER_SCRIPT, Cut, Tokens

# A whole corpus stays a column, which takes a third of the memory of a list.
Texts: TypeAlias = Sequence[str] | pd.Series

_CHUNK_CHARACTERS = 1 << 18  # a chunk's arrays stay in the processor's cache
_TEXT_CHARACTERS = 16  # added for each text, since even an empty one gets a map
_TRAITS = CharacterTable(traits_of)

# A vocabulary's words split at apostrophes, so that an article does not make a new word of each noun.
LEXICON_CUT = Cut(joiners="", symbols=False, digits=False, hashtags=False)

_RULES, _LANGUAGES = "reading.json", "languages.npz"


@dataclass(frozen=True)
class Reading:
    """Each flag says what is read. By default, only language is."""

    handles: bool = False  # with e-mail addresses, phone numbers and bare web addresses
    links: bool = False  # with masks, such as [USER]
    noise: bool = False  # decorated and drawn-out letters, entities, quotation marks and "RT"
    unspaced: bool = True  # scripts with no spaces are cut into pairs of letters
    respelling: dict[str, str] = field(default_factory=dict)  # from the language's other script
    hidden_places: list[str] = field(default_factory=list)  # their names are not read

    @property
    def is_as_written(self) -> bool:
        return self.handles and self.links and self.noise and not self.respelling and not self.hidden_places

    def clean(self, texts: Sequence[str]) -> list[str]:
        """The texts as they are read."""
        if self.is_as_written:
            return list(texts)
        return [text for chunk in chunks(texts) for text in self.characters(chunk).texts()]

    def tokens(self, texts: Sequence[str], cut: Cut) -> Tokens:
        return Tokens.of(self.characters(texts), self._cuts.setdefault(cut, self._own(cut)))

    def characters(self, texts: Sequence[str]) -> Characters:
        laid = Characters.of(texts)
        if self.is_as_written:
            return laid
        traits = _TRAITS.covering(laid.codes)
        if spans := irregular_spans(laid.codes, laid.bounds, traits).tolist():
            rewritten = Characters.of([self._regular(texts[text], start, end) for text, start, end in spans])
            _TRAITS.covering(rewritten.codes)
            laid = laid.replaced([text for text, _, _ in spans], rewritten)
        if self.respelling:
            laid = self._respeller(laid, traits)
        self.blank_addresses(laid)
        if self.hidden_places:
            self._place_names.blank_out(laid)
        if self.noise:
            return laid
        return Characters(*tidied(laid.codes, laid.bounds, traits))

    def blank_addresses(self, texts: Characters) -> None:
        """Write spaces over the links and handles that are not read. All else keeps its place."""
        blank_out(texts, links=not self.links, people=not self.handles, retweets=not self.noise)

    def _regular(self, text: str, start: int, end: int) -> str:
        words = text[start:end]
        return text[:start] + composed(words if self.noise else in_plain_letters(words)) + text[end:]

    def _own(self, cut: Cut) -> Cut:
        return cut if self.unspaced else replace(cut, unspaced=False)

    @cached_property
    def _cuts(self) -> dict[Cut, Cut]:
        """Kept, because each fills its own table of characters."""
        return {}

    @cached_property
    def _respeller(self) -> Respeller:
        _TRAITS.covering(Characters.of([*self.respelling.values(), OTHER_SCRIPT]).codes)
        return Respeller(self.respelling)

    @cached_property
    def _place_names(self) -> PlaceNames:
        return PlaceNames(replace(self, hidden_places=[]).clean(self.hidden_places))

    def __getstate__(self) -> dict[str, object]:
        """For scikit-learn, which pickles estimators: the tables are made again."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


AS_WRITTEN = Reading(handles=True, links=True, noise=True, unspaced=False)


def chunks(texts: Texts, characters: int = _CHUNK_CHARACTERS) -> Iterator[Sequence[str]]:
    """At least one run of texts, each small enough to read at once."""
    if isinstance(texts, pd.Series):
        return (texts.iloc[run].tolist() for run in _runs(texts.str.len().to_numpy(int), characters))
    return (texts[run] for run in _runs(np.fromiter(map(len, texts), int, len(texts)), characters))


def _runs(lengths: Array, characters: int) -> Iterator[slice]:
    passed = np.cumsum(lengths + _TEXT_CHARACTERS) // characters
    edges = [0, *(np.flatnonzero(np.diff(passed)) + 1).tolist(), len(lengths)]
    return (slice(*ends) for ends in pairwise(edges))


_READING = Reading()


def fold(text: str) -> str:
    """The spelling that words have in every table: lower case, letter by letter, with composed accents."""
    return "".join(letter.lower()[0] for letter in unicodedata.normalize("NFC", text))


def words_by_text(texts: Sequence[str], reading: Reading, cut: Cut) -> Iterator[list[str]]:
    for chunk in chunks(texts):
        tokens = reading.tokens(chunk, cut)
        words = tokens.spellings()
        yield from (words[start:end] for start, end in pairwise(tokens.bounds.tolist()))


def words_of(text: str) -> list[str]:
    """The lower-cased words, split at apostrophes and hyphens, without masks, URLs, handles and hashtags."""
    return _READING.tokens([text], LEXICON_CUT).spellings()


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where such words start and end in the text as it is written."""
    laid = Characters.of([text])
    _READING.blank_addresses(laid)
    tokens = Tokens.of(laid, LEXICON_CUT)
    return list(zip((tokens.starts - 1).tolist(), (tokens.ends - 1).tolist(), strict=True))


@dataclass(frozen=True)
class Reader:
    reading: Reading
    standard: str | None = None  # the code of the posts' standard language
    languages: Languages | None = None  # without them, any text with a word has evidence

    @cached_property
    def published_reading(self) -> Reading:
        """For the papers' methods. With `handles` they run as published, on uncleaned text."""
        if not self.reading.handles:
            return self.reading
        return replace(AS_WRITTEN, hidden_places=self.reading.hidden_places)

    @cached_property
    def language_reading(self) -> Reading:
        """Handles are in no language."""
        plain = replace(self.reading, handles=False, links=False, noise=False, unspaced=True)
        return self.reading if plain == self.reading else plain

    def judge(self, texts: Sequence[str]) -> Verdicts:
        parts = [self.judge_tokens(self.language_reading.tokens(chunk, CUT)) for chunk in chunks(texts)]
        return Verdicts(*map(np.concatenate, zip(*parts, strict=True)))

    def judge_tokens(self, tokens: Tokens) -> Verdicts:
        """Of the tokens that `language_reading` gives."""
        if self.languages is not None:
            return self.languages.judge(tokens)
        evidence = has_words(tokens, fewest_letters=1)
        return Verdicts(evidence, np.full(len(evidence), np.nan, np.float32))

    def write(self, folder: Path) -> None:
        rules = {"standard": self.standard, **asdict(self.reading)}
        (folder / _RULES).write_text(json.dumps(rules, indent=1), encoding="utf-8")
        if self.languages is not None:
            self.languages.write(folder / _LANGUAGES)

    @classmethod
    def read(cls, folder: Path) -> Self:
        rules = json.loads((folder / _RULES).read_bytes())
        standard = rules.pop("standard")
        languages = Languages.read(folder / _LANGUAGES) if (folder / _LANGUAGES).is_file() else None
        return cls(Reading(**rules), standard, languages)
