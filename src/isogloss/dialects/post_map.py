"""Where a post is from, as shapes that the page draws too, and as a picture."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from isogloss.dialects.explanation import NO_EVIDENCE, Answer, answers, percent
from isogloss.dialects.finding import PICTURES, Finding, atlas_of, check_has_map, checked_path, model_of
from isogloss.dialects.sites import JOINER
from isogloss.dialects.variants import variant_map
from isogloss.geo.distance import east_scale
from isogloss.models.atlas.model import MapModel
from isogloss.models.atlas.usage import counted_words
from isogloss.models.base import Model, checked_texts
from isogloss.plot.projection import Projection
from isogloss.plot.style import BLACK, BLUE, HEAT, Look, greys
from isogloss.plot.surface import Density

_MASSES = np.array([0.98, 0.95, 0.9, 0.8, 0.65, 0.5, 0.32, 0.15])  # held by each colour and those darker
_STEPS = np.arange(1, len(HEAT) + 1) / (len(HEAT) + 1)
_BRIDGED = 0.15  # of the 80% area's width, or of all cells' spread if less: gaps up to twice that are closed
_PADDED = 0.012  # of the spread: how far the line stands off the cells, so that a speck of a cell can be seen


def draw_map(model: Any, text: str, path: str | Path | None = None, *, ax: Any = None, **look: Any) -> Any:
    """Where a post is from, with any model; or with an atlas, where a single word is used.

    It returns the figure, and saves it if there is a `path`.
    """
    model, target = model_of(model), ax if path is None else checked_path(path, PICTURES)
    found = (
        variant_map(model, text.strip())
        if _is_word(model, *checked_texts([text]))
        else LocatedPost(model, text)
    )
    return found.draw(target, Look(**look))


def _is_word(model: Model, text: str) -> bool:
    atlas = atlas_of(model)
    if atlas is None or len(text.split()) != 1:
        return False
    return all(len(counted_words(spelling, atlas.reading)) == 1 for spelling in text.split(JOINER))


@dataclass(frozen=True)
class Heat:
    """The bands may reach past the coast: clip them to the land."""

    bands: list[Any]  # for each colour of `HEAT`, where the probability reaches it; none if there is no map
    line: Any = None  # the 80% area


class HeatMaps:
    """The finest map that a model gives: of places, of regions, or none."""

    def __init__(self, model: Model) -> None:
        self._model = model
        if isinstance(model, MapModel):
            self._density = Density(model.cells.points, model.area.shapes)
            self._outliner = _Outliner(model)

    def of_post(self, text: str, answer: Answer) -> Heat:
        if isinstance(self._model, MapModel):
            bands = self._density.holding(self._model.maps([text])[0][0], _MASSES)
            return Heat(bands, self._outliner.around(text) if answer.evidence else None)
        if answer.probabilities is None:
            return Heat([])
        shares, shapes = np.array(list(answer.probabilities.values())), self._model.area.shapes
        return Heat([shapely.geometrycollections(shapes[shares >= step * shares.max()]) for step in _STEPS])


class _Outliner:
    """Rounds the likeliest cells into one line. It holds them all, without the tangle of their edges."""

    def __init__(self, model: MapModel) -> None:
        self._model, points = model, model.cells.points
        self._squeeze = np.array([east_scale(points[:, 0].mean()), 1])
        cells = shapely.transform(model.cell_shapes, lambda xy: xy * self._squeeze)
        middles = points[:, ::-1] * self._squeeze
        spread = np.linalg.norm(middles - middles.mean(axis=0), axis=1).mean()
        self._spread = spread or np.sqrt(shapely.area(cells).sum())
        self._padding = _PADDED * self._spread
        self._padded = shapely.simplify(shapely.buffer(cells, self._padding, quad_segs=3), self._padding / 4)

    def around(self, text: str) -> Any:
        [[chosen]] = self._model.each_batch(self._model.decoder.likely_cells, [text])
        area = shapely.union_all(self._padded[chosen])
        reach = _BRIDGED * min(np.sqrt(area.area), self._spread)
        closed = area.buffer(reach, quad_segs=6).buffer(-reach, quad_segs=6).union(area)
        return shapely.transform(closed, lambda xy: xy / self._squeeze)


def projection_of(model: Model) -> Projection:
    """Of where the model's posts are."""
    if isinstance(model, MapModel):
        return Projection.around(model.area, model.cells.points, model.cells.prior)
    return Projection.whole(model.area)


class LocatedPost(Finding):
    """Any model's answer for a text."""

    def __init__(self, model: Model, text: str) -> None:
        self.model, self.text = model, text
        [self.answer] = answers(model, [text])

    @property
    def rows(self) -> pd.DataFrame:
        return pd.DataFrame([{"text": self.text, **asdict(self.answer)}]).drop(columns="probabilities")

    @property
    def layer(self) -> Any:
        """The point, and then the exact 80% area."""
        import geopandas

        check_has_map(self.model.area)
        shapes = {"best guess": shapely.Point(self.answer.longitude, self.answer.latitude)}
        if isinstance(self.model, MapModel):
            shapes["80% area"] = shapely.from_geojson(self.model.likely_areas([self.text])[0])
        rows = pd.concat([self.rows] * len(shapes), ignore_index=True).assign(shape=list(shapes))
        return geopandas.GeoDataFrame(rows, geometry=list(shapes.values()), crs=4326)

    def draw(self, target: Any, look: Look) -> Any:
        from isogloss.plot.basemap import base_map, printable

        area, answer = self.model.area, self.answer
        check_has_map(area)
        heat = HeatMaps(self.model).of_post(self.text, answer)
        point, projection = np.array([[answer.latitude, answer.longitude]]), projection_of(self.model)
        if not shapely.intersects_xy(projection.frame, *area.unwrap(point)[0, ::-1]):
            projection = Projection.whole(area)
        colours, ink = (greys(len(HEAT), 0.93, 0.3), BLACK) if look.greyscale else (HEAT, BLUE)
        with base_map(target, area, projection, look) as base:
            base.keep_to()
            if heat.bands:
                base.fill(heat.bands, colours)
                base.key.swatches(colours, "from less likely to more likely")
            if heat.line:
                base.stroke([heat.line.boundary], clipped=False, color="white", linewidth=2.1, alpha=0.75)
                base.stroke([heat.line.boundary], clipped=False, color=ink, linewidth=1.1)
                base.key.line("80% area", color=ink, linewidth=1.1)
            base.name_towns()
            if answer.evidence is not False:
                base.axes.plot(
                    *projection.points(point).T, "o", ms=8, mfc=ink, mec="white", mew=1.4, zorder=8
                )
                base.key.circle(3.3, "best guess", facecolor=ink)
            words = printable(self.text)
            base.finish(words and f"“{words}”", _summary(answer))
        return base.figure


def _summary(answer: Answer) -> str:
    if answer.evidence is False:
        return f"{NO_EVIDENCE} This is where posts usually are."
    confidence = "" if answer.confidence is None else f" ({percent(answer.confidence)})"
    return answer.region + confidence + (f", near {answer.town}" if answer.town else "")
