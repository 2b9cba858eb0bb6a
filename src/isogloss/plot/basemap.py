"""The base map: projected land, towns, a title and a key, with room for whatever it shows."""

import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path as Outline
from matplotlib.patheffects import withStroke

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES
from isogloss.geo.meridian import polygons_of
from isogloss.plot.key import Key
from isogloss.plot.projection import Projection, rings_of
from isogloss.plot.style import BLACK, BLANK, GREY, Look, saved_figure, styled
from isogloss.plot.symbols import Symbols, round_number, spaced

_POINTS_PER_CM = 72 / 2.54
_WIDTH_CM, _PRINT_DPI = 16, 300
_MARGIN, _TITLE_SIZE = 6, 11  # in points, as all lengths on the page are
_TALLEST = 1.1  # of the width
_TOWN_ROOM = np.array([52, 22])
_TOWNS, _CANDIDATES = 14, 40
_EMOJI = "\U0001f000"


@contextmanager
def base_map(
    target: Axes | Figure | Path | None, area: Area, projection: Projection, look: Look, also_show: Any = None
) -> Iterator["BaseMap"]:
    """On the user's axes, on an empty figure, in a file, or on a new figure, which a notebook shows.

    The map is widened to hold the points in `also_show`.
    """
    with styled(), ExitStack() as saving:
        if target is None:
            from matplotlib import pyplot

            target = pyplot.figure(dpi=130)
        elif isinstance(target, Path):
            target = saving.enter_context(saved_figure(target, _PRINT_DPI))
        yield BaseMap(target, area, projection, look, also_show)


