"""GeoLingIt's rectification. The model keeps its base inside its own folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from isogloss.config import Metric
from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES
from isogloss.models.base import Guess, Model
from isogloss.models.declaration import Growth, Kind, Needs, Output, TrainingInputs
from isogloss.models.folder import load, save


class Rectified(Model):
    """Another model, with each point that is off the mask moved to the nearest land."""

    kind = "rectified"

    def __init__(self, base: Model) -> None:
        self.base, self.area, self.places = base, base.area, base.places
        self.reader = base.reader

    def guess(self, texts: list[str]) -> Guess:
        guess = self.base.guess(texts)
        return guess if guess.points is None else replace(guess, points=self.area.mask.rectify(guess.points))

    def tabulate(self, texts: list[str], metric: Metric | None, balanced: bool | None) -> pd.DataFrame:
        table = self.base.tabulate(texts, metric, balanced)
        table[COORDINATES] = self.area.wrap(self.area.mask.rectify(table[COORDINATES].to_numpy()))
        return table

    def write(self, folder: Path) -> None:
        save(self.base, folder / "base")

    @classmethod
    def read(cls, folder: Path, area: Area) -> Self:
        return cls(load(folder / "base"))


class RectifiedKind(Kind):
    name = "rectified"
    gives_away = "Nothing of its own."
    memory_mb = Growth(4000, 20, 3)
    minutes = Growth(30, 10, 0.1)

    def recipe_class(self) -> Any:
        from isogloss.config.strict import Strict

        class RectifiedRecipe(Strict):
            kind: Literal["rectified"] = "rectified"
            base: str
            """The method whose points are moved onto land."""

        return RectifiedRecipe

    def needs(self, recipe: Any) -> Needs:
        return Needs(map=True, members=[recipe.base])

    def gives(self, recipe: Any, members: list[set[Output]]) -> set[Output]:
        return members[0] & {Output.REGIONS, Output.POINTS}

    def fit(self, inputs: TrainingInputs) -> Model:
        return Rectified(*inputs.members)

    def model_class(self) -> type[Model]:
        return Rectified


KIND = RectifiedKind()
