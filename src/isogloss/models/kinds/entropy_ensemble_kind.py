"""GeoLingIt's entropy ensemble: a second model answers where the first is unsure."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy.special import entr

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.models.base import Guess, Model
from isogloss.models.declaration import Growth, Kind, Needs, Output, TrainingInputs
from isogloss.models.folder import load, save
from isogloss.models.targets import labelled, macro_f1


def choose_by_entropy(first: Array, fallback: Array, threshold: float) -> Array:
    """`first`'s probabilities, but `fallback`'s where `first` is unsure and `fallback` is surer."""
    doubt, other_doubt = entr(first).sum(axis=1), entr(fallback).sum(axis=1)
    return np.where(((doubt > threshold) & (other_doubt < doubt))[:, None], fallback, first)


def _region_probabilities(model: Model, texts: list[str]) -> Array:
    probabilities = model.guess(texts).region_probabilities
    assert probabilities is not None
    return probabilities


@dataclass
class EntropyEnsemble(Model):
    kind = "entropy_ensemble"
    area: Area
    first: Model
    fallback: Model
    threshold: float

    def __post_init__(self) -> None:
        self.reader = self.first.reader

    @classmethod
    def fit(cls, first: Model, fallback: Model, dev: pd.DataFrame, thresholds: list[float]) -> Self:
        dev = labelled(dev, "dev")
        gold = first.area.region_indices(dev["region"])
        one, other = (_region_probabilities(model, dev["text"].tolist()) for model in (first, fallback))
        best = max(
            thresholds, key=lambda at: macro_f1(gold, choose_by_entropy(one, other, at).argmax(axis=1))
        )
        return cls(first.area, first, fallback, best)

    def guess(self, texts: list[str]) -> Guess:
        one, other = (_region_probabilities(model, texts) for model in (self.first, self.fallback))
        return Guess(region_probabilities=choose_by_entropy(one, other, self.threshold))

    def write(self, folder: Path) -> None:
        save(self.first, folder / "first")
        save(self.fallback, folder / "fallback")
        (folder / "ensemble.json").write_text(json.dumps({"threshold": self.threshold}), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path, area: Area) -> Self:
        threshold = json.loads((folder / "ensemble.json").read_bytes())["threshold"]
        return cls(area, load(folder / "first"), load(folder / "fallback"), threshold)


class EntropyEnsembleKind(Kind):
    name = "entropy_ensemble"
    gives_away = "Nothing of its own."
    memory_mb = Growth(4000, 20, 3)
    minutes = Growth(30, 10, 0.1)

    def recipe_class(self) -> Any:
        from pydantic import Field, NonNegativeFloat

        from isogloss.config.strict import Strict

        class EntropyRecipe(Strict):
            kind: Literal["entropy_ensemble"] = "entropy_ensemble"
            first: str
            fallback: str
            """Answers where `first` is unsure, if it is surer."""
            thresholds: list[NonNegativeFloat] = Field([step / 10 for step in range(5, 20)], min_length=1)
            """The entropies, in nats, to try on dev."""

        return EntropyRecipe

    def needs(self, recipe: Any) -> Needs:
        return Needs(dev=True, members=[recipe.first, recipe.fallback], members_give=Output.REGIONS)

    def gives(self, recipe: Any, members: list[set[Output]]) -> set[Output]:
        return {Output.REGIONS}

    def fit(self, inputs: TrainingInputs) -> Model:
        first, fallback = inputs.members
        return EntropyEnsemble.fit(first, fallback, inputs.dev, inputs.recipe.thresholds)

    def model_class(self) -> type[Model]:
        return EntropyEnsemble


KIND = EntropyEnsembleKind()
