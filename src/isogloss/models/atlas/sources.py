"""What the atlas learns from besides the user's posts: other posts, regional words and town names."""

import csv
from dataclasses import dataclass

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.geo.boundaries import shipped_regions
from isogloss.geo.distance import COORDINATES
from isogloss.geo.names import speller
from isogloss.geo.towns import MIN_POPULATION, is_real_name
from isogloss.models.atlas.settings import SHIPPED_POSTS, SHIPPED_WORDS, WRITTEN_POSTS, Settings, Smoothing
from isogloss.models.targets import points_of
from isogloss.posts.read import shipped_posts
from isogloss.text.reader import Reading
from isogloss.text.tokens import CUT

_MIN_REAL_POSTS = 50
_MAX_REGION_WORDS = 30_000
_COAST_KM = 5


@dataclass(frozen=True)
class Source:
    """Public labelled texts.

    They are counted apart from the user's posts, so that they earn their own weights.
    """

    table: pd.DataFrame  # text, region, latitude, longitude, weight
    smoothing: Smoothing
    are_posts: bool = False


@dataclass(frozen=True)
class Sources:
    posts: pd.DataFrame  # those that count as the user's own
    is_written: Array  # for each of them: it is from the sample, and so nobody's secret
    others: list[Source]

    def unseen(self, posts: pd.DataFrame) -> pd.DataFrame:
        """Those of the posts that no source holds."""
        known = [text for source in self.others if source.are_posts for text in source.table["text"].tolist()]
        return posts[~posts["text"].isin(known)]

    def guides(self, area: Area) -> Array:
        """More points that shape the cells, where the user's own posts are few."""
        points = np.vstack(
            [np.empty((0, 2)), *(points_of(each.table) for each in self.others if each.are_posts)]
        )
        return area.unwrap(points[area.locate(points)[1] < _COAST_KM])


def gather_sources(
    posts: pd.DataFrame,
    area: Area,
    reading: Reading,
    words: pd.DataFrame | None,
    shipped: bool,
    settings: Settings,
) -> Sources:
    """`words` has `region, word, count` from dialect text. `shipped` allows what comes with the package."""
    sources, is_written = [], np.zeros(len(posts), bool)
    if italian := italian_regions(area):
        is_written = posts["text"].isin(shipped_posts(*WRITTEN_POSTS)["text"]).to_numpy()
    if shipped and settings.written_posts and italian:
        written = _in_area(shipped_posts(*SHIPPED_POSTS), italian)
        # Real posts decide the weights and the prior, even where the user lists the sample beside them.
        if (~is_written).sum() >= _MIN_REAL_POSTS:
            written = pd.concat([written, posts[is_written]]).drop_duplicates("text")
            posts, is_written = posts[~is_written], is_written[~is_written]
        lines = _in_area(_word_lists(), italian)
        sources += [
            _source(written[~written["text"].isin(posts["text"])], settings.written_posts, are_posts=True),
            _source(lines.assign(text=lines["text"].str.split()).explode("text"), settings.word_lists),
        ]
    if words is not None:
        counts = words.groupby(["region", "word"], as_index=False)["count"].sum()
        counts = (
            counts.sort_values("count", ascending=False, kind="stable")
            .groupby("region")
            .head(_MAX_REGION_WORDS)
        )
        sources.append(
            _source(counts.assign(text=counts["word"], weight=counts["count"] ** 0.5), settings.word_lists)
        )
    if shipped and settings.town_names and len(area.towns) and not reading.hidden_places:
        sources.append(_source(_town_names(area, reading), settings.town_names))
    return Sources(posts, is_written, [source for source in sources if len(source.table)])


def italian_regions(area: Area) -> dict[str, str]:
    """The area's name for each of Italy's regions that it has, be its boundary ours, the user's or none.

    Where other regions stand beside them, a name is not enough: France has a Marche too. Then the land must
    be Italy's or, with no map, a second name must be.
    """
    spelled = speller(area.regions)
    named = {name: own for name in _word_lists()["region"].unique() if (own := spelled(name))}
    if set(named.values()) == set(area.regions) or not named:
        return named
    if not area.has_map:
        return named if len(named) > 1 else {}
    italy = shipped_regions("italy").set_index("name")["geometry"]
    shapes = dict(zip(area.regions, area.wrap_shapes(area.shapes), strict=True))
    return {name: own for name, own in named.items() if shapes[own].intersects(italy[name])}


def _in_area(table: pd.DataFrame, italian: dict[str, str]) -> pd.DataFrame:
    """The rows whose regions the area has, spelled as it does."""
    regions = table["region"].map(italian)
    return table.assign(region=regions)[regions.notna()]


def _word_lists() -> pd.DataFrame:
    return pd.read_csv(SHIPPED_WORDS, sep="\t", names=["region", "text"], quoting=csv.QUOTE_NONE)


def _source(table: pd.DataFrame, smoothing: Smoothing, are_posts: bool = False) -> Source:
    columns = table.reindex(columns=["text", "region", *COORDINATES, "weight"])
    return Source(columns.fillna({"weight": 1.0}), smoothing, are_posts)


def _town_names(area: Area, reading: Reading) -> pd.DataFrame:
    """Each town's names of one word, in any language."""
    towns = area.towns.assign(
        text=[
            [name, *aliases] for name, aliases in zip(area.towns["name"], area.towns["aliases"], strict=True)
        ],
        region=np.take(area.regions, area.locate(area.towns[COORDINATES].to_numpy())[0]),
        weight=(area.towns["population"] / MIN_POPULATION) ** 0.5,
    )
    names = towns.explode("text").reset_index(names="town")
    names = names[[is_real_name(name) for name in names["text"]]]
    tokens = reading.tokens(names["text"].tolist(), CUT)
    single = np.flatnonzero(np.diff(tokens.bounds) == 1)
    return (
        names.iloc[single].assign(hash=tokens.hashes[tokens.bounds[single]]).drop_duplicates(["town", "hash"])
    )
