"""The colours and the look that all figures and pages share, and what a user may choose about a map's."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from isogloss.errors import InputError
from isogloss.files import atomic

INK, MUTED, FAINT, BORDER = "#1f2430", "#5d6470", "#d9d6ce", "#a9a59a"
BLUE = "#17527d"
HEAT = ["#fdf0cf", "#fbd893", "#f8b465", "#f08a4b", "#df5f41", "#bf3b42", "#922245", "#5f1540"]
LINES = [
    *["#b8372b", BLUE, "#e09f1f", "#2a9078", "#8a5aa8", "#56aee0"],
    *["#7a5230", "#d877a8", "#7d9a2d", INK, "#8d939c", "#f07f3c"],
]

BLACK, GREY = "#1f1f1f", "#606060"  # for print, where a tinted ink would need colour
BLANK, SURVEYED = "#f6f6f6", "#ece6d3"  # land with no posts near, and land with some
# Readers with any common colour blindness can tell these apart: Okabe and Ito's, and Paul Tol's light scheme.
DISTINCT = ["#d55e00", "#0072b2", "#f0e442", "#009e73", "#cc79a7", "#56b4e9", "#e69f00", "#333333"]
PALE = ["#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#aaaa00", "#bbbbbb"]
DIVERGING = [
    *["#6f9fc8", "#93bad9", "#b5d2e6", "#d6e5ee"],
    *["#f3edd3", "#fbd9a5", "#f6b06d", "#e57f42", "#b94c27"],
]
# For a dark page, where more is brighter.
DARK_HEAT = ["#3f2f42", "#5e2f4c", "#87344e", "#b2434a", "#d86045", "#f08a4b", "#f8b465", "#fde3a7"]
DARK_DIVERGING = [
    *["#356491", "#335a80", "#33506d", "#374758"],
    *["#47463f", "#6f5238", "#9a6233", "#c97535", "#f59a4e"],
]

WIDTH = 5.2  # inches: legible on a phone, and in a column of a paper
_SIDES_CM = 6, 60
_SETTINGS: dict[Any, Any] = {
    "font.size": 10,
    "text.parse_math": False,  # a dollar sign in a post or a name is only that
    **dict.fromkeys(["text.color", "axes.labelcolor"], INK),
    **dict.fromkeys(["xtick.labelcolor", "ytick.labelcolor", "axes.titlecolor"], MUTED),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color", "grid.color"], FAINT),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
    "axes.titlelocation": "left",
    "axes.titlesize": 9.5,
    "legend.fontsize": 9,
    "grid.linewidth": 0.5,
    "svg.fonttype": "none",  # text stays text, which an editor can change
    "svg.hashsalt": "isogloss",
    "pdf.fonttype": 42,  # TrueType, which publishers ask for
}
# For the scripts that matplotlib's own font lacks, where the machine has them.
_FALLBACK_FONTS = [
    *["Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Tamil", "Noto Sans Thai"],
    *["Arial Unicode MS", "Microsoft YaHei", "Nirmala UI"],
]
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class Look:
    size: float | tuple[float, ...] | None = None  # in centimetres: the width, or the width and the height
    greyscale: bool = False
    scale_bar: bool = True
    title: str | None = None  # in place of the map's own

    def __post_init__(self) -> None:
        least, most = _SIDES_CM
        sides = self.sides_cm
        if len(sides) > 2 or not all(isinstance(side, Real) and least <= side <= most for side in sides):
            raise InputError(f"A size is a width, or a width and a height, each from {least} to {most} cm.")

    @property
    def sides_cm(self) -> tuple[float, ...]:
        if self.size is None:
            return ()
        return tuple(self.size) if isinstance(self.size, tuple | list) else (self.size,)


def greys(count: int, first: float, last: float) -> list[str]:
    """Even steps between two tones, where 0 is black and 1 is white."""
    return [f"{first + (last - first) * step / max(count - 1, 1):.3f}" for step in range(count)]


@contextmanager
def styled() -> Iterator[None]:
    import matplotlib  # slow to import, and the page and the tables need only the colours
    from matplotlib.font_manager import fontManager
    from matplotlib.rcsetup import cycler

    installed = {font.name for font in fontManager.ttflist}
    fonts = ["sans-serif", *(name for name in _FALLBACK_FONTS if name in installed)]
    settings: Any = _SETTINGS | {"font.family": fonts, "axes.prop_cycle": cycler(color=LINES)}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


@contextmanager
def saved_figure(path: Path, dpi: int) -> Iterator[Any]:
    """Yield an empty figure, then save it in the format that `path` ends in."""
    from matplotlib.figure import Figure

    with styled():
        figure = Figure(figsize=(WIDTH, 3.9), layout="constrained")
        yield figure
        with atomic(path) as draft:
            figure.savefig(draft, dpi=dpi, metadata=_UNDATED.get(draft.suffix.lower()))
