"""Any methods' outputs as scores over one set of cells, mixed and then decoded once."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.config import Metric
from isogloss.geo.area import Area
from isogloss.geo.cells import Cells, build_cells
from isogloss.geo.distance import pairwise_km
from isogloss.models.atlas.decoder import Decoder, Maps
from isogloss.models.atlas.mixing import fit_weights, softmax
from isogloss.models.atlas.model import MapModel
from isogloss.models.atlas.table import length_of
from isogloss.models.base import Guess, Model
from isogloss.models.declaration import Growth, Kind, Needs, Output, TrainingInputs
from isogloss.models.folder import load, save
from isogloss.models.targets import labelled, labels_of
from isogloss.posts.groups import Groups
from isogloss.text.reader import Reader, Reading
from isogloss.text.tokens import CUT

_WIDTHS = (0.15, 0.6)  # in units of the posts' spread
_MOST_POSTS = 6000
_TINY = 1e-9


class Stack(MapModel):
    kind = "stack"

    def __init__(self, area: Area, decoder: Decoder, members: list[Model], weights: Array) -> None:
        super().__init__(area, decoder)
        self.members, self.weights, self.reader = members, weights, members[0].reader
        held = (member if member.kind == "atlas" else getattr(member, "atlas", None) for member in members)
        self.atlas = next(filter(None, held), None)

    @property
    def reading(self) -> Reading:
        return self.reader.reading

    @classmethod
    def fit(
        cls,
        members: list[Model],
        train: pd.DataFrame,
        dev: pd.DataFrame,
        metric: Metric,
        seed: int,
        balanced: bool = False,
    ) -> Self:
        from isogloss.models.atlas.validation import held_out_texts  # loading a model does without it

        area, reader, train, dev = members[0].area, members[0].reader, labelled(train), labelled(dev, "dev")
        groups, dev_groups = Groups.of_parts(train, dev)
        is_new = dev_groups.is_new_to(groups)  # the others would reward remembering
        rows = np.flatnonzero(is_new | ~is_new.any())
        held_out = held_out_texts(
            dev.iloc[rows], dev_groups[rows], area, reader.reading, _MOST_POSTS, 1, seed
        )
        cells = next((member.cells for member in members if isinstance(member, MapModel)), None)
        cells = cells or build_cells(area, *labels_of(train, area), weights=groups.weights)

        said = _ask(members, cells, reader, held_out.texts.tolist())
        posts = held_out.is_post
        allowed = cells.allowed(held_out.points[posts], held_out.regions[posts])
        weights = fit_weights(said.scores[:, posts], cells.log_prior, allowed, said.first_map)
        decoder = Decoder.fit(area, cells, said.mixed(cells, weights), held_out, metric, balanced)
        return cls(area, decoder, members, weights)

    def read_maps(self, texts: Sequence[str]) -> Maps:
        return _ask(self.members, self.cells, self.reader, list(texts)).mixed(self.cells, self.weights)

    def write(self, folder: Path) -> None:
        self.decoder.write(folder)
        np.save(folder / "weights.npy", self.weights)
        for number, member in enumerate(self.members):
            save(member, folder / "members" / f"{number:03d}")

    @classmethod
    def read(cls, folder: Path, area: Area) -> Self:
        members = [load(path) for path in sorted((folder / "members").glob("[0-9]*"))]
        return cls(area, Decoder.read(folder), members, np.load(folder / "weights.npy"))


class _Said(NamedTuple):
    """What the members say of some texts."""

    scores: Array  # scores × texts × cells
    first_map: Array  # the weights that trust only the first member with a map
    evidence: Array
    dialect_scores: Array
    lengths: Array

    def mixed(self, cells: Cells, weights: Array) -> Maps:
        logits = (weights[:, None, None] * self.scores).sum(axis=0) * self.evidence[:, None] + cells.log_prior
        return Maps(softmax(logits), self.evidence, self.dialect_scores * self.evidence, self.lengths)


def _ask(members: list[Model], cells: Cells, reader: Reader, texts: list[str]) -> _Said:
    scores, first_map = [np.broadcast_to(cells.log_prior, (len(texts), len(cells)))], [0.0]
    tokens = reader.language_reading.tokens(texts, CUT)
    evidence, dialect_scores = reader.judge_tokens(tokens)
    for member in members:
        if isinstance(member, MapModel) and np.array_equal(member.cells.points, cells.points, equal_nan=True):
            probabilities, has_evidence = member.maps(texts)
            evidence &= has_evidence
            scores.append(np.log(probabilities / cells.prior + _TINY))
            first_map.append(float(not any(first_map)))
        else:
            scores += _guess_scores(member.guess(texts), member.places, cells)
            first_map += [0.0] * (len(scores) - len(first_map))
    lengths = length_of(tokens.distinct_counts)
    return _Said(np.array(scores, np.float32), np.array(first_map), evidence, dialect_scores, lengths)


def _guess_scores(guess: Guess, places: Array | None, cells: Cells) -> Iterator[Array]:
    if guess.region_probabilities is not None:
        yield np.log(guess.region_probabilities[:, cells.regions] + 1e-3)
    if not cells.have_places:
        return
    if places is not None and guess.place_probabilities is not None:
        spreads = pairwise_km(places, cells.points) / cells.spread_km
        for width in _WIDTHS:
            kernel = np.exp(-spreads / width) + _TINY
            yield np.log(guess.place_probabilities @ (kernel / (kernel @ cells.prior)[:, None]) + 1e-2)
    elif guess.points is not None:
        spreads = pairwise_km(guess.points, cells.points) / cells.spread_km
        yield -spreads
        yield from (np.exp(-spreads / width) for width in _WIDTHS)


class StackKind(Kind):
    name = "stack"
    gives_away = "Some posts' coordinates, rounded to about a kilometre."
    memory_mb = Growth(4000, 20, 3)
    minutes = Growth(30, 10, 0.1)

    def recipe_class(self) -> Any:
        from pydantic import Field

        from isogloss.config.strict import Strict

        class StackRecipe(Strict):
            kind: Literal["stack"] = "stack"
            members: list[str] = Field(min_length=1)

        return StackRecipe

    def needs(self, recipe: Any) -> Needs:
        return Needs(dev=True, members=recipe.members, metric=True, seed=True)

    def gives(self, recipe: Any, members: list[set[Output]]) -> set[Output]:
        explained = {Output.EXPLANATIONS}.intersection(set().union(*members))
        return {Output.REGIONS, Output.POINTS, Output.MAPS} | explained

    def fit(self, inputs: TrainingInputs) -> Model:
        return Stack.fit(
            [*inputs.members], inputs.posts, inputs.dev, inputs.metric, inputs.seed, inputs.balanced
        )

    def model_class(self) -> type[Model]:
        return Stack


KIND = StackKind()
