"""A model's answer for a post, and which words pulled it there by how much."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.config import Metric
from isogloss.dialects.finding import Finding, model_of, needed_atlas
from isogloss.geo.distance import COORDINATES
from isogloss.models.atlas.model import AtlasModel
from isogloss.models.base import PROBABILITY_PREFIX, Model
from isogloss.models.locating import predict_with_towns
from isogloss.plot.style import Look

WEAK_PULL = 0.1  # a word that moves no region's odds by a tenth points nowhere
NO_EVIDENCE = "No evidence: the text is not in a language of the training posts, or has no words."
_LEAST = 1e-30


@dataclass(frozen=True)
class Answer:
    """What a method does not know is None."""

    region: str
    latitude: float  # NaN if the model has no map, which JSON writes as null
    longitude: float
    town: str | None  # the nearest; empty if the map has none
    confidence: float | None = None
    radius_km: float | None = None  # holds the true place 80% of the time
    evidence: bool | None = None  # False where the text tells nothing, and the answer is the prior
    probabilities: dict[str, float] | None = None
    dialect_score: float | None = None  # from 0, the standard language, to 1

    def likeliest(self, count: int) -> list[tuple[str, float]]:
        return sorted((self.probabilities or {}).items(), key=lambda pair: -pair[1])[:count]


def answers(
    model: Model, texts: list[str], metric: Metric | None = None, balanced: bool | None = None
) -> list[Answer]:
    table = predict_with_towns(model, texts, metric, balanced)
    columns = {name: table[name].to_numpy() for name in table}
    columns |= {
        name: cells.astype(float).round(6) for name, cells in columns.items() if cells.dtype.kind == "f"
    }
    values = {name: _or_none(columns[name]) for name in Answer.__dataclass_fields__ if name in columns}
    values |= {name: columns[name].tolist() for name in COORDINATES}
    regions = model.area.regions
    if PROBABILITY_PREFIX + regions[0] in columns:
        rows = np.column_stack([columns[PROBABILITY_PREFIX + name] for name in regions]).tolist()
        values["probabilities"] = [dict(zip(regions, row, strict=True)) for row in rows]
    return [Answer(**dict(zip(values, row, strict=True))) for row in zip(*values.values(), strict=True)]


def _or_none(cells: Array) -> list[Any]:
    return list(np.where(pd.isna(cells), np.array(None), cells))


def percent(probability: float) -> str:
    """Never 0% or 100%, which would promise too much."""
    shown = f"{probability:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(shown, shown)


@dataclass(frozen=True)
class WordPull:
    """A pull is the log of the factor by which the word's part of the score multiplies a region's odds."""

    word: str
    start: int  # in the explanation's text
    end: int
    pull: float  # towards the predicted region; negative is away from it
    region: str | None  # the one that it pulls to most, if any, of those that have data
    region_pull: float


@dataclass(frozen=True)
class Explanation(Finding):
    text: str  # as the model reads it
    prediction: Answer
    words: list[WordPull]  # in the text's order; none if the text gives no evidence
    together: float  # the pull of all the words at once, towards the predicted region
    rest: float  # what calibration and the second stage add to that
    model: Model = field(repr=False, compare=False)
    typed: str = field(repr=False, compare=False)

    @property
    def rows(self) -> pd.DataFrame:
        """A row for each word, in the text's order."""
        return pd.DataFrame(map(vars, self.words), columns=[column.name for column in fields(WordPull)])

    table = rows

    def draw(self, target: Any, look: Look) -> Any:
        from isogloss.dialects.post_map import LocatedPost  # with shapely, which the words do without

        return LocatedPost(self.model, self.typed).draw(target, look)


def explain(model: Any, text: str) -> Explanation:
    """Which words pulled a post where, and by how much. It takes an atlas, or a stack that has one.

    For a stack, the prediction is the stack's and the pulls are those of its atlas.
    """
    model = model_of(model)
    atlas = needed_atlas(model, "cannot say which words pulled a post")
    [prediction] = answers(model, [text])
    read, spans, scores = atlas.pulls(text)
    if not prediction.evidence:
        return Explanation(read, prediction, [], 0.0, 0.0, model, text)
    regions, prior, inside = model.area.regions, atlas.cells.prior, atlas.cells.membership
    predicted, pulls = regions.index(prediction.region), region_pulls(scores, prior, inside)
    strongest = np.where(regions_with_data(atlas), pulls, -np.inf).argmax(axis=1)
    words = []
    # Tokens of a script with no spaces overlap by a letter.
    for (start, end), (limit, _), own, most in zip(
        spans, [*spans[1:], (len(read), 0)], pulls.tolist(), strongest, strict=False
    ):
        end, region = min(end, limit), regions[most] if own[most] >= WEAK_PULL else None
        words.append(WordPull(read[start:end], start, end, own[predicted], region, own[most]))
    final = np.log(atlas.maps([text])[0][0].astype(float) + _LEAST) - np.log(prior)
    sums = region_pulls(np.array([scores.sum(axis=0), final]), prior, inside)
    together, whole = sums[:, predicted].tolist()
    return Explanation(read, prediction, words, together, whole - together, model, text)


def region_pulls(scores: Array, prior: Array, inside: Array) -> Array:
    """Words × regions of log odds ratios, from words × cells of log-odds. `inside` is cells × regions."""
    if inside.shape[1] == 1:
        return np.zeros((len(scores), 1))
    after = prior * np.exp(scores.astype(float) - scores.max(axis=1, keepdims=True))

    def log_odds(mass: Array) -> Array:
        return np.log(mass @ inside + _LEAST) - np.log(mass @ (1 - inside) + _LEAST)

    return log_odds(after) - log_odds(prior)


def regions_with_data(atlas: AtlasModel) -> Array:
    """An atlas's maps say something of the other regions too, but only by extension."""
    if not atlas.area.has_map:
        return np.ones(len(atlas.area.regions), bool)
    has_sites = atlas.usage is not None and atlas.usage.counts.authors @ atlas.cells.membership > 0
    return np.asarray(atlas.has_posts | has_sites)
