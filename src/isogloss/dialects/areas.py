"""Dialect areas: sites' distances, Ward's clustering, its bootstrap (Nerbonne et al. 2008), and MDS."""

from collections import Counter
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import squareform

from isogloss.arrays import Array
from isogloss.dialects.finding import PICTURES, checked_path
from isogloss.dialects.sites import SiteFinding, Sites, merged
from isogloss.dialects.words import is_place_name, over_use, tellingness
from isogloss.errors import InputError
from isogloss.geo.area import containing
from isogloss.geo.distance import COORDINATES
from isogloss.plot.style import BLACK, PALE, Look, greys

MOST_AREAS = 30
_WORDS = 1000
_POOLED_USES, _POOLED_AUTHORS = 1500, 20  # a site with fewer of either borrows from its neighbours
_MOST_POOLED = 0.03  # of all the data, so that a small corpus is not blurred into one
_RESAMPLES = 100
_CHOICES = range(2, 9)
_STABLE = 0.75  # Hennig's (2007) bound for a valid cluster
_TELLING_WORDS = 10
_TELLING_Z = 3
_TOUCH_DEGREES = 2e-3

# The pictures.
BORDER_CLASSES = {"border in 90% of resamples": 0.9, "in 60%": 0.6, "in fewer": 0}
_BORDER_LINES: list[dict[str, Any]] = [
    {"linewidth": 1.8},
    {"linewidth": 0.8},
    {"linewidth": 0.8, "linestyle": (0, (0.5, 2.5))},
]
_KEY_WORDS = 5
_NAMED_IN_KEY = 12  # with more areas, the key has no room for their words
_GREYS = [greys(5, 0.92, 0.5)[step] for step in (0, 4, 2, 1, 3)]  # those that differ most are used first
# The axes as changes of red, green and blue. The two strongest are those that the colour-blind see too.
_OPPONENTS = np.array([[0.3, 0.09, -0.33], [0.2, 0.2, 0.2], [0.17, -0.11, 0.06]])


def dialect_areas(model: Any, k: int | None = None, *, seed: int = 0) -> "DialectAreas":
    """Cluster the model's places into `k` areas, or into as many as are stable."""
    return DialectAreas(Sites.of(model), k, seed)


