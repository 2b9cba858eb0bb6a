"""The rules by which a model reads. It stores them, and applies them to every text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.text.addresses import blank_out
from isogloss.text.characters import Characters, CharacterTable
from isogloss.text.noise import composed, in_plain_letters, irregular_spans, tidied
from isogloss.text.place_names import PlaceNames
from isogloss.text.respelling import Respeller
from isogloss.text.tokens import OTHER_SCRIPT, Cut, Tokens
from isogloss.text.traits import traits_of

# A whole corpus stays a column, which takes a third of the memory of a list.
Texts: TypeAlias = Sequence[str] | pd.Series

_CHUNK_CHARACTERS = 1 << 18  # a chunk's arrays stay in the processor's cache
_TEXT_CHARACTERS = 16  # added for each text, since even an empty one gets a map
_TRAITS = CharacterTable(traits_of)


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
        self._blank_out(laid, traits)
        if self.hidden_places:
            self._place_names.blank_out(laid)
        if self.noise:
            return laid
        return Characters(*tidied(laid.codes, laid.bounds, traits))

    def blank_addresses(self, texts: Characters) -> None:
        """Write spaces over the links and handles that are not read. All else keeps its place."""
        self._blank_out(texts, _TRAITS.covering(texts.codes))

    def _blank_out(self, texts: Characters, traits: Array) -> None:
        blank_out(texts.codes, traits, not self.links, not self.handles, not self.noise)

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
