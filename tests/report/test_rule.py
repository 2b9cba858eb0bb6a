import subprocess
import sys

import yaml
from report.land import make_posts, write_boundary

from isogloss.files import ROOT
from isogloss.posts.write import write_table


def test_snakemake_tracks_the_figures_and_shows_their_captions(tmp_path):
    write_table(make_posts(90, 0), tmp_path / "posts.csv")
    area = write_boundary(tmp_path).name
    settings = {"name": "mine", "area": area, "data": {"train": "posts.csv"}, "run": ["centroid"]}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(settings))

    def snakemake(config, *arguments):
        command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--configfile", config]
        done = subprocess.run(
            [*command, "--cores=1", *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    snakemake("mine.yaml")
    figure = tmp_path / "results/mine/report/figures/errors.png"
    drawn = figure.read_bytes()
    figure.unlink()
    snakemake("results/mine/config.yaml")
    assert figure.read_bytes() == drawn
    snakemake("results/mine/config.yaml", "--report", "snakemake.html")
    listed = (tmp_path / "snakemake.html").read_text(encoding="utf-8")
    assert "Where posts were placed" in listed and "F1 by region" in listed
