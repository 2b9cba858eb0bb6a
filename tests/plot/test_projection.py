from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from pyproj import Geod

from isogloss.plot.projection import Projection


@pytest.mark.parametrize("west", [120, 10, -130])
def test_an_area_of_any_width_keeps_its_sizes_and_has_north_at_the_top(west):
    shapes = np.array([shapely.box(west, 30, west + 10, 40), shapely.box(140, -30, 150, -20)])
    projection = Projection.whole(SimpleNamespace(shapes=shapes))
    true = [Geod(ellps="WGS84").geometry_area_perimeter(shape.segmentize(0.1))[0] for shape in shapes]
    assert shapely.area(projection.shapes(shapes)) == pytest.approx(true, rel=1e-3)
    south, north = projection.points(np.array([[30, west], [40, west]]))
    assert north[1] - south[1] > 600_000
