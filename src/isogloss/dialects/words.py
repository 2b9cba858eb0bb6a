"""Regional words: where each word is used, and whether that is more than chance (Grieve et al. 2011)."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely
from scipy import sparse

from isogloss.arrays import Array, row_blocks
from isogloss.dialects.finding import check_has_map
from isogloss.dialects.sites import SiteFinding, Sites
from isogloss.dialects.statistics import PermutationTest, getis_ord, morans_i, nearest_neighbours
from isogloss.geo.distance import COORDINATES, pairwise_km
from isogloss.models.atlas.usage import MIN_AUTHORS
from isogloss.plot.style import BLACK, BLUE, DIVERGING, SURVEYED, Look, greys
from isogloss.text.keyness import deviance, keyness
from isogloss.text.reader import words_by_text
from isogloss.text.tokens import Cut

if TYPE_CHECKING:
    from isogloss.plot.basemap import BaseMap

SIGNIFICANT = 0.05
HOT = 1.96  # the Gi* from which a site is a hot spot
_NEIGHBOURS = 8
_SITES_PER_NEIGHBOUR = 12  # few sites get fewer neighbours, or each would reach over the whole map

# The pictures.
_MOST_WORDS, _CANDIDATES = 90, 1500
_SIZES = 12, 6.5  # of the first word and the last, in points
_TURNS = np.arange(60)
# Where a word may stand, from its hot spot outwards, as the seeds in a sunflower do.
_SPIRAL = np.sqrt(_TURNS / len(_TURNS))[:, None] * np.column_stack(
    [34 * np.cos(2.4 * _TURNS), 24 * np.sin(2.4 * _TURNS)]
)
_Z_SCORES = [-2.58, -1.96, -1.65, 1.65, 1.96, 2.58]

# Names of places.
_FAMOUS = 50  # so many of the largest towns are talked of everywhere
_MOST_FAMOUS = 12  # and so many under any of their names
_LARGE = 200  # so many have aliases and endings
_LOCAL_LIFT, _SMALL_TOWN_LIFT = 2.5, 8
_LOCAL_USERS = 2
_GENERIC = 4  # a part of so many names, such as North or Bad, names none
_REGION_PART_LETTERS = 6
_STEM_LETTERS = 4
_ENDING_LETTERS = 3


def regional_words(model: Any, *, seed: int = 0) -> "RegionalWords":
    """Every word that the model counted, with where it is used and whether that is more than chance."""
    return RegionalWords(Sites.of(model, needs_map=False), seed)


class RegionalWords(SiteFinding):
    def __init__(self, sites: Sites, seed: int = 0) -> None:
        self.sites, self._seed = sites, seed
        self._has_neighbours = sites.area.has_map and len(sites) > 2
        count = min(len(sites) // _SITES_PER_NEIGHBOUR, _NEIGHBOURS) if self._has_neighbours else 0
        self._neighbourhoods = nearest_neighbours(sites.distances_km, count) + sparse.eye_array(len(sites))
        self._neighbours = nearest_neighbours(sites.distances_km, max(count, int(self._has_neighbours)))

    def _residuals(self, users: Array) -> Array:
        """Words × sites of over-use, in standard errors, so that a site with few authors is no hot spot."""
        expected = self.sites.expected(users.sum(axis=1))
        variance = expected * (1 - expected / self.sites.authors)
        return np.asarray((users - expected) / np.sqrt(variance + 0.25))

    @cached_property
    def rows(self) -> pd.DataFrame:
        """A row for each word, the most clearly regional first."""
        from scipy.stats import false_discovery_control  # slow to import, and dialect areas do without it

        sites = self.sites
        found = pd.concat(map(self._measures, row_blocks(len(sites.counts.words))), ignore_index=True)
        test = PermutationTest(sites.authors, self._neighbourhoods, MIN_AUTHORS, self._seed)
        log_p = test.log_p_values(found.pop("deviance").to_numpy(), sites.word_authors)
        users, expected, scores = over_use(sites, sites.regions)
        home = np.arange(len(scores)), scores.argmax(axis=1)
        table = pd.DataFrame(
            {
                "word": sites.counts.words,
                "region": np.take(sites.area.regions, home[1]),
                "count": sites.word_authors,
                "morans_i": found["morans_i"].round(4),
                "q": false_discovery_control(np.exp(log_p)),
                "p": np.exp(log_p),
                "posts": sites.counts.word_posts,
                "region_count": users[home].astype(int),
                "lift": (users[home] / expected[home]).round(3),
                "z": scores[home].round(2),
                "place_name": is_place_name(sites),
            }
        )
        if sites.area.has_map:
            peaks = found["peak"].to_numpy()
            table["gi_star"], table["hot_cells"] = found["gi_star"].round(3), found["hot_cells"]
            table[COORDINATES] = sites.area.wrap(sites.points)[peaks]
            table["town"] = sites.area.nearest_towns(sites.points)[peaks]
        return table.iloc[np.argsort(log_p, kind="stable")].reset_index(drop=True)

    def _measures(self, words: slice) -> pd.DataFrame:
        sites, around = self.sites, self._neighbourhoods
        users = sites.users(words)
        expected = sites.expected(users.sum(axis=1), around.T)
        residuals = self._residuals(users)
        heat = getis_ord(residuals, around)
        hottest = around[heat.argmax(axis=1)].toarray() > 0
        unknown = np.full(len(users), np.nan)
        return pd.DataFrame(
            {
                "deviance": deviance(users @ around.T, expected, around @ sites.authors).sum(axis=1),
                "morans_i": morans_i(residuals, self._neighbours) if self._has_neighbours else unknown,
                "gi_star": heat.max(axis=1),
                "hot_cells": (heat >= HOT).sum(axis=1),
                "peak": np.where(hottest, residuals, -np.inf).argmax(axis=1),
            }
        )

    @cached_property
    def table(self) -> Any:
        """The rows. Where the model has a map, a word's point is the heart of its hottest spot."""
        if not self.sites.area.has_map:
            return self.rows
        return self.sites.layer(self.rows, shapely.points(self.rows[["longitude", "latitude"]]))

    @property
    def layer(self) -> Any:
        check_has_map(self.sites.area)
        return self.rows

    def telling(self, count: int = 10) -> pd.DataFrame:
        """Each region's most over-used words, of those that are significant and name no place.

        Several people there must use a word, or one person's habit would pass for a dialect.
        """
        rows = self.rows[(self.rows["q"] <= SIGNIFICANT) & ~self.rows["place_name"]]
        rows = rows[rows["region_count"] >= MIN_AUTHORS]
        ranked = rows.iloc[np.argsort(-tellingness(rows["z"], rows["lift"]), kind="stable")]
        return ranked.groupby("region").head(count).sort_values("region", kind="stable", ignore_index=True)

    def hot_spots(self, word: str) -> Any:
        """A row for each site, with the word's Gi* there."""
        sites = self.sites
        check_has_map(sites.area)
        users, _ = sites.variant_users([word])
        residuals = self._residuals(users)
        table = sites.places().assign(
            authors=sites.authors,
            count=users[0].astype(int),
            residual=residuals[0],
            gi_star=getis_ord(residuals, self._neighbourhoods)[0],
        )
        return sites.layer(table, self.sites.shapes)

    def draw(self, target: Any, look: Look) -> Any:
        with self._base_map(target, look) as base:
            base.fill(self.coverage.pieces, "0.9" if look.greyscale else SURVEYED)
            regional = self.rows[self.rows["q"] <= SIGNIFICANT]
            written = _write_near_spots(base, regional[~regional["place_name"]], self.coverage.pieces)
            found = f"{len(regional):,} of {len(self.rows):,} words are regional (q ≤ {SIGNIFICANT})."
            shown = " The clearest stand near their hottest spots, place names aside." if written else ""
            self._finish(base, "Regional words", found + shown)
        return base.figure

    def plot_hot_spots(self, word: str, ax: Any = None, **look: Any) -> Any:
        """Draw one word's hot and cold spots, and return the figure."""
        scores = self.hot_spots(word)["gi_star"]
        with self._base_map(ax, Look(**look)) as base:
            colours = greys(len(_Z_SCORES) + 1, 0.94, 0.3) if base.look.greyscale else DIVERGING[1:-1]
            base.fill(self.sites.shapes, [colours[step] for step in np.digitize(scores, _Z_SCORES)])
            breaks = [f"{score:.1f}".replace("-", "−") for score in _Z_SCORES]
            base.key.steps(colours, breaks, "Getis-Ord Gi*, from cold spots to hot")
            self._show_posts_and_towns(base)
            self._finish(base, f"Hot spots of {word}")
        return base.figure


