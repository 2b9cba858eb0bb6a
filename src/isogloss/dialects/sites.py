"""Word counts at their places, and the land that they speak for: what every map of words starts from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import shapely

from isogloss.arrays import Array, Sparse
from isogloss.dialects.finding import Finding, check_has_map, model_of, needed_atlas
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.cells import Cells
from isogloss.geo.distance import COORDINATES, KM_PER_DEGREE, east_scale, pairwise_km
from isogloss.geo.meridian import polygons_of
from isogloss.models.atlas.usage import (
    MIN_AUTHORS,
    MIN_POSTS,
    NOWHERE,
    SIZE_CLASSES,
    Usage,
    WordCounts,
    counted_words,
)
from isogloss.plot.projection import Projection
from isogloss.plot.style import Look
from isogloss.plot.surface import Surface, reach_km
from isogloss.posts.groups import Groups
from isogloss.text.reader import Reading

if TYPE_CHECKING:
    from isogloss.plot.basemap import BaseMap

JOINER = "|"  # of one variant's spellings
_SUGGESTIONS = 5
_LONGEST = 100  # letters of a word that a message repeats
_RATES = np.geomspace(1e-11, 30, 800)  # uses of a word for each word that an author writes
_HALVINGS = 14  # of the search for a kernel's width
_WIDTHS_KM = 0.01, 40_000
_SPOT_STEP = 4  # of a cell's spots, every so many stand for its posts


class TooFewPostsError(InputError):
    """The counts do not tell a word that was never seen from one that was seen seldom."""


@dataclass(frozen=True)
class Sites:
    """A site is a cell that has authors. Arrays run over the sites, not over all cells."""

    area: Area
    all_cells: Cells
    counts: WordCounts
    reading: Reading  # how the words were read

    @classmethod
    def of(cls, model: Any, *, needs_map: bool = True) -> Self:
        """Those of an atlas, or of a stack that has one."""
        atlas = needed_atlas(model_of(model), "has no maps of words")
        if needs_map:
            check_has_map(atlas.area)
        if atlas.usage is None:
            raise InputError(
                "This model is from an earlier isogloss, and has no word counts. Train it again."
            )
        if not atlas.usage.counts.authors.any():
            raise InputError(
                "This model has no word counts: too few of its training posts have coordinates."
                if atlas.area.has_map
                else f"This model has no word counts: no label has {MIN_AUTHORS} authors."
            )
        if atlas.usage.counts.words.empty:
            raise InputError(
                f"This model has no word counts: no word is in {MIN_POSTS} posts by {MIN_AUTHORS} authors."
            )
        return cls(atlas.area, atlas.cells, atlas.usage.counts, atlas.reading)

    @classmethod
    def of_regions(cls, posts: pd.DataFrame, area: Area) -> Self:
        """Counted from the posts themselves, with each region as one cell."""
        count, points, reading = len(area.regions), area.centres, Reading()
        cells = Cells(points, np.arange(count), np.full(count, 1 / count), points[:, None])
        regions = area.region_indices(posts["region"])
        usage = Usage.count(posts["text"], Groups.of(posts), regions, count, reading)
        return cls(area, cells, usage.counts, reading)

    @cached_property
    def cells(self) -> Array:
        """Each site's number among all cells."""
        return np.flatnonzero(self.counts.authors)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def points(self) -> Array:
        return self.all_cells.points[self.cells]

    @property
    def regions(self) -> Array:
        return self.all_cells.regions[self.cells]

    @property
    def authors(self) -> Array:
        return self.counts.authors[self.cells]

    @property
    def posts(self) -> Array:
        return self.counts.posts[self.cells]

    @property
    def knows_authors(self) -> bool:
        """Where they are unknown, nearly every post counts as an author."""
        return bool(self.authors.sum() < 0.9 * self.posts.sum())

    @property
    def unit(self) -> str:
        """What the counts are of."""
        return "authors" if self.knows_authors else "posts"

    @cached_property
    def word_authors(self) -> Array:
        return np.asarray(self.counts.users.sum(axis=1))

    def users(self, words: Array | slice) -> Array:
        """Words × sites: how many authors used each. `words` are rows of the counts."""
        chosen: Sparse = self.counts.users[words]
        return np.asarray(chosen.toarray()[:, self.cells], dtype=float)

    def variant_users(self, variants: list[str]) -> tuple[Array, list[str]]:
        """Variants × sites of authors, and the spellings that were left out for having too few posts.

        An author who used two of a variant's spellings counts twice, as the counts do not say who is who.
        """
        words, counted, left_out = self.counts.words, [], []
        for variant in variants:
            typed = [spelling.strip() for spelling in variant.split(JOINER) if spelling.strip()] or [variant]
            spellings = list(dict.fromkeys(map(self._as_counted, typed)))
            counted.append([spelling for spelling in spellings if spelling in words])
            left_out += [spelling for spelling in spellings if spelling not in words]
            if not counted[-1]:
                raise TooFewPostsError(self._too_few(variant, spellings[0]))
        every = list(chain.from_iterable(counted))
        if twice := [spelling for spelling in every if every.count(spelling) > 1]:
            raise InputError(f"Two of the variants read as '{twice[0]}'. Give each spelling once.")
        users = np.array([sum(map(self.counts.users_of, spellings)) for spellings in counted])
        return np.minimum(users[:, self.cells], self.authors), left_out

    def _as_counted(self, typed: str) -> str:
        if typed in self.counts.words:  # starting the reader would be a good part of a map's time
            return typed
        words = counted_words(typed, self.reading)
        if len(words) > 1:
            raise InputError(
                f"'{typed:.{_LONGEST}}' reads as {len(words)} words, and only single words are counted. "
                f"Give variants one by one, and join one variant's spellings with {JOINER}."
            )
        if not words:
            raise InputError(f"'{typed:.{_LONGEST}}' holds no word that this model counts.")
        return words[0]

    def _too_few(self, variant: str, spelling: str) -> str:
        words, posts = self.counts.words, self.counts.word_posts
        alike = get_close_matches(spelling[:_LONGEST], words.tolist(), 4 * _SUGGESTIONS)
        nearest = ", ".join(f"{word} ({posts[words.get_loc(word)]:,})" for word in alike[:_SUGGESTIONS])
        return (
            f"Too few posts have '{variant:.{_LONGEST}}' to map it: it takes {MIN_POSTS} different posts by "
            f"{MIN_AUTHORS} authors."
            + (f" The nearest spellings, with their posts: {nearest}." if alike else "")
        )

    def expected(self, totals: Array, pooling: Sparse = None) -> Array:
        """Words × sites: the users that words with so many in all would have, if place made no difference.

        Who writes more is likelier to use any word: the chance is 1 - exp(-rate × the author's size).
        `pooling` is sites × groups, and gives the groups' sums in place of the sites.
        """
        by_rate = self._expected_by_rate
        step = np.interp(totals, by_rate.sum(axis=1), np.arange(len(_RATES)))
        by_rate = by_rate if pooling is None else by_rate @ pooling
        below = np.minimum(step.astype(int), len(_RATES) - 2)
        return np.asarray(by_rate[below] + (step - below)[:, None] * (by_rate[below + 1] - by_rate[below]))

    @cached_property
    def _expected_by_rate(self) -> Array:
        return np.asarray(-np.expm1(-np.outer(_RATES, SIZE_CLASSES)) @ self.counts.sizes[self.cells].T)

    @cached_property
    def distances_km(self) -> Array:
        return pairwise_km(self.points, self.points)

    def kernel(self, amounts: Array, wanted: float, *, with_own: bool) -> Array:
        """Sites × sites of Gaussian weights, each row just wide enough to gather `wanted` of the amounts."""
        squares = (self.distances_km**2).astype(np.float32)
        if not with_own:
            np.fill_diagonal(squares, np.inf)
        narrow, wide = (np.full(len(self), km, np.float32) for km in _WIDTHS_KM)
        for _ in range(_HALVINGS):
            middle = np.sqrt(narrow * wide)
            enough = _gaussian(squares, middle) @ amounts.astype(np.float32) >= wanted
            narrow, wide = np.where(enough, narrow, middle), np.where(enough, middle, wide)
        return _gaussian(squares, wide).astype(float)

    @cached_property
    def shapes(self) -> Array:
        """Each site's land: the cells whose posts it counts, and what is nearest of those that have none."""
        cells, hosts = self.all_cells.shapes(self.area), self.counts.hosts
        empty, squeeze = cells[hosts == NOWHERE], np.array([east_scale(self.points[:, 0].mean()), 1])
        seeds, owners = np.unique(self.points[:, ::-1] * squeeze, axis=0, return_index=True)
        frame = shapely.box(*(shapely.total_bounds(cells).reshape(2, 2) * squeeze).ravel())
        tiles = shapely.get_parts(
            shapely.voronoi_polygons(shapely.multipoints(seeds), extend_to=frame, ordered=True)
        )
        tiles = shapely.transform(tiles if len(seeds) > 1 else np.array([frame]), lambda xy: xy / squeeze)
        cell, tile = shapely.STRtree(tiles).query(empty, "intersects")
        pieces = np.append(cells[hosts != NOWHERE], shapely.intersection(empty[cell], tiles[tile]))
        return merged(pieces, np.append(np.searchsorted(self.cells, hosts[hosts != NOWHERE]), owners[tile]))

    def places(self) -> pd.DataFrame:
        """The columns that every table of sites starts with."""
        points = dict(zip(COORDINATES, self.area.wrap(self.points).T, strict=True))
        return pd.DataFrame({"cell": self.cells, **points, "posts": self.posts})

    def layer(self, table: pd.DataFrame, shapes: Any) -> Any:
        """The table as a GeoDataFrame in WGS 84."""
        import geopandas

        return geopandas.GeoDataFrame(table, geometry=self.area.wrap_shapes(shapes), crs=4326)

    @cached_property
    def projection(self) -> Projection:
        return Projection.around(self.area, self.points, self.authors, reach_km(self.points))


