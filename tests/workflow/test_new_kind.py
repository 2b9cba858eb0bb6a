import shutil
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers.land import make_posts, write_boundary
from helpers.project import Project, copy_checkout

from isogloss.tables.write import write_table


def test_a_kind_in_one_file_runs_through_the_workflow_and_the_report(tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    shutil.copy(Path(__file__).with_name("toy_kind.py"), checkout / "src/isogloss/models/kinds")
    train, dev = make_posts(30, 0), make_posts(30, 1)
    write_table(train, tmp_path / "train.csv")
    write_table(dev, tmp_path / "dev.csv")
    settings = {
        "name": "mine",
        "area": write_boundary(tmp_path).name,
        "data": {"train": "train.csv", "dev": "dev.csv"},
        "methods": {"mine": {"kind": "toy", "post": 1}},
        "run": ["mine"],
    }
    project = Project(tmp_path, settings, checkout)
    project.run("--cores=1")

    predicted = pd.read_parquet(project.results / "predictions/mine/dev.parquet")
    assert set(predicted["region"]) == {train["region"][1]} != {train["region"][0]}
    # Of three equal regions, one has precision 1/3 and recall 1.
    assert project.scores()["macro_f1"].item() == pytest.approx(1 / 6, abs=1e-4)
    page = BeautifulSoup((project.results / "report.html").read_bytes(), "html.parser")
    assert [cell.text.split()[0] for cell in page.find(id="scores")("td")[:2]] == ["mine", "0.1667"]
    card = (project.results / "models/mine/README.md").read_text(encoding="utf-8")
    assert "One post's region." in card and '"post": 1' in card and "macro F1 0.1667" in card

    misspelt = project.run("--dry-run", fails=True, methods={"mine": {"posts": 2}})
    assert "Unknown key 'methods.mine.posts' in the config. Did you mean 'post'?" in misspelt
    assert "train:mine" not in project.plan(seed=5, metric="median_km")
