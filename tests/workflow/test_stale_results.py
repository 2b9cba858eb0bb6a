"""Ways in which a run could succeed and leave the results of an earlier experiment."""

import os
import shutil
import signal

import geopandas as gpd
import pandas as pd
import pytest
from helpers.project import Project, copy_checkout, jobs_in
from helpers.waiting import wait_for
from shapely import box

import isogloss
from isogloss.files import ROOT

POSTS = "text,latitude,longitude\nciao,45.5,9.25\nsalve,45.5,10.25\n"
MOVED = POSTS.replace("45.5", "45.75")
SCORES, PREDICTED = "results/mine/scores.tsv", "results/mine/predictions/centroid/dev.parquet"
LOCATED, MODEL = "results/mine/located/corpus.parquet", "results/mine/models/centroid"


def draw(path, border=10, names=("West", "East")):
    halves = [box(9, 45, border, 46), box(border, 45, 11, 46)]
    gpd.GeoDataFrame({"name": names}, geometry=halves, crs=4326).to_file(path)


@pytest.fixture
def project(tmp_path):
    draw(tmp_path / "area.geojson")
    for name in ("train.csv", "dev.csv"):
        (tmp_path / name).write_text(POSTS)
    data = {"train": "train.csv", "dev": "dev.csv"}
    return Project(tmp_path, {"name": "mine", "area": "area.geojson", "data": data, "run": ["centroid"]})


def built(project, target, column, **changes):
    project.run(target, "--cores", "1", **changes)
    return pd.read_parquet(project.folder / target)[column].tolist()


def regions(project, **changes):
    return built(project, "results/mine/posts/train.parquet", "region", **changes)


def test_a_changed_boundary_reaches_the_posts(project):
    assert regions(project) == ["West", "East"]
    draw(project.folder / "area.geojson", border=10.8)
    assert regions(project) == ["West", "West"]


def test_a_shapefile_s_names_are_watched_in_upper_case_too(project):
    for name, names in [("old", ("West", "East")), ("new", ("Left", "Right"))]:
        draw(project.folder / f"{name}.shp", names=names)
    for part in project.folder.glob("old.*"):
        part.rename(part.with_name(part.name.upper()))
    assert regions(project, area="OLD.SHP") == ["West", "East"]
    (project.folder / "new.dbf").replace(project.folder / "OLD.DBF")
    assert regions(project, area="OLD.SHP") == ["Left", "Right"]


def test_a_failed_run_fails_again_until_its_cause_is_gone(project):
    assert built(project, PREDICTED, "latitude") == [45.5, 45.5]
    (project.folder / "train.csv").write_text(MOVED + "uè,north,9\n")
    for _ in range(2):
        assert "train.csv, line 4" in project.run(PREDICTED, "--cores", "1", fails=True)
    (project.folder / "train.csv").write_text(MOVED)
    assert built(project, PREDICTED, "latitude") == [45.75, 45.75]


@pytest.mark.parametrize("stop", ["failure", signal.SIGINT, signal.SIGKILL])
def test_the_last_good_model_stays_until_the_new_one_is_whole(project, tmp_path, stop):
    project.checkout = copy_checkout(tmp_path / "checkout")
    project.environment = {"PYTHONPATH": str(ROOT / "src")}  # a copy would compile its loops anew
    script = project.checkout / "workflow/scripts/train.py"
    trap = (
        "import os, time\n"
        "if os.path.exists('trap'):\n"
        f"    os.remove('trap'); time.sleep({0 if stop == 'failure' else 600}); raise SystemExit(1)\n"
    )
    script.write_text(trap + script.read_text())
    assert built(project, PREDICTED, "latitude") == [45.5, 45.5]

    (project.folder / "train.csv").write_text(MOVED)
    (project.folder / "trap").touch()
    with project.started(PREDICTED, "--cores", "1") as run:
        wait_for(lambda: not (project.folder / "trap").exists())
        if stop != "failure":
            os.killpg(run.process.pid, stop)
        wait_for(run.ended)
    assert isogloss.load(project.results / "models/centroid").predict(["ciao"])["latitude"].item() == 45.5
    assert built(project, PREDICTED, "latitude") == [45.75, 45.75]
    assert project.plan(PREDICTED) == {}


def test_a_new_model_outlasts_a_failure_to_put_it_in_place(project, tmp_path):
    project.checkout = copy_checkout(tmp_path / "checkout")
    project.environment = {"PYTHONPATH": str(ROOT / "src")}
    script = project.checkout / "workflow/scripts/keep_model.py"
    whole = script.read_text()
    script.write_text(whole + "raise SystemExit(1)\n")
    project.run(MODEL, "--cores", "1", fails=True)
    script.write_text(f"import os\nos.link = lambda *_: os.mkdir('.')  # as without hard links\n{whole}")
    assert jobs_in(project.run(MODEL, "--cores", "1")).keys() == {"keep_model:centroid"}
    assert isogloss.load(project.folder / MODEL).predict(["ciao"])["latitude"].item() == 45.5


def test_results_without_a_record_are_made_again(project):
    assert regions(project) == ["West", "East"]
    shutil.rmtree(project.folder / ".snakemake")
    (project.folder / "other.csv").write_text(POSTS.replace("10.25", "9.75"))
    shutil.copystat(project.folder / "train.csv", project.folder / "other.csv")
    assert regions(project, data={"train": "other.csv"}) == ["West", "West"]


def test_a_corpus_follows_its_model_after_the_shards_are_deleted(project):
    project.settings["locate"] = {"files": {"corpus": "dev.csv"}, "method": "centroid"}
    assert built(project, LOCATED, "latitude") == [45.5, 45.5]
    shutil.rmtree(project.results / "shards")
    (project.folder / "train.csv").write_text(MOVED)
    assert built(project, LOCATED, "latitude") == [45.75, 45.75]


def test_a_folder_that_has_lost_a_file_is_made_again(project):
    project.settings["locate"] = {"files": {"corpus": "dev.csv"}, "method": "centroid", "shard_posts": 1}
    assert built(project, LOCATED, "text") == ["ciao", "salve"]
    (project.results / "shards/corpus/posts/00000000.parquet").unlink()
    (project.results / "models/centroid/model.json").unlink()
    assert built(project, LOCATED, "text") == ["ciao", "salve"]
    assert (project.results / "models/centroid/model.json").exists()
    project.run(LOCATED, "--delete-all-output")
    assert not list(project.results.rglob("*.parquet"))


def test_an_output_restored_from_an_older_copy_is_made_again(project):
    assert regions(project) == ["West", "East"]
    posts = project.results / "posts" / "train.parquet"
    pd.read_parquet(posts)[:1].to_parquet(posts)
    assert regions(project) == ["West"], "an edit is the user's to make"
    earlier = posts.stat().st_mtime - 60
    for path in [*project.folder.glob("*.*"), *project.results.rglob("*")]:
        os.utime(path, (earlier, earlier))
    assert regions(project) == ["West", "East"]


def test_scores_are_printed_only_if_the_run_vouches_for_them(project):
    assert "median_km" in project.run(SCORES, "--cores", "1")
    (project.folder / "train.csv").write_text(MOVED)
    printed = project.run(MODEL, "--cores", "1")
    assert "train:centroid" in jobs_in(printed)
    assert "median_km" not in printed
