"""The organisers' baseline for regions: the commonest one, whatever the text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.models.base import Guess, Model
from isogloss.models.declaration import Kind, Output, TrainingInputs
from isogloss.models.targets import labelled


@dataclass
class MostFrequent(Model):
    kind = "most_frequent"
    area: Area
    shares: Array  # of the training posts, for each region

    @classmethod
    def fit(cls, posts: pd.DataFrame, area: Area) -> Self:
        regions = area.region_indices(labelled(posts)["region"])
        return cls(area, np.bincount(regions, minlength=len(area.regions)) / len(regions))

    def guess(self, texts: list[str]) -> Guess:
        return Guess(region_probabilities=np.tile(self.shares, (len(texts), 1)))

    def write(self, folder: Path) -> None:
        np.save(folder / "answer.npy", self.shares)

    @classmethod
    def read(cls, folder: Path, area: Area) -> Self:
        return cls(area, np.load(folder / "answer.npy"))


class MostFrequentKind(Kind):
    name = "most_frequent"
    gives_away = "Each region's share of the posts."

    def gives(self, recipe: Any, members: list[set[Output]]) -> set[Output]:
        return {Output.REGIONS}

    def fit(self, inputs: TrainingInputs) -> Model:
        return MostFrequent.fit(inputs.posts, inputs.area)

    def model_class(self) -> type[Model]:
        return MostFrequent


KIND = MostFrequentKind()
