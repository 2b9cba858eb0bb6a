"""What a kind of model says about itself, and what its `fit` is given. The declarations are in `kinds`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

    from isogloss.config import Metric
    from isogloss.geo.area import Area
    from isogloss.models.base import Model
    from isogloss.text.reader import Reader


class Output(StrEnum):
    """What a model can give of its own. Every prediction has a region and a point: either gives the other."""

    REGIONS = "probabilities of regions"
    POINTS = "points"
    MAPS = "maps"
    EXPLANATIONS = "explanations"


@dataclass(frozen=True)
class Needs:
    """What a recipe reads besides the training posts and the area. A change in the rest does not reach it."""

    dev: bool = False  # it learns or chooses on the dev posts; every model is scored on them
    points: bool = False  # regions alone will not do as labels
    map: bool = False  # an area of labels alone will not do, though regions' centres may stand in for points
    vocabulary: bool = False
    word_counts: bool = False
    members: Sequence[str] = ()  # the names of other methods
    members_give: Output | None = None
    shipped: Sequence[Path] = ()  # files of ours that `fit` opens itself
    metric: bool = False
    seed: bool = False
    unlabelled: bool = False


@dataclass(frozen=True)
class TrainingInputs:
    """All that any kind's `fit` may read. The workflow fills in only what the recipe `Needs`."""

    recipe: Any  # of its kind's `recipe_class`
    posts: pd.DataFrame
    area: Area
    dev: pd.DataFrame | None = None
    metric: Metric = "mean_km"
    seed: int = 0
    balanced: bool = False  # whether a map's `region` favours rare regions; read with `metric`
    unlabelled: pd.DataFrame | None = None  # text, and perhaps author
    members: Sequence[Model] = ()
    vocabulary: pd.DataFrame | None = None  # region, word
    word_counts: pd.DataFrame | None = None  # region, word, count, from dialect text
    reader: Reader | None = None  # `trainer.train` learns one with the default rules if none is given
    encoder: Path | None = None  # the folder that a transformer starts from
    checkpoints: Path | None = None
    model_written: bool = False  # whether model-written text went into the words or the encoder


class Growth(NamedTuple):
    """A job's need: a base, and more for each megabyte of its posts and of its members' folders."""

    base: float
    per_file_mb: float = 0
    per_folder_mb: float = 0


class Kind(ABC):
    """A kind of model. Its methods import what they need, so that a plan or a `load` pays only for that."""

    name: ClassVar[str]
    gives_away: ClassVar[str]  # what its folder holds of the training posts, for the card
    gives_away_with_handles: ClassVar[str] = ""  # said in its place where handles are read, if that differs
    uses_gpu: ClassVar[bool] = False
    keeps_members: ClassVar[bool] = True  # in its folder, to run them when it predicts
    memory_mb: ClassVar[Growth] = Growth(1000, 30, 3)
    minutes: ClassVar[Growth] = Growth(10, 0.2, 0.1)

    def recipe_class(self) -> Any:
        """Its settings, as a `config.strict.Strict` whose `kind` is its name. By default there are none."""
        from pydantic import create_model

        from isogloss.config.strict import Strict

        title = f"{self.name.title().replace('_', '')}Recipe"
        kind: Any = (Literal[self.name], self.name)
        return create_model(title, __base__=Strict, kind=kind)

    def needs(self, recipe: Any) -> Needs:
        return Needs()

    @abstractmethod
    def gives(self, recipe: Any, members: list[set[Output]]) -> set[Output]:
        """`members` holds what each of its members gives."""

    def adds_model_written_text(self, inputs: TrainingInputs) -> bool:
        """Whether `fit` learns from model-written text that it brings along itself."""
        return False

    @abstractmethod
    def fit(self, inputs: TrainingInputs) -> Model:
        """Call `trainer.train` instead, which adds the card."""

    @abstractmethod
    def model_class(self) -> type[Model]:
        """The class that reads its folder."""
