"""All that turns a map into an answer: a region, a point, a radius and a likely area."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args

import numpy as np

from isogloss.arrays import Array
from isogloss.compiling import compiled
from isogloss.config import Metric
from isogloss.geo.area import Area
from isogloss.geo.cells import Cells
from isogloss.geo.coverage import at_lengths, conformal_bounds
from isogloss.geo.decoding import PointDecoder, fit_point_decoders
from isogloss.models.maps.trials import Form, Trials
from isogloss.models.metrics import macro_f1
from isogloss.products import product

_BOOSTS = (0, 0.25, 0.5, 0.75, 1)
_RAREST = 0.01  # a rarer region is boosted no more than one with this share of posts
_ENOUGH_POINTS = 50


class Maps(NamedTuple):
    probabilities: Array  # texts × cells. A text with no evidence has the prior
    evidence: Array
    dialect_scores: Array
    lengths: Array

    def rows(self, chosen: Array) -> "Maps":
        return Maps(*(part[chosen] for part in self))


@dataclass(frozen=True)
class Decoder:
    cells: Cells
    points: dict[Metric, PointDecoder]  # none in an area with no map
    metric: Metric  # what points aim at, unless the caller says otherwise
    boosts: Array  # each region's factor for a balanced choice: macro F1 rewards finding the rare ones
    area_mass: Array  # how much of a map's probability its likely area holds, by the text's length
    balanced: bool = False  # unless the caller says otherwise

    @classmethod
    def fit(
        cls, area: Area, cells: Cells, maps: Maps, trials: Trials, metric: Metric, balanced: bool
    ) -> Self:
        """From the maps of the trials' texts."""
        maps, trials = maps.rows(trials.weights > 0), trials[trials.weights > 0]
        is_post = trials.forms == Form.POST
        by_region = maps.probabilities[is_post] @ cells.membership
        shares = np.maximum(cells.prior @ cells.membership, _RAREST)
        boosts = max(
            (shares**-power for power in _BOOSTS),
            key=lambda boosts: macro_f1(trials.regions[is_post], (by_region * boosts).argmax(axis=1)),
        )
        if not area.has_map:
            return cls(cells, {}, metric, boosts, np.ones(1), balanced)

        # A post with only a region stands at a spot drawn from that region's part of its map.
        random, allowed = np.random.default_rng(0), cells.allowed(trials.points, trials.regions)
        true_cells = (maps.probabilities * allowed / random.exponential(size=allowed.shape)).argmax(axis=1)
        drawn = cells.spots[true_cells, random.integers(cells.spots.shape[1], size=len(trials))]
        located = ~np.isnan(trials.points[:, 0])
        truth = np.where(located[:, None], trials.points, drawn)
        weights = trials.weights * (located if located.sum() >= min(_ENOUGH_POINTS, len(located)) else 1)

        decoders = fit_point_decoders(cells, area.mask, maps.probabilities, truth, maps.lengths, weights)
        of_truth = maps.probabilities[np.arange(len(trials)), true_cells, None]
        likelier = (maps.probabilities * (maps.probabilities > of_truth)).sum(axis=1)
        return cls(
            cells, decoders, metric, boosts, conformal_bounds(likelier, maps.lengths, weights), balanced
        )

    def locate(self, maps: Maps, metric: Metric | None) -> tuple[Array, Array]:
        """Each text's point and radius, which are NaN in an area with no map."""
        if not self.points:
            return np.full((len(maps.lengths), 2), np.nan), np.full(len(maps.lengths), np.nan)
        return self.points[metric or self.metric](maps.probabilities, maps.lengths)

    def by_region(self, probabilities: Array) -> Array:
        if self.cells.shares.size:
            return product(probabilities, self.cells.shares)
        return _sums_by_region(probabilities, self._edges)

    @cached_property
    def _edges(self) -> Array:
        """Where each region's cells start, and the last one's end.

        Cells are in the order of their regions.
        """
        return np.flatnonzero(np.diff(self.cells.regions, prepend=-1, append=-1))

    def merits(self, by_region: Array, evidence: Array) -> Array:
        """Posts × regions, of which the greatest is the balanced answer.

        With no evidence, it is the likeliest.
        """
        return np.where(evidence[:, None], by_region * self.boosts, by_region)

    def likely_cells(self, maps: Maps) -> Array:
        """Posts × cells: the likeliest cells, as many as hold the true one 80% of the time."""
        ranked = np.sort(maps.probabilities, axis=1)[:, ::-1]
        short = ranked.cumsum(axis=1)[:, :-1] <= at_lengths(self.area_mass, maps.lengths)[:, None]
        least = ranked[np.arange(len(ranked)), short.sum(axis=1)]
        return np.asarray(maps.probabilities >= least[:, None])

    def write(self, folder: Path) -> None:
        parts: list[tuple[str, Any]] = [("cells", self.cells), *self.points.items()]
        arrays: dict[str, Any] = {
            f"{name}.{field.name}": getattr(part, field.name)
            for name, part in parts
            for field in fields(part)
        }
        settings: dict[str, Any] = {"metric": self.metric, "balanced": self.balanced}
        np.savez(folder / "decoder.npz", boosts=self.boosts, area_mass=self.area_mass, **settings, **arrays)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """A field that the file lacks, as in format 1, keeps its default."""
        parts: dict[str, dict[str, Any]] = {}
        with np.load(folder / "decoder.npz") as arrays:
            for key, array in arrays.items():
                part, _, name = key.rpartition(".")
                parts.setdefault(part, {})[name] = array.item() if key in ("metric", "balanced") else array
        points = {metric: PointDecoder(**parts[metric]) for metric in get_args(Metric) if metric in parts}
        return cls(Cells(**parts["cells"]), points, **parts[""])


@compiled
def _sums_by_region(probabilities: Array, edges: Array) -> Array:
    sums = np.empty((len(probabilities), len(edges) - 1), np.float32)
    for post in range(len(sums)):
        for region in range(len(edges) - 1):
            total = 0.0
            for share in probabilities[post, edges[region] : edges[region + 1]]:
                total += share
            sums[post, region] = total
    return sums
