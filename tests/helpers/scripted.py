"""A model whose guesses a test writes itself."""

import numpy as np

from isogloss.models.base import Guess, Model

_LETTERS = "bcdfglmnpr"
_AS_DIGITS = str.maketrans(_LETTERS, "0123456789")


class Scripted(Model):
    """For the fourth text of `numbered`, it answers with the fourth row of each array."""

    kind = "scripted"

    def __init__(self, area, places=None, **answers):
        self.area, self.places, self.answers = area, places, answers

    def guess(self, texts):
        rows = [int(text.split()[0][::2].translate(_AS_DIGITS)) for text in texts]
        return Guess(**{name: np.asarray(values)[rows] for name, values in self.answers.items()})

    def write(self, folder):
        raise NotImplementedError

    @classmethod
    def read(cls, folder, area):
        raise NotImplementedError


def numbered(count):
    """Made-up words. Texts that differed only in digits would read alike."""
    return ["".join(_LETTERS[int(digit)] + "a" for digit in str(number)) for number in range(count)]
