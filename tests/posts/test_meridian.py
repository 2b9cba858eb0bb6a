import geopandas
import pytest
import shapely

from isogloss.errors import InputError
from isogloss.geo.boundary import build_area
from isogloss.posts.read import read_posts


def test_a_post_just_across_the_180th_meridian_is_refused(tmp_path):
    island = geopandas.GeoDataFrame({"name": ["east"]}, geometry=[shapely.box(179, -17, 180, -16)], crs=4326)
    island.to_file(tmp_path / "island.geojson")
    (tmp_path / "posts.csv").write_text("text,lat,lon\nbula,-16.5,179.9\nvinaka,-16.5,-179.9\n")
    with pytest.raises(InputError, match=r"line 3: .*180th meridian"):
        read_posts(tmp_path / "posts.csv", build_area(tmp_path / "island.geojson"))
