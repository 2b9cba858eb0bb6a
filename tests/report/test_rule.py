import yaml
from helpers.land import make_posts, write_boundary
from helpers.project import Project

from isogloss.tables.write import write_table


def test_snakemake_tracks_the_figures_and_shows_their_captions(tmp_path):
    write_table(make_posts(90, 0), tmp_path / "posts.csv")
    area = write_boundary(tmp_path).name
    settings = {"name": "mine", "area": area, "data": {"train": "posts.csv"}, "run": ["centroid"]}
    project = Project(tmp_path, settings)
    project.run("--cores=1")
    figure = tmp_path / "results/mine/report/figures/errors.png"
    drawn = figure.read_bytes()
    figure.unlink()
    project.settings = yaml.safe_load((project.results / "config.yaml").read_bytes())
    project.run("--cores=1")
    assert figure.read_bytes() == drawn
    project.run("--cores=1", "--report", "snakemake.html")
    listed = (tmp_path / "snakemake.html").read_text(encoding="utf-8")
    assert "Where posts were placed" in listed and "F1 by region" in listed
