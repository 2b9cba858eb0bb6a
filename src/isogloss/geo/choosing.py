"""An area for posts that come with none: from their points, their labels, or both."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from isogloss.arrays import Array
from isogloss.errors import InputError
from isogloss.geo.area import STRAY_SHARE, Area
from isogloss.geo.boundaries import assemble_area, divisions_at, named_apart, shipped_regions, world
from isogloss.geo.distance import (
    EARTH_RADIUS_KM,
    KM_PER_DEGREE,
    Nearest,
    distinct_points,
    east_scale,
    haversine,
    unit_vectors,
)
from isogloss.geo.meridian import middle_longitude, polygons_of, shifted, unwrap
from isogloss.geo.names import speller, unify_labels

MOST_DIVISIONS = 64
_FEW = 0.01  # of the posts: fewer do not bring a far-off place, or the edge of a country, into the area
_MAIN_COUNTRY = 0.8  # of the posts: a country with this many is divided, however many the divisions are
_LINK_KM = (200, 1500)
_REACH_KM = (50, 500)
_OVER_THE_BORDER_KM = 20
_WHOLE_SHARE = 0.6  # a division with this much of its land near posts is kept whole

_MOST_SQUARES = 2000
_MOST_SITES = 20_000
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))  # its multiples never repeat, and spread evenly


@dataclass(frozen=True)
class Choice:
    area: Area
    description: str  # one line, for the user


def choose_area(points: Array | None = None, labels: "pd.Series | None" = None) -> Choice:
    """`points` has NaNs, and `labels` nulls, for the posts that lack one."""
    if points is None:
        points = np.full((0 if labels is None else len(labels), 2), np.nan)
    labels = unify_labels(pd.Series(np.full(len(points), None) if labels is None else labels, dtype="str"))
    posts = pd.DataFrame({"latitude": points[:, 0], "longitude": points[:, 1], "label": labels.array})
    names = sorted(labels.dropna().unique())
    located = posts[~np.isnan(points[:, 0])]
    if names and located.empty:
        return _italian_regions(names) or _without_map(names, "the posts have no coordinates")
    if located.empty:
        raise InputError("No post has a region or coordinates, so there is nothing to learn from.")

    on_land = located.assign(division=divisions_at(_points(located))).query("division >= 0")
    if on_land.empty:
        raise InputError(
            "Every post lies at sea. Check the coordinates, or give a boundary file as the area."
        )
    spare = STRAY_SHARE * len(posts) - (len(located) - len(on_land))
    kept = _without_far_off(on_land, spare)
    if not names:
        return _from_points(kept)

    kept = pd.concat([kept, _namesake_divisions(sorted(set(names) - set(kept["label"])), kept)])
    if len(_namesake_divisions(names, kept)) == len(names):  # the regions are divisions, so add the others
        unnamed = ~kept["division"].isin(kept["division"][kept["label"].notna()])
        kept["label"] = kept["label"].mask(unnamed, kept["division"].map(world()["name"]))
    homeless = posts["label"].notna() & ~posts["label"].isin(kept["label"])
    lost = posts.index.isin(located.index.difference(kept.index))
    if (homeless & ~lost).any() and (homeless | lost).mean() > STRAY_SHARE:
        return _without_map(names, f"no post of {posts['label'][homeless].iloc[0]!r} has coordinates")
    return _from_points_and_labels(kept) if kept["label"].notna().any() else _from_points(kept)


def _italian_regions(labels: list[str]) -> Choice | None:
    """Labels that all name regions of Italy get those regions' land, since the atlas brings posts from it."""
    italy = shipped_regions("italy")
    regions = pd.Series(map(speller(italy["name"].tolist()), labels), labels).drop_duplicates()
    if regions.isna().any():
        return None
    shapes = italy.set_index("name")["geometry"][regions].to_numpy()
    area = assemble_area("italy", pd.DataFrame({"name": regions.index, "geometry": shapes}))
    return Choice(area, f"Area: the land that the labels name in Italy. {_count(len(regions))}.")


def _without_map(names: list[str], reason: str) -> Choice:
    return Choice(Area.of_labels(names), f"Area: no map, as {reason}. {_count(len(names))}, from the labels.")


def _from_points(posts: pd.DataFrame) -> Choice:
    land, _ = _land_near(posts)
    countries = land.groupby("country_name", sort=False)["posts"].sum()
    if len(land) <= MOST_DIVISIONS or len(countries) == 1:
        divided, kind = countries.index, "the first-level divisions"
    elif countries.max() >= _MAIN_COUNTRY * countries.sum():
        divided, kind = (
            [countries.idxmax()],
            f"the divisions of {countries.idxmax()}, and the other countries",
        )
    else:
        divided, kind = [], "the countries"
    split = land["country_name"].isin(divided)
    whole = [
        {"name": name, "country": own["country"].iloc[0], "geometry": _joined(own["geometry"]), "aliases": []}
        for name, own in land[~split].groupby("country_name")
    ]
    regions = named_apart(pd.DataFrame([*land[split].to_dict("records"), *whole]))
    return _choice(land, regions, kind)


