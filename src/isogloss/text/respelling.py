"""Reading a language's two scripts alike."""

from functools import cached_property

import numpy as np

from isogloss.arrays import Array
from isogloss.compiling import compiled
from isogloss.text.characters import Characters
from isogloss.text.tokens import OTHER_SCRIPT
from isogloss.text.traits import SPACE

_AT, _SLASH, _BLANK, _MARK = map(ord, f"@/ {OTHER_SCRIPT}")


class Respeller:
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
