"""The organisers' baseline for points: the mean of the training posts' points, whatever the text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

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

    @classmethod
    def fit(cls, posts: pd.DataFrame, area: Area) -> Self:
        _, points = located_points(labelled(posts), area)
        return cls(area, points.mean(axis=0))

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
        return Centroid.fit(inputs.posts, inputs.area)

    def model_class(self) -> type[Model]:
        return Centroid


KIND = CentroidKind()
