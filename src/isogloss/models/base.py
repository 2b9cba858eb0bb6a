"""What every method is: a model that guesses, and from its guess fills the predictions table."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self, get_args

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.config import Metric
from isogloss.config.limits import MAX_TEXT_CHARACTERS
from isogloss.errors import InputError, suggestion
from isogloss.geo.area import Area
from isogloss.models.card import Card
from isogloss.text.reader import Reader, Reading

PROBABILITY_PREFIX = "p_"


@dataclass
class Guess:
    """A model's own outputs, a row for each text. It gives at least points or region probabilities."""

    points: Array | None = None  # in the area's own range of longitude
    region_probabilities: Array | None = None  # columns follow area.regions
    place_probabilities: Array | None = None  # columns follow model.places


class Model(ABC):
    kind: ClassVar[str]  # the name of its declaration in models.kinds
    area: Area
    places: Array | None = None  # the points that a model of places chooses among
    reader: Reader = Reader(Reading())  # `fit` and `folder.load` set the model's own

    @property
    def reading(self) -> Reading:
        """The rules that `guess` must apply to every text."""
        return self.reader.published_reading

    @cached_property
    def card(self) -> Card:
        """How it was made and what it gives away. `trainer.train` and `folder.load` set it."""
        return Card.blank(self.kind, self.reader)

    @abstractmethod
    def guess(self, texts: list[str]) -> Guess: ...

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Write the model's own files into a folder that exists. `models.folder.save` adds the rest."""

    @classmethod
    @abstractmethod
    def read(cls, folder: Path, area: Area) -> Self: ...

    def warm_up(self) -> None:  # noqa: B027
        """Do now, on loading, what would make the first prediction slower than the next."""

    def predict(
        self, texts: Iterable[str], metric: Metric | None = None, balanced: bool | None = None
    ) -> pd.DataFrame:
        """A row for each text: region, latitude, longitude, and what else is known. A Series keeps its index.

        For methods that decode a map (`atlas`, `stack`), `metric` says what the point should aim at, and
        `balanced` whether `region` favours rare regions, for macro F1. Both default to the training's.
        """
        if metric is not None:
            check_metric(metric)
        index = texts.index if isinstance(texts, pd.Series) else None
        texts = checked_texts(texts)
        # With no texts, a stand-in gives the table its columns.
        table = self.tabulate(texts or [""], metric, balanced)
        table = table if texts else table[:0]
        return table if index is None else table.set_axis(index)

    def tabulate(self, texts: list[str], metric: Metric | None, balanced: bool | None) -> pd.DataFrame:
        guess = self.guess(texts)
        if guess.region_probabilities is not None:
            regions = guess.region_probabilities.argmax(axis=1)
            points = self.area.centres[regions] if guess.points is None else guess.points
        else:
            assert guess.points is not None
            points, regions = guess.points, self.area.locate(guess.points)[0]
        evidence, dialect_scores = self.reader.judge(texts)
        more = {"evidence": evidence, "dialect_score": dialect_scores}
        if guess.region_probabilities is not None:
            more = {"confidence": confidence_in(regions, guess.region_probabilities, evidence)} | more
        return prediction_table(self.area, regions, points, guess.region_probabilities, **more)


def prediction_table(
    area: Area, regions: Array, points: Array, probabilities: Array | None, **more: Array
) -> pd.DataFrame:
    points = area.wrap(points)
    columns = {
        "region": pd.array(area.regions, dtype="str").take(regions),
        "latitude": points[:, 0].astype(float),
        "longitude": points[:, 1].astype(float),
    }
    if probabilities is None:
        return pd.DataFrame(columns | more)
    probabilities = np.minimum(probabilities, 1, dtype=np.float32)  # sums can round to just over one
    by_region = pd.DataFrame(
        probabilities, columns=[PROBABILITY_PREFIX + name for name in area.regions], copy=False
    )
    return pd.concat([pd.DataFrame(columns | more, copy=False), by_region], axis=1)


def confidence_in(regions: Array, probabilities: Array, evidence: Array) -> Array:
    chances = probabilities[np.arange(len(regions)), regions]
    return np.asarray(np.minimum(chances, 1, dtype=np.float32) * evidence)


def check_metric(metric: str) -> None:
    if metric not in get_args(Metric):
        raise InputError(f"Unknown metric '{metric}'. {suggestion(str(metric), get_args(Metric))}")


def checked_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes | Mapping | pd.DataFrame) or not isinstance(texts, Iterable):
        raise InputError("Give a list or a column of texts, such as ['one post'] or posts['text'].")
    texts = texts.tolist() if isinstance(texts, pd.Series | np.ndarray) else list(texts)
    if set(map(type, texts)) <= {str} and max(map(len, texts), default=0) <= MAX_TEXT_CHARACTERS:
        return texts
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise InputError(f"Text {number} is {text!r:.40}, not a string.")
        if len(text) > MAX_TEXT_CHARACTERS:
            raise InputError(
                f"Text {number} has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}."
            )
    return texts