def _write_near_spots(base: "BaseMap", rows: pd.DataFrame, pieces: Array) -> int:
    """The first words largest, each on land if it can be. It returns how many found room."""
    rows = rows.head(_CANDIDATES)
    rows = rows[base.shows(rows[COORDINATES].to_numpy())]
    spots = base.projection.points(rows[COORDINATES].to_numpy()) * base.scale
    low, high = np.transpose([base.axes.get_xlim(), base.axes.get_ylim()]) * base.scale
    land = shapely.union_all(shapely.make_valid(base.flat(pieces)))
    shapely.prepare(land)
    middles, halves = np.empty((0, 2)), np.empty((0, 2))
    for rank, (word, spot) in enumerate(zip(rows["word"], spots, strict=True)):
        size = np.interp(np.log1p(rank), [1, np.log(_MOST_WORDS)], _SIZES)
        half, tries = size * np.array([0.31 * len(word) + 0.3, 0.6]), spot + _SPIRAL
        is_clear = (np.abs(tries[:, None] - middles) >= half + halves).any(axis=2).all(axis=1)
        free = tries[is_clear & ((tries - half >= low) & (tries + half <= high)).all(axis=1)]
        free = free[np.argsort(~shapely.intersects_xy(land, free / base.scale), kind="stable")]
        if len(free) and len(middles) < _MOST_WORDS:
            middles, halves = np.vstack([middles, free[0]]), np.vstack([halves, half])
            base.write(word, free[0] / base.scale, size=size, color=BLACK if base.look.greyscale else BLUE)
    return len(middles)


