"""The outline of any set of cells, traced along a mosaic's edges. Shapely's union takes 12 times as long."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import shapely

from isogloss.arrays import Array
from isogloss.compiled import compiled
from isogloss.geo.meridian import polygons_of, wrap_shapes
from isogloss.tables.gis import Encoding, MultiPolygons

DECIMALS = 4  # of a degree: about ten metres
NO_TILE = -1
_GRID = 10.0**-DECIMALS
_TOLERANCE = 0.04  # how far a border may move, as a share of the width of the smaller cell beside it
_GAP = 0.2  # a gap between regions is closed if it is narrower than this share of a usual cell's width

_OUTSIDE = -1


class Edges(NamedTuple):
    """Each border from one junction to the next, once in each direction: a half-edge structure."""

    left: Array  # the tile on that side, or `NO_TILE`
    right: Array
    onward: Array  # the sharpest turn to the right at the edge's end
    reverse: Array
    swept: Array  # the edge's term in the shoelace formula
    starts: Array  # edge e has the corners from starts[e] up to starts[e + 1]


@dataclass(frozen=True)
class Mosaic:
    """A tile is one polygon of a cell. All lie between -180 and 180."""

    corners: Array  # x and y along each edge, less its last point
    edges: Edges
    cells_of_tiles: Array
    stand_ins: Array  # for each cell: itself, or the nearest if it is too thin to have a tile

    @classmethod
    def of(cls, cell_shapes: Array) -> Self:
        cell_shapes = np.array([shapely.multipolygons(polygons_of(shape)) for shape in cell_shapes])
        usual_width = np.median(np.sqrt(shapely.area(cell_shapes)))
        cleaned = shapely.coverage_clean(cell_shapes, gap_width=_GAP * usual_width)
        # Simplified borders may cross, so the polygons are found anew from the lines.
        borders = _noded(shapely.boundary(wrap_shapes(_enclosed(_simple_borders(cleaned)))))
        tiles = _enclosed(borders)
        found, owners = shapely.STRtree(shapely.point_on_surface(tiles)).query(
            wrap_shapes(cleaned), predicate="intersects"
        )[::-1]
        found, first = np.unique(found, return_index=True)
        tiles, owners = tiles[found], owners[first]
        stand_ins = np.arange(len(cell_shapes))
        lost = np.setdiff1d(stand_ins, owners)
        spots = shapely.point_on_surface(wrap_shapes(cell_shapes[lost]))
        stand_ins[lost] = owners[shapely.STRtree(tiles).nearest(spots)]
        return cls(*_edges(borders, tiles), owners, stand_ins)

    def tiles_of(self, chosen: Array) -> Array:
        """From rows × cells to rows × tiles, of booleans."""
        chosen = chosen.copy()
        for cell in np.flatnonzero(self.stand_ins != np.arange(len(self.stand_ins))):
            chosen[:, self.stand_ins[cell]] |= chosen[:, cell]
        return chosen.take(self.cells_of_tiles, axis=1)


def _noded(lines: Array) -> Array:
    """The same lines on the grid, each once, and broken only where three or more meet."""
    return np.asarray(shapely.get_parts(shapely.line_merge(shapely.union_all(lines, grid_size=_GRID))))


def _enclosed(borders: Array) -> Array:
    return np.asarray(shapely.get_parts(shapely.polygonize(borders)))


def _simple_borders(shapes: Array) -> Array:
    """By Douglas and Peucker's method. An islet that is narrower than the tolerance shrinks to a line."""
    borders = _noded(shapely.boundary(shapes))
    middles = shapely.line_interpolate_point(borders, 0.5, normalized=True)
    cells, beside = shapely.STRtree(middles).query(shapes, predicate="dwithin", distance=2 * _GRID)
    widths = np.sqrt(shapely.area(shapes))
    narrowest = np.full(len(borders), widths.max())
    np.minimum.at(narrowest, beside, widths[cells])
    return _noded(shapely.simplify(borders, _TOLERANCE * narrowest, preserve_topology=False))


