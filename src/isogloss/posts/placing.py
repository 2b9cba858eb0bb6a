"""Posts and their area, brought together: the area is chosen if none is given, and strays are set aside."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.config.limits import OUTSIDE_KM
from isogloss.errors import InputError
from isogloss.geo.area import STRAY_SHARE, Area
from isogloss.geo.distance import COORDINATES, Nearest, distinct_points, haversine
from isogloss.geo.names import speller, unify_labels
from isogloss.posts.labels import names_at, not_a_region, point_text, regions_at

logger = logging.getLogger(__name__)

AT_ZERO, OUTSIDE, SWAPPED = "at (0, 0)", "far outside the area", "with latitude and longitude swapped"
HOMELESS = "with a label that no post gives a place for"
_SWAP_SAMPLE = 2000
_IN_TOWN_KM, _REMOTE_KM = 8, 20
_CROWDED_SHARE, _CROWDED_POSTS = 0.1, 20


@dataclass(frozen=True)
class Placed:
    area: Area
    posts: pd.DataFrame  # regions as the area spells them, and filled in from points; the index is kept
    strays: pd.DataFrame  # the rows that were set aside, as they came, with a `reason`
    chosen: str = ""  # one line on the area, if the posts gave it

    @property
    def set_aside(self) -> str:
        """One line that counts the strays, or nothing if there are none."""
        if self.strays.empty:
            return ""
        return f"Set aside {_tally(self.strays['reason'], len(self.posts) + len(self.strays))}."


def place_posts(
    posts: pd.DataFrame, area: Area | None = None, *, outside_km: float = OUTSIDE_KM, keep_all: bool = False
) -> Placed:
    """`posts` has `region, latitude, longitude`. Messages name a row by `file` and `line`, or else `id`.

    `keep_all` is for test posts: none is set aside, and a label that the area lacks stays as it is.
    """
    points, chosen = posts[COORDINATES].to_numpy(float), ""
    if area is None:
        from isogloss.geo.choosing import choose_area  # slow to import

        for rows in _files(posts):
            _refuse_swapped_anywhere(posts, points, rows)
        _refuse_many(posts, pd.Series(_at_zero(points)).map({True: AT_ZERO}), None)
        # They must not shape the area. Outside it, they are counted and told as any swapped points are.
        upright = ~_swapped_among_others(points)
        choice = choose_area(points[upright], posts["region"][upright])
        area, chosen = choice.area, choice.description

    found, away_km = regions_at(points, area)
    reasons = _stray_reasons(points, away_km, area, outside_km)
    for rows in _files(posts):
        swapped = rows[reasons.iloc[rows] == SWAPPED]
        if len(swapped) > max(STRAY_SHARE * np.isfinite(points[rows, 0]).sum(), 1 if keep_all else 0):
            raise InputError(
                f"{_where(posts, swapped)}: {point_text(points[swapped[0]])} is "
                f"{away_km[swapped[0]]:,.0f} km outside {area.name}. Latitude and longitude are swapped."
            )

    given = unify_labels(posts["region"].astype("str"))
    codes, labels = given.factorize()
    spelled = names_at(list(map(speller(area.regions, area.aliases), labels)), codes, posts.index)
    unknown = (codes >= 0) & spelled.isna().to_numpy() & reasons.isna().to_numpy()
    located = names_at(area.regions, found, posts.index)
    placed = posts.assign(region=spelled.fillna(given).fillna(located))
    if keep_all:
        return Placed(area, placed, posts[:0].assign(reason=reasons[:0]), chosen)
    if chosen:
        reasons[unknown] = HOMELESS
    elif unknown.any():
        rows = np.flatnonzero(unknown)
        raise InputError(f"{_where(posts, rows)}: {not_a_region(labels[codes[rows[0]]], area)}")
    _refuse_many(posts, reasons, area)
    if not area.has_map:
        placed[COORDINATES] = np.nan
    stray = reasons.notna().to_numpy()
    _tell_of_crowded_point(placed[COORDINATES].to_numpy(float)[~stray])
    return Placed(area, placed[~stray], posts[stray].assign(reason=reasons[stray].array), chosen)


def place_test_posts(
    rows: pd.DataFrame, area: Area, *, area_was_named: bool, outside_km: float = OUTSIDE_KM
) -> pd.DataFrame:
    """Every post is kept, wherever it lies: to leave out the hardest would flatter the scores."""
    posts = place_posts(rows, area, outside_km=outside_km, keep_all=True).posts
    far = regions_at(posts[COORDINATES].to_numpy(float), area)[1] > outside_km
    unknown = (posts["region"].notna() & ~posts["region"].isin(area.regions)).to_numpy() & ~far
    if unknown.any() and area_was_named:  # then the label is misspelt, and is refused as in training
        place_posts(rows[unknown].assign(latitude=np.nan, longitude=np.nan), area)
    if unknown.any():
        labels = ", ".join(sorted(posts["region"][unknown].unique())[:10])
        logger.warning(
            "%s of %s test posts have a label that no training post has, and count as mistakes: %s.",
            *(f"{unknown.sum():,}", f"{len(posts):,}", labels),
        )
    if far.any():
        logger.warning(
            "%s of %s test posts lie far outside the area. They are scored all the same.",
            *(f"{far.sum():,}", f"{len(posts):,}"),
        )
    return posts


def _at_zero(points: Array) -> Array:
    """Where exports put a post whose place they do not know."""
    return np.asarray((points == 0).all(axis=1))


def _stray_reasons(points: Array, away_km: Array, area: Area, outside_km: float) -> "pd.Series":
    reasons = pd.Series(index=range(len(points)), dtype="str")
    far = np.flatnonzero(away_km > outside_km)
    reasons.iloc[far] = OUTSIDE
    turnable = far[np.abs(points[far, 1]) <= 90]
    reasons.iloc[turnable[regions_at(points[turnable, ::-1], area)[1] <= outside_km]] = SWAPPED
    return reasons.mask(_at_zero(points) & area.has_map, AT_ZERO)


def _refuse_many(posts: pd.DataFrame, reasons: "pd.Series", area: Area | None) -> None:
    if reasons.count() <= STRAY_SHARE * len(posts):
        return
    commonest = reasons.value_counts().idxmax()
    first = np.flatnonzero(reasons == commonest)[:1]
    if commonest == AT_ZERO or area is None:
        fix = "is at (0, 0). Leave coordinates empty where the place is not known."
    elif commonest == HOMELESS:
        fix = "has such a label. Give coordinates to some posts of each label."
    else:
        point = posts[COORDINATES].to_numpy(float)[first]
        fix = (
            f"is at {point_text(point[0])}, {area.locate(point)[1][0]:,.0f} km outside {area.name}. "
            "Check the coordinates, or choose another area."
        )
    raise InputError(
        f"No more than {STRAY_SHARE:.0%} of the posts can be set aside, and it would take "
        f"{_tally(reasons.dropna(), len(posts))}. For one, {_where(posts, first)} {fix}"
    )


def _refuse_swapped_anywhere(posts: pd.DataFrame, points: Array, rows: Array) -> None:
    """With no area to go by, towns tell: Italy's points, swapped, lie in and around the Red Sea."""
    rows = rows[~np.isnan(points[rows, 0]) & ~_at_zero(points[rows])]
    if not len(rows) or (np.abs(points[rows, 1]) > 90).any():
        return
    places = distinct_points(points[rows])[1]
    places = places[:: len(places) // _SWAP_SAMPLE + 1]
    given_km, turned_km = np.median(_km_to_towns(places), axis=1)
    in_towns = turned_km < _IN_TOWN_KM and given_km > _REMOTE_KM
    if in_towns or given_km > max(OUTSIDE_KM, 5 * turned_km):
        raise InputError(
            f"{_where(posts, rows)}: latitude and longitude seem to be swapped. As given, the posts lie "
            f"{given_km:,.0f} km from any town, and {turned_km:,.0f} km the other way round. "
            "Swap the two columns or, if they are right, name the area."
        )


def _swapped_among_others(points: Array) -> Array:
    """Which points are in a group that, the other way round, lies among the rest and much nearer to towns.

    Either sign alone is common: people live far from towns, and Khartoum's mirror image is in Libya.
    """
    from isogloss.geo.choosing import clusters

    place_of_post, places = distinct_points(np.where(_at_zero(points)[:, None], np.nan, points))
    groups = clusters(places, OUTSIDE_KM) if len(places) else np.zeros(0, int)
    if not groups.any():
        return np.zeros(len(points), bool)

    def typical(km: Array) -> Array:
        return pd.Series(km).groupby(groups).transform("median").to_numpy()

    given_km, turned_km = map(typical, _km_to_towns(places))
    swapped = (given_km > np.maximum(_IN_TOWN_KM, 2 * turned_km)) & (np.abs(places[:, 1]) <= 90)
    if swapped.all():
        return np.zeros(len(points), bool)
    swapped &= typical(_km_to(places[~swapped], places[:, ::-1])) <= OUTSIDE_KM
    return np.append(swapped, False)[place_of_post]


def _km_to_towns(places: Array) -> Array:
    """Two rows: how far each place is from a town as given, and the other way round."""
    from isogloss.geo.towns import gazetteer

    both = np.concatenate([places, places[:, ::-1]])
    return _km_to(gazetteer()[COORDINATES].to_numpy(), both).reshape(2, -1)


def _km_to(targets: Array, points: Array) -> Array:
    return haversine(points, targets[Nearest(targets)(points)])


def _tell_of_crowded_point(points: Array) -> None:
    """A corpus of a few towns has a large share at each, so the point must also stand out from the others."""
    place_of_post, places = distinct_points(points)
    counts = np.bincount(place_of_post[place_of_post >= 0])
    if len(counts) and counts.max() >= max(_CROWDED_POSTS, _CROWDED_SHARE * counts.sum(), 2 * counts.mean()):
        logger.warning(
            "%s of the %s posts with coordinates are at one point: %s. If a geocoder put posts there that it "
            "could not place, leave their coordinates empty, or answers will be drawn towards it.",
            *(f"{counts.max():,}", f"{counts.sum():,}", point_text(places[counts.argmax()])),
        )


def _files(posts: pd.DataFrame) -> list[Array]:
    if "file" not in posts:
        return [np.arange(len(posts))]
    return list(posts.groupby("file", observed=True, sort=False).indices.values())


def _tally(reasons: "pd.Series", total: int) -> str:
    kinds = ", ".join(f"{count:,} {reason}" for reason, count in reasons.value_counts().items())
    return f"{len(reasons):,} of {total:,} posts: {kinds}"


def _where(posts: pd.DataFrame, rows: Array) -> str:
    """Name the first of these rows, and count the rest."""
    first = posts.iloc[rows[0]]
    if "file" in posts and "line" in posts:
        place = f"{first['file']}, {first.get('unit', 'line')} {first['line']}"  # Parquet has rows
    else:
        place = f"post {first['id']}" if "id" in posts else f"row {rows[0] + 1}"
    return place + (f" ({len(rows):,} rows in all)" if len(rows) > 1 else "")