def over_use(sites: Sites, groups: Array) -> tuple[Array, Array, Array]:
    """Words × groups of sites: users, expected users, and keyness. An empty group's is -inf."""
    inside = sparse.csr_array(groups[:, None] == np.arange(groups.max() + 1), dtype=float)
    users = (sites.counts.users[:, sites.cells] @ inside).toarray()
    expected, authors = sites.expected(sites.word_authors, inside), sites.authors @ inside
    return users, expected, np.where(authors > 0, keyness(users, expected, authors), -np.inf)


def tellingness(scores: Any, lifts: Any) -> Array:
    """A telling word is both sure and distinctive. By z-score alone, the commonest words would win."""
    return np.asarray(np.maximum(scores, 0) * np.sqrt(np.log(np.maximum(lifts, 1))))


def is_place_name(sites: Sites) -> Array:
    """For each word: it names a region or a large town, or else a town near which it is much used.

    Many a town shares its name with an everyday word, so use decides. Near the town, the word may also be an
    alias, a part of the name, or the name with an ending: Beogradu, Berner.
    """
    area, words = sites.area, sites.counts.words
    reading, cut = replace(sites.reading, hidden_places=[]), Cut(symbols=False)
    famous = words_by_text([*area.regions, *area.towns["name"].head(_FAMOUS)], reading, cut)
    regions = words_by_text(area.regions, reading, cut)
    known = [name[0] for name in famous if len(name) == 1]
    known += [part for name in regions for part in name if len(part) >= _REGION_PART_LETTERS]
    marked = np.array(words.isin(known))
    if area.towns.empty:
        return marked
    official = pd.Series(list(words_by_text(area.towns["name"].tolist(), reading, cut)))
    aliases = area.towns["aliases"].head(_LARGE).explode().dropna()
    others = pd.Series(list(words_by_text(aliases.tolist(), reading, cut)), aliases.index, dtype=object)
    parts = official.head(_LARGE).explode().dropna()
    parts = parts[parts.map(official.explode().value_counts()) < _GENERIC]
    whole = pd.concat([official, others]).loc[lambda names: names.map(len) == 1].explode()
    names = pd.concat([whole, parts[parts.map(len) >= _STEM_LETTERS]]).astype("str")
    single = official[official.map(len) == 1].loc[:_LARGE].explode().astype("str")
    stems = single.str.replace("[aeio]$", "", regex=True)

    marked |= words.isin(whole[(whole.index < _MOST_FAMOUS) & (whole.map(len) >= _STEM_LETTERS)])

    spellings = pd.Series(words)
    beginnings = pd.concat([spellings.str[:-letters] for letters in range(1, _ENDING_LETTERS + 1)])
    pairs = pd.concat(
        [_matches(spellings, names), _matches(beginnings, stems[stems.str.len() >= _STEM_LETTERS])]
    ).drop_duplicates()
    towns = area.towns[COORDINATES].to_numpy()[pairs["town"]]
    rows, nearest = pairs["row"].to_numpy(), pairwise_km(towns, sites.points).argmin(axis=1)
    around = sites.kernel(sites.authors, sites.authors.sum() / 100, with_own=True)[nearest]
    users = (sites.users(rows) * around).sum(axis=1)
    expected = (sites.expected(sites.word_authors[rows]) * around).sum(axis=1)
    lifts = np.where(pairs["town"] < _LARGE, _LOCAL_LIFT, _SMALL_TOWN_LIFT)
    marked[rows[(users >= _LOCAL_USERS) & (users >= lifts * expected)]] = True
    return marked


def _matches(spellings: "pd.Series", names: "pd.Series") -> pd.DataFrame:
    """The pairs of a word's row and a town whose spelling is the same."""
    words = pd.DataFrame({"row": spellings.index, "spelling": spellings.array})
    return words.merge(pd.DataFrame({"town": names.index, "spelling": names.array}))[["row", "town"]]
