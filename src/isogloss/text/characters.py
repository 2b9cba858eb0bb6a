"""Texts as one array of code points, and tables of what each character is."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from isogloss.arrays import Array
from isogloss.compiled import compiled

CODE = (1 << 21) - 1  # the bits of a table's entry that hold a code point; those above are flags
_DESCRIBED = 1 << 31
_UNSPACED_SCRIPTS = (
    (0x0E00, 0x0FFF),  # Thai, Lao, Tibetan
    (0x1000, 0x109F),  # Burmese
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x30FF),  # kana
    (0x3400, 0x9FFF),  # Han
    (0xF900, 0xFAFF),
    (0x20000, 0x33FFF),
)

# Flags, above the bits that hold the character's lower case. A vowel has no accent there: àaaa is one run.
LETTER, SPACE, DROPPED, DOUBLES, QUOTE, IRREGULAR = (1 << bit for bit in range(21, 27))

_QUOTES = '"“”„‟«»‹›〝〞「」『』'
_VOWELS = "aeiouyæøœəɛɔıɐɑɒɜɪʊʌʏ"
EMOJI_STYLES = "\ufe0e\ufe0f"
_FILLERS = "\u034f\u0640\u115f\u1160\u3164\uffa0"  # they have no sound, and most have no look
_STRIKES = "\u0332\u0335\u0336"  # that underline or strike out the letter before
_WHITE_ON_BLACK = {*range(0x1F150, 0x1F16A), *range(0x1F170, 0x1F18A)}  # letters with no compatibility form
_HANGUL_PARTS = range(0x1100, 0x1200)


def is_unspaced(character: str) -> bool:
    """Whether it is a letter of a script that puts no spaces between words."""
    return character.isalpha() and any(first <= ord(character) <= last for first, last in _UNSPACED_SCRIPTS)


@dataclass(frozen=True)
class Characters:
    """Texts laid end to end. A line break stands before the first and after each, so loops may look about."""

    codes: Array
    bounds: Array  # text i, with its line break, is codes[bounds[i] : bounds[i + 1]]

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        encoded = "\n".join(["", *texts, ""]).encode("utf-32-le", "surrogatepass")
        sizes = np.fromiter(map(len, ["", *texts]), np.int64, len(texts) + 1) + 1
        return cls(np.frombuffer(encoded, np.uint32).copy(), np.cumsum(sizes))

    def replaced(self, numbers: list[int], others: Self) -> Self:
        """With the `others` in place of the texts with these rising numbers."""
        pieces, done, sizes = [], 0, np.diff(self.bounds, prepend=0)
        for number, (start, end) in zip(numbers, pairwise(others.bounds.tolist()), strict=True):
            pieces += [self.codes[done : self.bounds[number]], others.codes[start:end]]
            done, sizes[number + 1] = self.bounds[number + 1], end - start
        return type(self)(np.concatenate([*pieces, self.codes[done:]]), np.cumsum(sizes))

    def texts(self) -> list[str]:
        joined = as_string(self.codes)
        return [joined[start : end - 1] for start, end in pairwise(self.bounds.tolist())]


def as_string(codes: Array) -> str:
    return str(codes.data, "utf-32-le", "surrogatepass")


class CharacterTable:
    """A number for each character, which `describe` is asked for when the character is first met."""

    def __init__(self, describe: Callable[[str], int]) -> None:
        self._describe, self._entries = describe, np.zeros(0x110000, np.uint32)

    def covering(self, codes: Array) -> Array:
        """The table, by code point, with an entry for each of `codes`."""
        at = 0
        while (at := _next_undescribed(self._entries, codes, at)) < len(codes):
            self._entries[codes[at]] = self._describe(chr(codes[at])) | _DESCRIBED
        return self._entries


@compiled
def _next_undescribed(entries: Array, codes: Array, start: int) -> int:
    for offset, code in enumerate(codes[start:]):
        if not entries[code]:
            return start + offset
    return len(codes)


def plain_form(character: str) -> str:
    """Nothing for an invisible character, and `a` for a bold or wide one. Raised letters are dialect."""
    if unicodedata.category(character) == "Cf" or character in _FILLERS + _STRIKES:
        return ""
    if ord(character) in _WHITE_ON_BLACK:
        return unicodedata.name(character)[-1]
    if "VARIATION SELECTOR" in unicodedata.name(character, "") and character not in EMOJI_STYLES:
        return ""
    tag, plain = (
        unicodedata.decomposition(character).partition(" ")[0],
        unicodedata.normalize("NFKC", character),
    )
    if tag in ("<super>", "<sub>", "<fraction>"):
        return character
    resized = tag in ("<wide>", "<narrow>", "<small>")
    return plain if resized or plain.isspace() or any(map(str.isalnum, plain)) else character


def traits_of(character: str) -> int:
    lower = character.lower()[0]
    if character in EMOJI_STYLES:  # too common to be worth the slow way of the irregular
        return SPACE | DROPPED
    is_mark, base = unicodedata.category(character)[0] == "M", unicodedata.normalize("NFD", lower)[0]
    holds = {
        LETTER: character.isalpha(),
        SPACE: character.isspace(),
        DOUBLES: unicodedata.name(base, "").startswith("LATIN") and base not in _VOWELS,
        QUOTE: character in _QUOTES,
        IRREGULAR: is_mark
        or character == "&"
        or ord(character) in _HANGUL_PARTS
        or plain_form(character) != character,
    }
    return ord(base if base in _VOWELS else lower) | sum(flag for flag, held in holds.items() if held)