def _from_points_and_labels(posts: pd.DataFrame) -> Choice:
    land, middle = _land_near(posts)
    labelled = posts.dropna(subset="label")
    points = unwrap(_points(labelled), middle)
    regions = share_out(
        _joined(land["geometry"]), points, labelled["label"].to_numpy(), _reach_km(posts) / 10
    )
    return _choice(land, regions, "the labels, each with the land nearest to its posts")


def _choice(land: pd.DataFrame, regions: pd.DataFrame, kind: str) -> Choice:
    countries = land.groupby("country_name")["posts"].sum().sort_values(ascending=False, kind="stable").index
    named = [*countries[:3], f"{len(countries) - 3} more countries"] if len(countries) > 4 else [*countries]
    name = " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
    description = f"Area: the land near the posts, in {name}. {_count(len(regions))}: {kind}."
    return Choice(assemble_area(name, regions), description)


def _count(regions: int) -> str:
    return "1 region" if regions == 1 else f"{regions:,} regions"


def _points(posts: pd.DataFrame) -> Array:
    return posts[["latitude", "longitude"]].to_numpy()


def _spread_km(posts: pd.DataFrame) -> float:
    """The distance from their middle within which nine posts in ten lie."""
    points = _points(posts)
    x, y, z = np.median(unit_vectors(points), axis=0)
    middle = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
    # In steps, so that the grid does not depend on any one post's position.
    return float(np.quantile(haversine(points, middle), 0.9).round(-1))


def _reach_km(posts: pd.DataFrame) -> float:
    return float(np.clip(_spread_km(posts) / 4, *_REACH_KM))


def _without_far_off(posts: pd.DataFrame, spare: float) -> pd.DataFrame:
    """Drop small clusters far from the rest, the smallest first, up to `spare` posts."""
    cluster = pd.Series(clusters(_points(posts), np.clip(_spread_km(posts) / 2, *_LINK_KM)), posts.index)
    sizes = cluster.value_counts().sort_values(kind="stable")
    homes = cluster.groupby(posts["label"]).value_counts().groupby(level=0).head(1).index.get_level_values(1)
    small = sizes[~sizes.index.isin(homes) & (sizes < max(_FEW * len(posts), 2))]
    small = small[small.index != sizes.index[-1]]
    return posts[~cluster.isin(small.index[small.cumsum() <= spare])]


def _namesake_divisions(labels: list[str], posts: pd.DataFrame) -> pd.DataFrame:
    """A stand-in post for each of these labels that names a division of the posts' countries."""
    countries = world()["country"].iloc[posts["division"].unique()]
    divisions = world()[world()["country"].isin(countries)].drop_duplicates("name", keep=False)
    spelled = speller(
        divisions["name"].tolist(), dict(zip(divisions["name"], divisions["aliases"], strict=True))
    )
    found = pd.DataFrame({"label": labels, "name": map(spelled, labels)}, dtype="str")
    found = found.merge(divisions.reset_index(names="division"), on="name")
    longitudes, latitudes = shapely.get_coordinates(shapely.point_on_surface(found["geometry"].to_numpy())).T
    stand_ins = found[["label", "division"]].assign(latitude=latitudes, longitude=longitudes)
    return stand_ins.set_axis(-1 - stand_ins.index)


