"""The key under a map. It is laid out in points, so it reads alike at any size."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnchoredOffsetbox, AuxTransformBox, DrawingArea, HPacker, TextArea, VPacker
from matplotlib.patches import Circle, Rectangle
from matplotlib.text import Text

from isogloss.plot.style import BLACK, GREY

_SIZE = 7.5
_LETTER = 0.56 * _SIZE  # the width of an average one
_SWATCH, _STEP, _HEIGHT, _GAP, _LEADING = 11, 24, 8, 12, 4


class Key:
    """Entries flow into rows."""

    def __init__(self, axes: Axes, width: float) -> None:
        self._axes, self._width = axes, width
        self._rows: list[list[Any]] = []
        self._room, self._heights = 0.0, [0.0]

    @property
    def height(self) -> float:
        return sum(self._heights) + _LEADING * len(self._heights)

    def new_row(self) -> None:
        self._room = 0

    def swatches(self, colours: Sequence[Any], label: str, dot: Any = None) -> None:
        """`dot` is the colour of a symbol that goes with them."""
        picture = DrawingArea(_SWATCH * (len(colours) + (dot is not None)), _HEIGHT)
        if dot is not None:
            middle = picture.width - _HEIGHT / 2, _HEIGHT / 2
            picture.add_artist(Circle(middle, _HEIGHT / 2, facecolor=dot, edgecolor=BLACK, linewidth=0.35))
        for number, colour in enumerate(colours):
            look: dict[str, Any] = {"facecolor": colour, "edgecolor": GREY, "linewidth": 0.3}
            picture.add_artist(Rectangle((_SWATCH * number, 0), _SWATCH, _HEIGHT, **look))
        self._labelled(picture, picture.width, label)

    def steps(self, colours: Sequence[Any], breaks: Sequence[str], label: str) -> None:
        """A bar of colours, with a number under each change of colour."""
        step = min(_STEP, self._width / len(colours))
        picture = DrawingArea(step * len(colours), 2 * _HEIGHT + 2)
        for number, colour in enumerate(colours):
            picture.add_artist(Rectangle((step * number, _HEIGHT + 2), step, _HEIGHT, facecolor=colour, lw=0))
        for number, name in enumerate(breaks, 1):
            picture.add_artist(
                Text(step * number, _HEIGHT, name, color=BLACK, size=_SIZE - 0.5, ha="center", va="top")
            )
        self.text(label, BLACK)
        self._add(picture, picture.width, picture.height)
        self.new_row()

    def line(self, label: str, **look: Any) -> None:
        picture = DrawingArea(18, _HEIGHT)
        picture.add_artist(Line2D([0, 18], [_HEIGHT / 2] * 2, **look))
        self._labelled(picture, picture.width, label)

    def circle(self, radius: float, label: str, **look: Any) -> None:
        picture = DrawingArea(2 * radius, 2 * radius)
        picture.add_artist(Circle((radius, radius), radius, **look))
        self._labelled(picture, picture.width, label, 2 * radius)

    def scale_bar(self, km: float, points: float) -> None:
        """It is drawn in the map's own units, and stays true if the figure is resized."""
        bar, metres = AuxTransformBox(self._axes.transData), 1000 * km
        tick = 3 * metres / points
        bar.add_artist(Line2D([0, 0, metres, metres], [tick, 0, 0, tick], color=BLACK, linewidth=0.7))
        self._labelled(bar, points, f"{km:,g} km")

    def text(self, words: str, colour: str = GREY) -> None:
        """A row of its own."""
        self.new_row()
        self._add(*self._wrapped(words, self._width, colour))
        self.new_row()

    def draw(self) -> None:
        rows: list[Any] = [HPacker(children=row, align="center", pad=0, sep=_GAP) for row in self._rows]
        key = AnchoredOffsetbox(
            "upper left",
            child=VPacker(children=rows, align="left", pad=0, sep=_LEADING),
            bbox_to_anchor=(0, 0),
            bbox_transform=self._axes.transAxes,
            frameon=False,
            pad=0,
            borderpad=0.4,
        )
        key.set_clip_on(False)
        self._axes.add_artist(key)

    def _wrapped(self, words: str, width: float, colour: str) -> tuple[Any, float, float]:
        lines = textwrap.wrap(words, max(int(width / _LETTER), 12)) or [""]
        area = TextArea("\n".join(lines), textprops={"size": _SIZE, "color": colour})
        return area, _LETTER * max(map(len, lines)), 1.2 * _SIZE * len(lines)

    def _labelled(self, picture: Any, width: float, label: str, height: float = _HEIGHT) -> None:
        words, words_width, words_height = self._wrapped(label, self._width - width - 4, BLACK)
        entry = HPacker(children=[picture, words], align="center", pad=0, sep=4)
        self._add(entry, width + 4 + words_width, max(height, words_height))

    def _add(self, entry: Any, width: float, height: float) -> None:
        if width > self._room or not self._rows:
            self._rows.append([])
            self._heights.append(0)
            self._room = self._width
        self._rows[-1].append(entry)
        self._room -= width + _GAP
        self._heights[-1] = max(self._heights[-1], height)