class Coverage:
    """The land within `reach_km` of the posts of the sites that are `heard`. The rest stays blank."""

    def __init__(self, sites: Sites, heard: Array | slice = slice(None), missing: str = "no posts") -> None:
        self._sites, self._heard = sites, heard
        self.reach_km = reach_km(sites.points)
        self.blank_label = f"{missing} within {self.reach_km:,.0f} km"

    @cached_property
    def reached(self) -> Any:
        """All within reach of a post, sea included."""
        sites, degrees = self._sites, self.reach_km / KM_PER_DEGREE
        with_posts = np.isin(sites.counts.hosts, sites.cells[self._heard])
        spots = sites.all_cells.spots[with_posts, _SPOT_STEP // 2 :: _SPOT_STEP].reshape(-1, 2)
        spots = np.unique(np.concatenate([spots, sites.points[self._heard]]), axis=0)
        spots = spots[np.unique((spots / degrees * 4).round(), axis=0, return_index=True)[1]]
        turn = np.linspace(0, 2 * np.pi, 41)
        east = np.outer([1 / max(east_scale(latitude), 0.1) for latitude in spots[:, 0]], np.cos(turn))
        rings = np.stack([spots[:, 1:] + degrees * east, spots[:, :1] + degrees * np.sin(turn)], axis=-1)
        # Out and back again, which rounds the notches between the circles.
        return shapely.union_all(shapely.polygons(rings)).buffer(degrees / 2).buffer(-degrees / 2)

    @cached_property
    def pieces(self) -> Array:
        """Each region's land within reach of a post."""
        return np.array([clipped(shape, self.reached) for shape in self._sites.area.shapes], dtype=object)

    @cached_property
    def surface(self) -> Surface:
        return Surface(self._sites.points, self.reached.bounds, self._heard)


class SiteFinding(Finding):
    """A result that is drawn from the sites' counts."""

    sites: Sites

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.sites)

    @property
    def crs(self) -> str:
        """The pictures' projection. To draw a GeoDataFrame over one, use `layer.to_crs(result.crs)`."""
        return self.sites.projection.crs

    @contextmanager
    def _base_map(self, target: Any, look: Look) -> Iterator["BaseMap"]:
        """Whatever is drawn on it keeps to the covered land."""
        from isogloss.plot.basemap import base_map

        check_has_map(self.sites.area)
        with base_map(target, self.sites.area, self.sites.projection, look) as base:
            base.keep_to(self.coverage.pieces)
            yield base

    def _show_posts_and_towns(self, base: "BaseMap") -> None:
        base.show_counts(self.sites.points, self.sites.posts[None], "posts")
        base.name_towns(self.coverage.reached)

    def _finish(self, base: "BaseMap", title: str, remark: str = "") -> None:
        sites = self.sites
        base.key.swatches([base.blank], self.coverage.blank_label)
        authors = f" by {sites.authors.sum():,} authors" if sites.knows_authors else ""
        beyond = sites.posts[~base.shows(sites.points)].sum()
        unseen = f"; {beyond:,} posts lie beyond the frame" if beyond else ""
        base.finish(title, f"From {sites.posts.sum():,} posts{authors}{unseen}. {remark}")


def clipped(shape: Any, frame: Any) -> Any:
    """The part of a shape that is in the frame, as a multipolygon."""
    inside = shapely.intersection(shapely.make_valid(shape), frame)
    return shapely.MultiPolygon(list(polygons_of(inside)))


def merged(shapes: Array, groups: Array) -> Array:
    """For each group from 0 up, its shapes as one."""
    # On a grid, neighbours' edges meet exactly and leave no slivers.
    whole = (
        shapely.union_all(polygons_of(shapes[groups == group]), grid_size=1e-6)
        for group in range(groups.max() + 1)
    )
    return np.array([shapely.MultiPolygon(list(polygons_of(shape))) for shape in whole], dtype=object)


def _gaussian(squares: Array, widths: Array) -> Array:
    # Subnormal numbers are slow, so far sites keep a weight too small to matter.
    return np.asarray(np.exp(-np.minimum(squares / (2 * widths[:, None] ** 2), 50)))