class DialectAreas(SiteFinding):
    """With no `k`, as many areas as all stay stable under the bootstrap, from 2 to 8."""

    def __init__(self, sites: Sites, k: int | None = None, seed: int = 0) -> None:
        most = min(len(sites), MOST_AREAS)
        if len(sites) < 2:
            raise InputError("All of this model's authors are in one cell, so it has no dialect areas.")
        if k is not None and not (isinstance(k, Integral) and 2 <= k <= most):
            raise InputError(f"k is the number of areas: with this model, from 2 to {most}.")
        self.sites, self._is_place = sites, is_place_name(sites)
        self._profiles = _profiles(sites, np.flatnonzero(~self._is_place)[:_WORDS])
        self._distances = _hellinger(self._profiles)
        words = self._profiles.shape[1]
        draws = np.random.default_rng(seed).integers(words, size=(_RESAMPLES, words))
        self._tree = _tree(self._distances)
        self._resampled = [_tree(_hellinger(self._profiles[:, drawn])) for drawn in draws]
        labels = _cut(self._tree, k or self._stable_count(max(len(sites) // 2, 2)))
        if labels.max() == 0:
            raise InputError("This model's places all use their words alike, so it has no dialect areas.")
        largest_first = np.argsort(-np.bincount(labels, sites.authors), kind="stable")
        self.labels = np.argsort(largest_first)[labels]  # of each site, from 0
        self.k = int(self.labels.max()) + 1
        self._others = np.array([_cut(tree, self.k) for tree in self._resampled])

    def _stable_count(self, most: int) -> int:
        """`most` is well below the number of sites, since an area of one site is always stable."""
        weakest = {
            k: _recovery(_cut(self._tree, k), np.array([_cut(tree, k) for tree in self._resampled])).min()
            for k in _CHOICES
            if k <= most
        }
        return max(
            (k for k in weakest if weakest[k] >= _STABLE), default=max(weakest, key=weakest.__getitem__)
        )

    @cached_property
    def axes(self) -> Array:
        """Sites × 3, by classical multidimensional scaling: the strongest axis first."""
        centred = self._profiles - self._profiles.mean(axis=0)
        sizes, directions = np.linalg.eigh((centred @ centred.T).astype(float))
        axes = (directions * np.sqrt(np.maximum(sizes, 0)))[:, :-4:-1]
        axes = np.pad(axes, ((0, 0), (0, 3 - axes.shape[1])))
        return np.asarray(axes * np.where(self.sites.authors @ axes < 0, -1, 1))

    @cached_property
    def distances(self) -> pd.DataFrame:
        """Hellinger distances between the sites, from 0 to 1. Rows and columns are named by their cells."""
        cells = pd.Index(self.sites.cells, name="cell")
        return pd.DataFrame(self._distances.round(5), cells, cells.rename(None))

    @cached_property
    def shapes(self) -> Array:
        """Each area's land. Together they cover the model's area."""
        return merged(self.sites.shapes, self.labels)

    @cached_property
    def names(self) -> list[str]:
        """Each area's largest town near any post, or else its main region."""
        area, towns = self.sites.area, self.sites.area.towns
        near = shapely.intersects_xy(self.coverage.reached, towns["longitude"], towns["latitude"])
        owners = np.where(near, containing(self.shapes, towns[COORDINATES].to_numpy()), -1)
        names = []
        for label in range(self.k):
            own, authors = towns["name"][owners == label], self.sites.authors * (self.labels == label)
            names.append(
                own.iloc[0] if len(own) else area.regions[np.bincount(self.sites.regions, authors).argmax()]
            )
        repeats = Counter(names)
        return [name if repeats[name] == 1 else f"{name} {label + 1}" for label, name in enumerate(names)]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """A row for each site."""
        own_area = _recovered_as(self.labels, self._others) == self.labels
        return self.sites.places().assign(
            dialect=self.labels + 1,
            name=np.take(self.names, self.labels),
            stability=own_area.mean(axis=0),
            authors=self.sites.authors,
            **{f"mds_{number}": axis.round(5) for number, axis in enumerate(self.axes.T, 1)},
        )

    @cached_property
    def table(self) -> Any:
        """The rows, each with its site's land."""
        return self.sites.layer(self.rows, self.sites.shapes)

    @cached_property
    def words(self) -> pd.DataFrame:
        """Each area's telling words, the most telling first. None names a place."""
        users, expected, scores = over_use(self.sites, self.labels)
        lifts = users / expected
        merits = np.where(self._is_place[:, None] | (scores < _TELLING_Z), 0, tellingness(scores, lifts))
        best = np.argsort(-merits, axis=0, kind="stable")[:_TELLING_WORDS].T
        at = best.ravel(), np.repeat(np.arange(self.k), best.shape[1])
        found = {"count": users[at].astype(int), "lift": lifts[at].round(3), "z": scores[at].round(2)}
        table = pd.DataFrame({"dialect": at[1] + 1, "word": self.sites.counts.words[at[0]], **found})
        return table[merits[at] > 0].reset_index(drop=True)

    @cached_property
    def areas(self) -> Any:
        """A row for each area. As a boundary file, it can be the area of another model."""
        numbers = np.arange(self.k) + 1
        summary = {
            "region": self.names,
            "dialect": numbers,
            "posts": np.bincount(self.labels, self.sites.posts).astype(int),
            "stability": _recovery(self.labels, self._others).round(3),
            "words": [" ".join(self.words["word"][self.words["dialect"] == number]) for number in numbers],
        }
        return self.sites.layer(pd.DataFrame(summary), self.shapes)

    @cached_property
    def borders(self) -> Any:
        """A row for each stretch of border, with the share of resamples that part its two sites."""
        shapes = self.sites.shapes
        one, other = shapely.STRtree(shapes).query(shapes, "dwithin", distance=_TOUCH_DEGREES)
        parted = self.labels[one] < self.labels[other]
        one, other = one[parted], other[parted]
        # Cut at the 180th meridian first, since a line cannot be wrapped as a polygon can.
        shapes = self.sites.area.wrap_shapes(shapes)
        lines = shapely.intersection(
            shapely.boundary(shapes[one]), shapely.buffer(shapes[other], _TOUCH_DEGREES)
        )
        table = {
            "dialect": self.labels[one] + 1,
            "other_dialect": self.labels[other] + 1,
            "cell": self.sites.cells[one],
            "other_cell": self.sites.cells[other],
            "stability": (self._others[:, one] != self._others[:, other]).mean(axis=0),
        }
        borders = self.sites.layer(pd.DataFrame(table), shapely.line_merge(lines))
        return borders[shapely.length(lines) > 3 * _TOUCH_DEGREES].reset_index(drop=True)

    @property
    def layer(self) -> Any:
        return self.areas

    def border_lines(self) -> list[Any]:
        """The lines of each of `BORDER_CLASSES`."""
        parts, rows = shapely.get_parts(self.borders.geometry.to_numpy(), return_index=True)
        classes = np.digitize(self.borders["stability"], list(BORDER_CLASSES.values()))[rows]
        return [
            shapely.line_merge(
                shapely.MultiLineString(list(parts[(classes == number) & (shapely.length(parts) > 0)]))
            )
            for number in range(len(BORDER_CLASSES))
        ]

    def coloured(self, palette: list[str]) -> list[str]:
        """A colour for each area: the first of those used least so far that no neighbour has."""
        pairs = self.borders[["dialect", "other_dialect"]].to_numpy() - 1
        chosen: list[str] = []
        for area in range(self.k):
            taken = {chosen[other] for other in pairs[pairs[:, 1] == area, 0]}
            chosen.append(min(palette, key=lambda colour: (colour in taken, chosen.count(colour))))
        return chosen

    def draw(self, target: Any, look: Look) -> Any:
        colours = self.coloured(_GREYS if look.greyscale else PALE)
        with self._base_map(target, look) as base:
            base.fill(self.shapes, colours)
            for number, (name, colour) in enumerate(zip(self.names, colours, strict=True), 1):
                words = self.words["word"][self.words["dialect"] == number].head(_KEY_WORDS)
                telling = f": {', '.join(words)}" if len(words) and self.k <= _NAMED_IN_KEY else ""
                base.key.swatches([colour], f"{number} {name}{telling}")
                if telling:
                    base.key.new_row()
            base.key.new_row()
            for name, lines, line in zip(BORDER_CLASSES, self.border_lines(), _BORDER_LINES, strict=True):
                base.stroke([lines] if lines else [], color=BLACK, **line)
                base.key.line(name, color=BLACK, **line)
            base.key.new_row()
            self._show_posts_and_towns(base)
            for label in np.unique(self.labels[base.shows(self.sites.points)]):
                land = shapely.intersection(self.shapes[label], self.coverage.reached & base.projection.frame)
                base.write_inside(str(label + 1), land, size=13, weight="bold")
            method = "Ward's clustering of places by their rates of the commonest words."
            self._finish(base, f"{self.k} dialect areas", method)
        return base.figure

    def plot_continuum(self, ax: Any = None, **look: Any) -> Any:
        """Draw the three axes of the scaling as colour, and return the figure."""
        # A weak axis is stretched, but not so far as to look as strong as the first.
        ends = np.quantile(self.axes, [0.02, 0.98], axis=0)
        spans = np.maximum(ends[1] - ends[0], 1e-12)
        axes = np.clip(2 * (self.axes - ends.mean(axis=0)) / np.sqrt(spans * spans[0]), -1.1, 1.1)
        with self._base_map(ax, Look(**look)) as base:
            base.fill(self.sites.shapes, _axes_as_colours(axes, base.look))
            for number in range(1 if base.look.greyscale else 3):
                ramp = np.outer(np.linspace(-1, 1, 5), np.eye(3)[number])
                base.key.swatches(_axes_as_colours(ramp, base.look), f"axis {number + 1}")
            base.key.new_row()
            self._show_posts_and_towns(base)
            method = "Places that write alike look alike: multidimensional scaling of their distances."
            self._finish(base, "The dialect continuum", method)
        return base.figure

    def save_continuum(self, path: str | Path, **look: Any) -> None:
        self.plot_continuum(checked_path(path, PICTURES), **look)


def _profiles(sites: Sites, words: Array) -> Array:
    """Sites × words: the square roots of the words' shares of a site's uses."""
    if not len(words):
        raise InputError("This model's word counts hold only names of places, so it has no dialect areas.")
    users = sites.users(words)
    # What a site's authors would use anywhere is taken out, or long posts would pass for a dialect.
    expected, uses = sites.expected(users.sum(axis=1)), users.sum(axis=0)
    data = np.minimum(uses / _POOLED_USES, sites.authors / _POOLED_AUTHORS)
    kernel = sites.kernel(data, min(1, _MOST_POOLED * data.sum()), with_own=True)
    rates = (kernel @ users.T + 0.5) / (kernel @ expected.T + 0.5) * users.sum(axis=1)
    return np.asarray(np.sqrt(rates / rates.sum(axis=1, keepdims=True)))


def _hellinger(profiles: Array) -> Array:
    products = profiles @ profiles.T
    squares = np.diag(products)
    return np.asarray(np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0) / 2))


def _tree(distances: Array) -> Array:
    return np.asarray(ward(squareform(distances, checks=False)))


def _cut(tree: Array, k: int) -> Array:
    return np.asarray(fcluster(tree, k, "maxclust") - 1)


def _overlaps(labels: Array, other: Array) -> Array:
    """How many sites each cluster of one clustering shares with each of another."""
    return np.asarray(np.eye(labels.max() + 1)[labels].T @ np.eye(other.max() + 1)[other])


def _recovery(labels: Array, resampled: Array) -> Array:
    """For each cluster, its mean Jaccard similarity to the most alike cluster of each resample."""
    tables = (_overlaps(labels, other) for other in resampled)
    best = [(both / (both.sum(axis=1)[:, None] + both.sum(axis=0) - both)).max(axis=1) for both in tables]
    return np.asarray(np.mean(best, axis=0))


def _recovered_as(labels: Array, resampled: Array) -> Array:
    """Resamples × sites: the cluster that gives most sites to the resample's cluster of each site."""
    return np.array([_overlaps(labels, other).argmax(axis=0)[other] for other in resampled])


def _axes_as_colours(axes: Array, look: Look) -> Any:
    return np.clip(0.6 + axes @ (np.outer([0.28, 0, 0], np.ones(3)) if look.greyscale else _OPPONENTS), 0, 1)
