import geopandas
import shapely

from isogloss.geo.boundaries import build_area
from isogloss.posts.read import read_posts


def test_a_post_just_across_the_180th_meridian_is_next_to_the_area(tmp_path):
    island = geopandas.GeoDataFrame({"name": ["east"]}, geometry=[shapely.box(179, -17, 180, -16)], crs=4326)
    island.to_file(tmp_path / "island.geojson")
    (tmp_path / "posts.csv").write_text("text,lat,lon\nbula,-16.5,179.9\nvinaka,-16.5,-179.9\n")
    posts = read_posts(tmp_path / "posts.csv", build_area(tmp_path / "island.geojson"))
    assert posts[["region", "longitude"]].to_numpy().tolist() == [["east", 179.9], ["east", -179.9]]
