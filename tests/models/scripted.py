"""A model whose guesses a test writes itself."""

import numpy as np

from isogloss.models.base import Guess, Model


class Scripted(Model):
    """For the text `post 3`, it answers with row 3 of each array."""

    kind = "scripted"

    def __init__(self, area, places=None, **answers):
        self.area, self.places, self.answers = area, places, answers

    def guess(self, texts):
        rows = [int(text.split()[-1]) for text in texts]
        return Guess(**{name: np.asarray(values)[rows] for name, values in self.answers.items()})

    def write(self, folder):
        raise NotImplementedError

    @classmethod
    def read(cls, folder, area):
        raise NotImplementedError


def numbered(count):
    return [f"post {number}" for number in range(count)]
