"""An area: its regions, land and towns. It is stored as a folder, which every model carries a copy of."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.geo import meridian
from isogloss.geo.distance import COORDINATES, Nearest, haversine
from isogloss.geo.mask import LandMask
from isogloss.geo.towns import TOWN_COLUMNS, WORDFREQ_CODES, TownNamer

_BORDER_STEP_DEGREES = 0.005
_BORDER_STEPS = 500_000  # longer borders are walked in longer steps
STRAY_SHARE = 0.05  # of the posts: so many may lie outside an area, and be set aside


@dataclass(frozen=True)
class Area:
    """Shapes, centres, mask and towns share one unbroken range of longitude, which may pass ±180."""

    name: str
    regions: list[str]  # sorted; columns of region probabilities follow this order
    outlines: list[str]  # each region's GeoJSON geometry, in WGS 84; none if the area has no map
    centres: Array  # each region's point, for methods that name a region and no more
    mask: LandMask
    towns: pd.DataFrame  # see TOWN_COLUMNS; the largest first
    aliases: dict[str, list[str]] = field(default_factory=dict)  # regions' other names, and postal codes

    @classmethod
    def of_labels(cls, regions: Iterable[str], name: str = "the labels") -> "Area":
        """An area with no map: regions that are names and no more."""
        names = sorted(set(regions))
        towns = pd.DataFrame(columns=list(TOWN_COLUMNS)).astype(TOWN_COLUMNS)
        return cls(name, names, [], np.full((len(names), 2), np.nan), LandMask.empty(), towns)

    @property
    def has_map(self) -> bool:
        return bool(self.outlines)

    def unwrap(self, points: Array) -> Array:
        """The points in the area's own range of longitude."""
        return self.mask.unwrap(points)

    wrap = staticmethod(meridian.wrap)
    wrap_shapes = staticmethod(meridian.wrap_shapes)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        outline = {"region": self.regions, "geojson": self.outlines or [""] * len(self.regions)}
        table = pd.DataFrame(outline | dict(zip(COORDINATES, self.centres.T, strict=True)))
        table.to_parquet(folder / "regions.parquet", compression="zstd")
        self.towns.to_parquet(folder / "towns.parquet", compression="zstd")
        np.save(folder / "land.npy", np.packbits(self.mask.land, axis=1))
        grid = {"corner": self.mask.corner.tolist(), "step": self.mask.step.tolist()}
        about = {"name": self.name, "columns": self.mask.land.shape[1], **grid, "aliases": self.aliases}
        (folder / "area.json").write_text(json.dumps(about), encoding="utf-8")

    @classmethod
    def load(cls, folder: str | Path) -> "Area":
        folder = Path(folder)
        about = json.loads((folder / "area.json").read_bytes())
        land = np.unpackbits(np.load(folder / "land.npy"), axis=1, count=about["columns"]).view(bool)
        regions = pd.read_parquet(folder / "regions.parquet")
        return cls(
            about["name"],
            regions["region"].tolist(),
            [outline for outline in regions["geojson"].tolist() if outline],
            regions[COORDINATES].to_numpy(),
            LandMask(land, np.array(about["corner"]), np.array(about["step"])),
            pd.read_parquet(folder / "towns.parquet"),
            about.get("aliases", {}),
        )

    @property
    def language(self) -> str:
        """The first official language of most of the area's people, coded as wordfreq does, or else empty."""
        people = self.towns.groupby("language")["population"].sum()
        code = str(people.idxmax()) if len(people) else ""
        return WORDFREQ_CODES.get(code, code)

    @cached_property
    def shapes(self) -> Array:
        """Each region's shapely geometry, with x as longitude."""
        import shapely

        shapes = np.asarray(shapely.from_geojson(np.array(self.outlines, dtype=object)))
        shapely.prepare(shapes)
        return shapes

    @cached_property
    def _borders(self) -> tuple[Array, Array, Nearest]:
        import shapely

        step = max(_BORDER_STEP_DEGREES, shapely.length(self.shapes).sum() / _BORDER_STEPS)
        dense = shapely.segmentize(self.shapes, step)
        vertices, owners = shapely.get_coordinates(dense, return_index=True)
        return vertices[:, ::-1], owners, Nearest(vertices[:, ::-1])

    def locate(self, points: Array) -> tuple[Array, Array]:
        """For each point: the index of its region, or of the nearest, and how many km outside it lies.

        The index is -1 for a point of NaNs, and for every point if the area has no map.
        """
        points = self.unwrap(points)
        found, outside_km = containing(self.shapes, points), np.zeros(len(points))
        outside = (found < 0) & ~np.isnan(points[:, 0])
        if self.has_map and outside.any():
            vertices, owners, nearest = self._borders
            closest = nearest(points[outside])
            found[outside] = owners[closest]
            outside_km[outside] = haversine(points[outside], vertices[closest])
        return found, outside_km

    def region_indices(self, names: "pd.Series") -> Array:
        """Each name's place in `regions`, or -1 where it is missing."""
        return np.asarray(pd.Index(self.regions).get_indexer(names))

    @cached_property
    def _town_namer(self) -> TownNamer:
        return TownNamer(self.towns)

    def nearest_towns(self, points: Array) -> Array:
        """The name of the town nearest to each point; empty where the gazetteer has none in the area."""
        return self._town_namer(points)


def containing(shapes: Array, points: Array) -> Array:
    """The index of the first shape that holds each point, or -1."""
    import shapely

    found = np.full(len(points), -1)
    west_to_east = np.argsort(points[:, 1])
    latitudes, longitudes = points[west_to_east, 0], points[west_to_east, 1]
    for index, (west, south, east, north) in enumerate(shapely.bounds(shapes)):
        strip = slice(np.searchsorted(longitudes, west), np.searchsorted(longitudes, east, side="right"))
        rows = west_to_east[strip][(latitudes[strip] >= south) & (latitudes[strip] <= north)]
        rows = rows[found[rows] < 0]
        found[rows[shapely.intersects_xy(shapes[index], points[rows, 1], points[rows, 0])]] = index
    return found
