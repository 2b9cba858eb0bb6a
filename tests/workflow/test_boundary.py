import geopandas as gpd
import pandas as pd
from shapely import box
from workflow.project import Project


def test_a_changed_boundary_reaches_the_results_in_one_run(tmp_path):
    (tmp_path / "posts.csv").write_text("text,latitude,longitude\nciao,45.5,9.5\nsalve,45.5,10.5\n")
    data = {"train": "posts.csv", "dev": "posts.csv"}
    project = Project(tmp_path, {"name": "mine", "area": "area.geojson", "data": data})
    for border, regions in [(10, ["West", "East"]), (10.8, ["West", "West"])]:
        halves = [box(9, 45, border, 46), box(border, 45, 11, 46)]
        gpd.GeoDataFrame({"name": ["West", "East"]}, geometry=halves, crs=4326).to_file(
            tmp_path / "area.geojson"
        )
        project.run("results/mine/posts/train.parquet", "--cores", "1")
        assert pd.read_parquet(project.results / "posts" / "train.parquet")["region"].tolist() == regions
