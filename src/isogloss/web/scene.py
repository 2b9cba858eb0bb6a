"""What the page's map holds, in the coordinates of its SVG. `scripts/map.js` draws it."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import shapely

from isogloss.arrays import Array
from isogloss.dialects.post_map import projection_of
from isogloss.dialects.sites import Coverage, Sites
from isogloss.geo.distance import COORDINATES
from isogloss.models.atlas.model import MapModel
from isogloss.models.base import Model
from isogloss.plot.projection import rings_of

_LONG_SIDE = 10_000  # of the frame; whole numbers are then fine enough to zoom in on
_DETAIL = 1.5
_TOWNS = 400  # the page names those that it has room for


@dataclass
class Scene:
    """What one view puts on the map. Colours are CSS, so they follow the theme."""

    title: str
    subtitle: str = ""
    fills: list[tuple[str, str]] = field(default_factory=list)  # a path and its colour, the lowest first
    contours: str = ""  # isoglosses, cut to the land like the fills
    borders: list[tuple[str, str]] = field(default_factory=list)  # a path and its class, cut likewise
    within: str | None = None  # beyond this path, those three are left out
    outline: str = ""  # the 80% area
    point: list[float] | None = None
    focus: list[float] | None = None  # the box that "Zoom to the answer" shows
    symbols: list[tuple[list[float], list[float]]] = field(default_factory=list)  # a place and its counts
    slices: list[str] = field(default_factory=list)  # the counts' colours; with none, symbols are circles
    labels: list[tuple[str, list[float]]] = field(default_factory=list)
    label_style: Literal["word", "number"] = "number"
    key: list[dict[str, Any]] = field(default_factory=list)
    layer: Literal["regions", "cells", "sites"] = "regions"  # whose shapes answer to the pointer
    tips: list[list[str]] = field(default_factory=list)  # for each of them, the lines below its name
    bars: list[tuple[str, list[float], str]] = field(default_factory=list)  # with no map: name, shares, text


def ramp(name: str, steps: int) -> list[str]:
    return [f"var(--{name}-{step})" for step in range(steps)]


def tint(colour: str, strength: float | str) -> str:
    share = strength if isinstance(strength, str) else f"{strength:.0%}"
    return f"color-mix(in srgb, {colour} {share}, var(--land))"


def mark(style: str, text: str) -> dict[str, Any]:
    """A line of the key, whose sign is drawn by the style sheet."""
    return {"mark": style, "text": text}


def swatches(colours: list[str], text: str, before: str = "", ticks: Any = ()) -> dict[str, Any]:
    return {"colours": colours, "text": text, "before": before, "ticks": list(ticks)}


class Backdrop:
    """What stays from view to view: regions, towns, and the shapes that answer to the pointer.

    It has the pictures' projection. All of the area is drawn, and `home` is the box that the pictures show.
    """

    def __init__(self, model: Model, sites: Sites | None) -> None:
        self._model, self._area, self._sites = model, model.area, sites
        self._projection = sites.projection if sites else projection_of(model)
        self._framed = shapely.clip_by_rect(model.area.shapes, *self._projection.frame.bounds)
        west, south, east, north = shapely.total_bounds(self._projection.shapes(self._framed))
        self._corner = np.array([west, north])
        self._scale = np.array([1, -1]) * _LONG_SIDE / max(east - west, north - south)

    def described(self) -> dict[str, Any]:
        model, sites, area = self._model, self._sites, self._area
        layers = {"regions": list(zip(area.regions, map(self.path, area.shapes), strict=True))}
        if isinstance(model, MapModel):
            layers["cells"] = self._named(model.cell_shapes, model.cells.points, model.cells.regions)
        if sites:
            layers["sites"] = self._named(sites.shapes, sites.points, sites.regions)
        home, whole = self.box(self._framed), self.box(area.shapes)
        return {"home": home, "whole": whole, "layers": layers, "towns": self._towns()}

    def _named(self, shapes: Array, points: Array, regions: Array) -> list[tuple[str, str]]:
        towns, regions = self._area.nearest_towns(points), np.take(self._area.regions, regions)
        return [
            (f"Near {town}, {region}" if town else region, self.path(shape))
            for town, region, shape in zip(towns, regions, shapes, strict=True)
        ]

    def _towns(self) -> list[tuple[str, list[float]]]:
        towns = self._area.towns.head(_TOWNS)
        points = towns[COORDINATES].to_numpy()
        # A district goes by its city's name.
        own = np.flatnonzero(self._area.nearest_towns(points) == towns["name"].to_numpy())
        return list(zip(towns["name"].iloc[own], self.points(points[own]), strict=True))

    def keep_to(self, scene: Scene, coverage: Coverage) -> None:
        scene.within = self.path(coverage.reached)
        if not shapely.covers(coverage.reached, self._area.shapes).all():
            scene.key.append(swatches(["var(--blank)"], coverage.blank_label))

    def add_counts(self, scene: Scene, sites: Sites, counts: Array) -> None:
        """Symbols of slices × sites."""
        scene.layer = "sites"
        scene.symbols = list(zip(self.points(sites.points), counts.T.tolist(), strict=True))

    def add_fills(self, scene: Scene, shapes: Any, colours: list[str]) -> None:
        scene.fills += zip(map(self.path, shapes), colours, strict=True)

    def box(self, shapes: Any) -> list[float]:
        """Left, top, right and bottom."""
        return list(shapely.total_bounds(self._flat(shapes)).tolist())

    def points(self, points: Array) -> list[list[float]]:
        return list(self._placed(self._projection.points(points)).tolist())

    def path(self, shape: Any) -> str:
        return self._joined(rings_of(shape), "Z")

    def lines(self, shape: Any) -> str:
        return self._joined(shapely.get_parts(shape), "")

    def _joined(self, lines: Array, end: str) -> str:
        simpler = shapely.simplify(self._flat(lines), _DETAIL, preserve_topology=False)
        numbers = (shapely.get_coordinates(line).astype(int).ravel().tolist() for line in simpler)
        return "".join(f"M{' '.join(map(str, line))}{end}" for line in numbers if line)

    def _flat(self, shapes: Any) -> Array:
        return np.asarray(shapely.transform(self._projection.shapes(shapes), self._placed))

    def _placed(self, metres: Array) -> Array:
        return np.asarray(((metres - self._corner) * self._scale).round())
