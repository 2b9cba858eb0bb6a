"""Experiments that give little more than a name and their data."""

import pandas as pd
import pytest
from helpers.project import Project, jobs_in

from isogloss.geo.distance import COORDINATES
from isogloss.posts.sample import SAMPLE

TRAIN, TEST = (pd.read_csv(SAMPLE / f"{split}.tsv", sep="\t") for split in ("dev", "test"))
SCORES = "results/mine/scores.tsv"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, {"name": "mine", "data": {"train": "train.csv", "test": "test.csv"}})


def test_points_give_the_area_and_only_training_strays_are_set_aside(project):
    for name, posts in {"train.csv": TRAIN[:200], "test.csv": TEST[:30]}.items():
        posts = posts[["text", *COORDINATES]].copy()
        posts.loc[3, COORDINATES] = (40.7, -74.0)
        posts.to_csv(project.folder / name, index=False)
    printed = project.run(SCORES, "--cores", "1", data={"unlabelled": "test.csv"})
    assert "Area: the land near the posts, in Italy" in printed
    assert "Standard language: it (from the posts)" in printed
    assert "Set aside 1 of 200 posts: 1 far outside the area" in printed
    assert pd.read_csv(project.results / "strays.tsv", sep="\t")["line"].tolist() == [5]
    scores = project.scores().set_index(["split", "method"])
    assert scores.loc["test", "n"].to_dict() == {"most_frequent": 30, "centroid": 30, "atlas": 30}
    notes = {("test", "atlas"): "30 of these texts were read unlabelled in training"}
    assert scores["data"].dropna().to_dict() == notes


def test_labels_alone_are_scored_and_a_method_that_needs_points_says_so_first(project):
    train, test = (
        posts[["text"]].assign(region="of " + posts["region"]) for posts in (TRAIN[:200], TEST[:30])
    )
    train.to_csv(project.folder / "train.csv", index=False)
    test.loc[0, "region"] = "Elsewhere"
    test.to_csv(project.folder / "test.csv", index=False)

    refused = project.run("--cores", "1", fails=True, run=["logreg", "knn"])
    assert "These methods need points, and the training posts give only labels: knn." in refused
    assert "Area: no map" in refused and not [job for job in jobs_in(refused) if job.startswith("train")]

    project.run("--cores", "1")
    scores = project.scores().query("split == 'test'")
    assert scores["method"].tolist() == ["most_frequent", "atlas"] and set(scores["n"]) == {30}
    assert scores["macro_f1"].notna().all() and scores["mean_km"].isna().all()
    assert (project.results / "report.html").exists()


def test_the_config_names_the_columns(project):
    for name, posts in {"train.csv": TRAIN[:200], "test.csv": TEST[:30]}.items():
        posts[["text", *COORDINATES]].to_csv(project.folder / name, index=False, header=False)
    TEST[:30][COORDINATES].to_csv(project.folder / "theirs.csv", index=False)
    names = {"columns": ["text", "north", "east"], "latitude_column": "north", "longitude_column": "east"}
    outside = {"theirs": {"test": "theirs.csv"}}
    project.run(SCORES, "--cores", "1", run=["centroid"], data=names, outside=outside)
    scores = project.scores().set_index(["split", "method"])
    assert scores.loc[("test", "theirs"), ["n", "mean_km"]].tolist() == pytest.approx([30, 0], abs=1e-3)