def _land_near(posts: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """The divisions, cut to the land near posts, and the longitude about which they are unwrapped."""
    divisions = world().assign(posts=np.bincount(posts["division"], minlength=len(world())))
    main = divisions.groupby("country")["posts"].transform("sum") >= _FEW * len(posts)
    divisions = divisions[main | divisions.index.isin(_divisions_abroad(posts, divisions[main]))]

    middle = middle_longitude(posts["longitude"].to_numpy(), posts["longitude"].to_numpy())
    near = surroundings(unwrap(_points(posts), middle), _reach_km(posts))
    shapely.prepare(near)
    shapes = [_cut(row.geometry, near, middle, row.posts > 0) for row in divisions.itertuples()]
    land = divisions.assign(geometry=shapes)[shapely.area(shapes) > 0]
    return land, middle


def _divisions_abroad(posts: pd.DataFrame, main: pd.DataFrame) -> Array:
    """Those of the other countries that hold posts. Posts just over the border count as inside it."""
    abroad = posts[~posts["division"].isin(main.index)]
    if main.empty or abroad.empty:
        return np.asarray(abroad["division"].unique())
    border = shapely.get_coordinates(shapely.segmentize(main["geometry"].to_numpy(), 0.1))[:, ::-1]
    square_of, centres, _ = on_grid(_points(abroad), 2, most=len(abroad))
    away_km = haversine(centres, border[Nearest(border)(centres)])[square_of]
    return np.asarray(abroad["division"][away_km > _OVER_THE_BORDER_KM].unique())


def _cut(
    division: shapely.Geometry, near: shapely.Geometry, middle: float, has_posts: bool
) -> shapely.Geometry:
    """What the area keeps of a division. One with no post and little land near any is left out."""
    parts = shapely.get_parts(division)
    turns = np.round((shapely.bounds(parts)[:, 0] - middle) / 360)
    if turns.any():
        parts = shapely.get_parts(shapely.union_all(list(map(shifted, parts, -360 * turns))))
    touched = shapely.multipolygons(parts[shapely.intersects(near, parts)])
    if touched.is_empty or near.contains(touched):
        return touched
    inside = shapely.multipolygons(polygons_of(touched & near))
    if inside.area >= _WHOLE_SHARE * touched.area:
        return touched
    return inside if has_posts else shapely.MultiPolygon()


def _joined(shapes: "pd.Series") -> shapely.Geometry:
    return shapely.union_all(shapes.to_numpy())


def on_grid(points: Array, km: float, most: int = _MOST_SQUARES) -> tuple[Array, Array, float]:
    """Each point's square, the squares' centres, and their height: `km`, or more if they exceed `most`."""
    while True:
        step = km / KM_PER_DEGREE
        square_of, squares = distinct_points(np.floor(points / step))
        if len(squares) <= most:
            return square_of, np.clip((squares + 0.5) * step, [-90, -np.inf], [90, np.inf]), km
        km *= 1.5


def clusters(points: Array, link_km: float) -> Array:
    """Single-linkage clustering: points share a number if steps of about `link_km` join them."""
    square_of, centres, km = on_grid(points, link_km / 4)
    pairs = KDTree(unit_vectors(centres) * EARTH_RADIUS_KM).query_pairs(
        max(link_km, 2 * km), output_type="ndarray"
    )
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(centres), len(centres)))
    return np.asarray(connected_components(links, directed=False)[1][square_of])


def surroundings(points: Array, reach_km: float) -> shapely.Geometry:
    """All that lies within about `reach_km` of a point."""
    _, centres, km = on_grid(points, reach_km / 2)
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    radius = max(reach_km, 2 * km) / KM_PER_DEGREE
    squeeze = np.cos(np.radians(centres[:, :1])).clip(0.2)
    rims = [centres[:, 1:] + radius * np.cos(angles) / squeeze, centres[:, :1] + radius * np.sin(angles)]
    return shapely.union_all(shapely.polygons(np.stack(rims, axis=-1)))


def share_out(land: shapely.Geometry, points: Array, labels: Array, grid_km: float) -> pd.DataFrame:
    """`name, geometry`: for each label, the land nearest to the grid squares in which it is the commonest."""
    square_of, centres, km = on_grid(points, grid_km, _MOST_SITES)
    step = km / KM_PER_DEGREE
    counts = pd.DataFrame({"square": square_of, "name": labels}).groupby(["square", "name"]).size()
    ranked = counts.sort_values(ascending=False, kind="stable").reset_index()
    winners = ranked.drop_duplicates("square")
    # A label that leads nowhere gets a wedge of the square that holds most of its posts.
    others = ranked[~ranked["name"].isin(winners["name"])].drop_duplicates("name")
    angles = others.groupby("square").cumcount().to_numpy() * _GOLDEN_ANGLE
    beside = centres[others["square"]] + step / 4 * np.column_stack([np.sin(angles), np.cos(angles)])
    sites = np.concatenate([centres[winners["square"]], beside])[:, ::-1]
    names = pd.concat([winners["name"], others["name"]], ignore_index=True)

    tiles = _voronoi(sites, land)
    shapely.prepare(land)
    shapes = {}
    for name, rows in names.groupby(names).indices.items():
        nearest = shapely.union_all(tiles[rows])
        own = nearest if land.contains(nearest) else nearest & land
        if own.area == 0:  # its posts are on an island that the outlines lack
            own = nearest & shapely.Point(sites[rows[0]]).buffer(step / 2)
        shapes[name] = shapely.multipolygons(polygons_of(own))
    return pd.DataFrame({"name": list(shapes), "geometry": list(shapes.values())})


def _voronoi(sites: Array, land: shapely.Geometry) -> Array:
    squeeze = np.array([east_scale(sites[:, 1].mean()), 1])
    frame = shapely.box(*(np.reshape(land.bounds, (2, 2)) * squeeze).ravel())
    # Four sites on one circle, as a grid has everywhere, can give broken tiles.
    shaken = sites * squeeze + np.random.default_rng(0).uniform(-1e-5, 1e-5, sites.shape)
    tiles = shapely.get_parts(
        shapely.voronoi_polygons(shapely.multipoints(shaken), extend_to=frame, ordered=True)
    )
    return np.asarray(shapely.make_valid(shapely.transform(tiles, lambda xy: xy / squeeze)))