def _edges(borders: Array, tiles: Array) -> tuple[Array, Edges]:
    tile_left_of = {
        step: number
        for number, tile in enumerate(shapely.orient_polygons(tiles))
        for ring in shapely.get_rings(tile)
        for step in pairwise(_grid_points(ring))
    }
    paths = [way for path in map(_grid_points, borders) for way in (path, path[::-1])]
    reverse = np.arange(len(paths)).reshape(-1, 2)[:, ::-1].ravel()
    left = np.array([tile_left_of.get((path[0], path[1]), NO_TILE) for path in paths])

    leaving: dict[tuple[int, int], list[int]] = {}
    headings = np.array([np.subtract(path[1], path[0]) for path in paths])
    for edge in np.argsort(np.arctan2(headings[:, 1], headings[:, 0])):
        leaving.setdefault(paths[edge][0], []).append(edge)
    onward = np.empty(len(paths), int)
    for anticlockwise in leaving.values():
        onward[reverse[anticlockwise]] = np.roll(anticlockwise, -1)

    swept = np.array([sum(a[0] * b[1] - b[0] * a[1] for a, b in pairwise(path)) for path in paths])
    starts = np.cumsum([0, *(len(path) - 1 for path in paths)])
    corners = np.array([point for path in paths for point in path[:-1]]) / 10**DECIMALS
    return corners, Edges(left, left[reverse], onward, reverse, swept, starts)


def _grid_points(line: Any) -> list[tuple[int, int]]:
    """In whole steps of the grid, so that they compare and add up exactly."""
    return [(x, y) for x, y in np.rint(shapely.get_coordinates(line) / _GRID).astype(int).tolist()]


class Outlines:
    """Each is a valid MultiPolygon, wound and cut at the 180th meridian as RFC 7946 asks."""

    def __init__(self, cell_shapes: Array) -> None:
        self._mosaic = Mosaic.of(cell_shapes)
        self._encoder = MultiPolygons(self._mosaic.corners)

    def __call__(self, chosen: Array, encoding: Encoding) -> pa.Array:
        """For each row of booleans, one for each cell."""
        corners, rings = _trace(self._mosaic.tiles_of(chosen), self._mosaic.edges)
        rows, patches, areas, ends = rings.T
        is_hole = areas < 0
        order = np.lexsort((is_hole, patches, rows))
        ordered = pa.LargeListArray.from_arrays(np.append(0, ends), corners).take(order)
        shells = np.flatnonzero(~is_hole[order])
        row_starts = np.searchsorted(rows[order][shells], np.arange(len(chosen) + 1))
        offsets = ordered.offsets.to_numpy(), np.append(shells, len(order)), row_starts
        return self._encoder(ordered.values, offsets, encoding)


@compiled
def _trace(chosen: Array, edges: Edges) -> tuple[Array, Array]:
    """All rings' corners; and for each ring its row, its patch, twice its signed area, and where it ends.

    A ring has its patch on the left. It turns right wherever it can, and so never touches itself.
    """
    left, right, onward, reverse, swept, starts = edges
    corners, rings = [np.int32(0) for _ in range(0)], [(0, 0, 0, 0) for _ in range(0)]
    for row in range(len(chosen)):
        patches = _patches(chosen[row], left, right)
        walked = np.zeros(len(left), np.bool_)
        for first in range(len(left)):
            patch = patches[left[first]]
            if patch == _OUTSIDE or patches[right[first]] == patch or walked[first]:
                continue
            edge, area = first, 0
            while not walked[edge]:
                walked[edge] = True
                area += swept[edge]
                for corner in range(starts[edge], starts[edge + 1]):
                    corners.append(np.int32(corner))
                edge = onward[edge]
                while patches[left[edge]] != patch:
                    edge = onward[reverse[edge]]
            corners.append(np.int32(starts[first]))
            rings.append((row, patch, area, len(corners)))
    return np.array(corners), np.array(rings)


@compiled
def _patches(chosen: Array, left: Array, right: Array) -> Array:
    """Chosen tiles share a number if borders join them, by union-find. The last place is for `NO_TILE`."""
    patches = np.full(len(chosen) + 1, _OUTSIDE)
    for tile in range(len(chosen)):
        if chosen[tile]:
            patches[tile] = tile
    for edge in range(0, len(left), 2):  # each is followed by its reverse
        one, other = patches[left[edge]], patches[right[edge]]
        if one != _OUTSIDE and other != _OUTSIDE:
            while patches[one] != one:
                one = patches[one]
            while patches[other] != other:
                other = patches[other]
            patches[max(one, other)] = min(one, other)
    for tile in range(len(chosen)):  # each points to an earlier one, which is settled by now
        if chosen[tile]:
            patches[tile] = patches[patches[tile]]
    return patches
