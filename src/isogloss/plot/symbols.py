"""The data behind a map, as circles or pies whose areas are counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

from isogloss.arrays import Array
from isogloss.plot.key import Key
from isogloss.plot.style import BLACK

_APART, _LARGEST, _SMALLEST = 15, 9.5, 1.1  # in points
_FULL_WIDTH = 440  # on a narrower map, symbols shrink


class Symbols:
    """Places whose symbols would overlap share one."""

    def __init__(self, axes: Axes, scale: float, places: Array, counts: Array) -> None:
        """`places` are in metres, of which each is `scale` points. `counts` is slices × places."""
        self._axes, self._scale, totals = axes, scale, counts.sum(axis=0)
        order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        places = places[order] * scale
        shrink = min(np.ptp(axes.get_xlim()) * scale / _FULL_WIDTH, 1.5) ** 0.5
        self._places = places[spaced(places, np.full(2, 0.9 * _APART * shrink))]
        owners = np.linalg.norm(places[:, None] - self._places, axis=2).argmin(axis=1)
        self._counts = np.array([np.bincount(owners, row[order]) for row in counts]).T
        self._totals = self._counts.sum(axis=1)
        # One great city may outgrow the rest, which would else all be dots.
        typical = max(np.quantile(self._totals, 0.9) * 3.5, self._totals.max() / 2.5, 12)
        self._unit = _LARGEST * shrink / np.sqrt(min(typical, max(1.6 * self._totals.max(), 12)))
        self._radii = np.maximum(self._unit * np.sqrt(self._totals), _SMALLEST)

    def draw(self, key: Key, counted: str, colours: Sequence[Any] = ()) -> None:
        """Pies with a colour for each slice, or else circles."""
        look: dict[str, Any] = {"facecolor": "none", "edgecolor": (0.1, 0.1, 0.1, 0.5), "linewidth": 0.45}
        if colours:
            self._draw_slices(colours)
            look |= {"edgecolor": BLACK, "linewidth": 0.35}
        self._add([Path.unit_circle()], np.arange(len(self._totals)), **look)
        count = round_number(max((6.5 / self._unit) ** 2, 2))
        key.circle(self._unit * np.sqrt(count), f"{count:,.0f} {counted}", **look)

    def _draw_slices(self, colours: Sequence[Any]) -> None:
        ends = 90 - 360 * np.cumsum(np.pad(self._counts, ((0, 0), (1, 0))), axis=1) / self._totals[:, None]
        pies, slices = np.nonzero(self._counts)
        paths = [
            Path.unit_circle()
            if self._counts[pie, part] == self._totals[pie]
            else Path.wedge(ends[pie, part + 1], ends[pie, part])
            for pie, part in zip(pies, slices, strict=True)
        ]
        self._add(paths, pies, facecolor=[colours[part] for part in slices.tolist()], linewidth=0)

    def clearance(self, places: Array) -> Array:
        """How far above each place the symbols on it end."""
        offsets = self._places - places[:, None] * self._scale
        covering = np.linalg.norm(offsets, axis=2) < self._radii + 1
        return np.asarray(np.where(covering, offsets[..., 1] + self._radii, 0).max(axis=1, initial=0))

    def _add(self, paths: list[Path], symbols: Array, **look: Any) -> None:
        axes = self._axes
        offsets, sizes = self._places[symbols] / self._scale, self._radii[symbols] ** 2
        drawn = PathCollection(
            paths, sizes, offsets=offsets, offset_transform=axes.transData, zorder=4, **look
        )
        drawn.set_transform(IdentityTransform())
        axes.add_collection(drawn, autolim=False)


def spaced(places: Array, room: Array) -> list[int]:
    """The places that keep clear, along one axis or the other, of all that were chosen before them."""
    chosen: list[int] = []
    for number, place in enumerate(places):
        if (np.abs(places[chosen] - place) > room).any(axis=1).all():
            chosen.append(number)
    return chosen


def round_number(most: float) -> float:
    """The largest of 1, 2, 5, 10, 20 and so on that is no larger."""
    power = 10.0 ** np.floor(np.log10(most))
    return float(power * max(step for step in (1, 2, 5) if step == 1 or step * power <= most))
