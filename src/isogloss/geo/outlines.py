"""The outline of any set of cells, traced along a mosaic's edges. A union of polygons takes far longer."""

import numpy as np
import pyarrow as pa

from isogloss.arrays import Array
from isogloss.compiling import compiled
from isogloss.geo.mosaic import Edges, Mosaic
from isogloss.tables.gis import Encoding, MultiPolygons

_OUTSIDE = -1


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
