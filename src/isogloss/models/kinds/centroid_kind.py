"""The organisers' baseline for points: the mean of the training posts' points, whatever the text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.models.base import Guess, Model
from isogloss.models.declaration import Kind, Needs, Output, TrainingInputs
from isogloss.models.targets import labelled, located_points


@dataclass
class Centroid(Model):
    kind = "centroid"
    area: Area
    point: Array

    def guess(self, texts: list[str]) -> Guess:
        return Guess(points=np.tile(self.point, (len(texts), 1)))

    def write(self, folder: Path) -> None:
        np.save(folder / "answer.npy", self.point)

    @classmethod
    def read(cls, folder: Path, area: Area) -> Self:
        return cls(area, np.load(folder / "answer.npy"))


class CentroidKind(Kind):
    name = "centroid"
    gives_away = "The mean of the posts' coordinates."

    def needs(self, recipe: Any) -> Needs:
        return Needs(map=True)

    def gives(self, recipe: Any, members: list[set[Output]]) -> set[Output]:
        return {Output.POINTS}

    def fit(self, inputs: TrainingInputs) -> Model:
        _, points = located_points(labelled(inputs.posts), inputs.area)
        return Centroid(inputs.area, points.mean(axis=0))

    def model_class(self) -> type[Model]:
        return Centroid


KIND = CentroidKind()
