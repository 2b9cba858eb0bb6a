"""Texts as one array of code points, and tables of what each character is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from isogloss.arrays import Array
from isogloss.compiling import compiled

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