class BaseMap:
    """Z-orders: 1 for fills, 2 for the regions' borders, 3 for lines, 4 for symbols and 6 for names."""

    def __init__(self, target: Any, area: Area, projection: Projection, look: Look, also_show: Any) -> None:
        self._fills_figure = isinstance(target, Figure)
        if self._fills_figure:
            target.set_layout_engine("none")
        axes: Any = target.add_axes((0, 0, 1, 1)) if self._fills_figure else target
        self.axes, self.area, self.projection, self.look = axes, area, projection, look
        self.figure: Any = axes.figure
        self.blank = "white" if look.greyscale else BLANK  # the colour of land that shows nothing
        self._clip: Outline | None = None
        self._symbols: Symbols | None = None
        self._written: list[Array] = []

        shown = list(shapely.clip_by_rect(area.shapes, *projection.frame.bounds))
        shown += [] if also_show is None else [shapely.multipoints(also_show[:, ::-1])]
        self._corners = shapely.total_bounds(projection.shapes(shown)).reshape(2, 2)
        extent = 1.03 * (self._corners[1] - self._corners[0])
        if self._fills_figure:
            width = (look.sides_cm or (_WIDTH_CM,))[0] * _POINTS_PER_CM - 2 * _MARGIN
            tallest = 0.75 * look.sides_cm[1] * _POINTS_PER_CM if look.sides_cm[1:] else _TALLEST * width
        else:
            width, tallest = axes.get_window_extent().size * 72 / self.figure.dpi
        self.scale = float(min(width / extent[0], tallest / extent[1]))  # points to a metre
        self._size = np.array([width, self.scale * extent[1]])
        self._show(self._size / self.scale)
        axes.set_aspect("equal", anchor="C" if self._fills_figure else "N")
        axes.set_axis_off()
        self.key = Key(axes, width - 8)

        # Far land is cut away: on the other side of the Earth, the projection would tear it.
        around = projection.frame.buffer(np.sqrt(projection.frame.area), join_style="mitre").bounds
        self._regions = self.flat(shapely.clip_by_rect(area.shapes, *around))
        self._add_shapes(self._regions, facecolor=self.blank, lw=0, zorder=0)
        self._add_shapes(self._regions, facecolor="none", edgecolor="#808080", linewidth=0.3, zorder=2)

    def _show(self, extent: Array) -> None:
        low, high = self._corners.mean(axis=0) + np.outer([-0.5, 0.5], extent)
        self.axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))

    def flat(self, shapes: Any) -> Array:
        """Projected, without detail too fine to print."""
        return np.asarray(shapely.simplify(self.projection.shapes(shapes), 0.1 / self.scale))

    def shows(self, points: Array) -> Array:
        low, high = np.transpose([self.axes.get_xlim(), self.axes.get_ylim()])
        places = self.projection.points(points)
        return np.asarray(((places >= low) & (places <= high)).all(axis=1))

    def keep_to(self, land: Any = None) -> None:
        """Clip what is drawn from now on to these shapes, or to the area."""
        self._clip = _outline(shapely.geometrycollections(self._regions if land is None else self.flat(land)))

    def fill(self, shapes: Any, colours: Any, **look: Any) -> None:
        # An edge of the same colour hides the hairline between neighbours.
        look = {"edgecolor": colours, "linewidth": 0.2, "zorder": 1} | look
        self._clipped(self._add_shapes(self.flat(shapes), facecolor=colours, **look))

    def stroke(self, lines: Any, *, clipped: bool = True, **look: Any) -> None:
        paths = [shapely.get_coordinates(part) for part in shapely.get_parts(self.flat(lines))]
        drawn = LineCollection(paths, zorder=3, capstyle="round", joinstyle="round", **look)
        self.axes.add_collection(drawn, autolim=False)
        if clipped:
            self._clipped(drawn)

    def _add_shapes(self, shapes: Array, **look: Any) -> Any:
        return self.axes.add_collection(PathCollection([*map(_outline, shapes)], **look), autolim=False)

    def _clipped(self, artist: Any) -> None:
        if self._clip is not None:
            artist.set_clip_path(self._clip, self.axes.transData)

    def show_counts(self, points: Array, counts: Array, counted: str, colours: Sequence[Any] = ()) -> None:
        """`counts` is slices × points. With a colour for each slice they are pies, and else circles."""
        self._symbols = Symbols(self.axes, self.scale, self.projection.points(points), counts)
        self._symbols.draw(self.key, counted, colours)

    def write(self, words: str, place: Array, lift: float = 0, **look: Any) -> None:
        """Text with a halo. The halo is a copy, since text with an outline is saved as curves."""
        left, right = (np.array(self.axes.get_xlim()) - place[0]) * self.scale
        half = 0.3 * look["size"] * len(words)
        inwards = max(left + half, 0) + min(right - half, 0)
        where: dict[str, Any] = {"xytext": (inwards, lift), "textcoords": "offset points", "ha": "center"}
        where |= {"va": "center", "color": BLACK, "in_layout": False}
        look = where | look
        self._written += [place + np.array([side * len(words), lift]) / self.scale for side in (-1.5, 0, 1.5)]
        halo = [withStroke(linewidth=2, foreground="white", alpha=0.85)]
        self.axes.annotate(words, tuple(place), zorder=6, path_effects=halo, **look).set_color("white")
        self.axes.annotate(words, tuple(place), zorder=7, **look)

    def write_inside(self, words: str, land: Any, **look: Any) -> None:
        """Where the land has most room, clear of the names that are already written."""
        names = shapely.buffer(shapely.multipoints(np.reshape(self._written, (-1, 2))), 16 / self.scale)
        [flat] = shapely.make_valid(self.flat([shapely.MultiPolygon(list(polygons_of(land)))]))
        if len(room := polygons_of(flat - names)) or len(room := polygons_of(flat)):
            circle = shapely.maximum_inscribed_circle(shapely.multipolygons(room), 1 / self.scale)
            self.write(words, shapely.get_coordinates(circle)[0], **look)

    def name_towns(self, within: Any = None) -> None:
        """The largest that there is room for. Their names rise to clear the symbols."""
        towns = self.area.towns
        if within is not None:
            towns = towns[shapely.intersects_xy(within, towns["longitude"], towns["latitude"])]
        towns = towns[self.shows(towns[COORDINATES].to_numpy())].head(_CANDIDATES)
        places = self.projection.points(towns[COORDINATES].to_numpy())
        chosen = spaced(places * self.scale, _TOWN_ROOM)[:_TOWNS]
        self.axes.plot(*places[chosen].T, "s", ms=2.4, mfc=BLACK, mec="white", mew=0.4, zorder=5)
        lifts = self._symbols.clearance(places[chosen]) if self._symbols else np.zeros(len(chosen))
        for name, place, rise in zip(towns["name"].iloc[chosen], places[chosen], lifts, strict=True):
            self.write(name, place, max(rise, 2.5), size=7, va="bottom")

    def finish(self, title: str, note: str = "") -> None:
        if self.look.scale_bar:
            km = round_number(min(self._size[0] / 6, 70) / self.scale / 1000)
            self.key.scale_bar(km, 1000 * km * self.scale)
        if note:
            self.key.text(printable(note), GREY)
        self.key.draw()
        title = printable(title if self.look.title is None else self.look.title)
        lines = textwrap.wrap(
            title, int(self._size[0] / 0.6 / _TITLE_SIZE) + 1, max_lines=3, placeholder=" …"
        )
        self.axes.set_title("\n".join(lines), loc="left", size=_TITLE_SIZE, color=BLACK, pad=4, x=0.008, y=1)
        if self._fills_figure:
            self._lay_out(1.25 * _TITLE_SIZE * len(lines) + 4)

    def _lay_out(self, above: float) -> None:
        """By hand: matplotlib's layout would draw everything twice."""
        around = np.array([2 * _MARGIN, 2 * _MARGIN + above + self.key.height])
        page = self._size + around
        if self.look.sides_cm[1:]:
            page[1] = self.look.sides_cm[1] * _POINTS_PER_CM
        room = np.maximum(page - around, page / 4)
        self._show(room / min(room * self.scale / self._size))
        self.figure.set_size_inches(page / 72)
        self.axes.set_position((_MARGIN / page[0], 1 - (_MARGIN + above + room[1]) / page[1], *(room / page)))


def _outline(shape: Any) -> Outline:
    rings = (Outline(shapely.get_coordinates(ring), closed=True) for ring in rings_of(shape))
    return Outline.make_compound_path(*rings)


def printable(text: str) -> str:
    """Without emoji and control characters, which the font would draw as boxes."""
    signs = (" " if unicodedata.category(sign)[0] == "C" or sign >= _EMOJI else sign for sign in text[:600])
    return " ".join("".join(signs).split())
