"""The wheel holds all that a run needs, and works outside the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from isogloss.files import ROOT

pytestmark = pytest.mark.xdist_group("packaging")

PLACES = {"src/isogloss": "isogloss"} | {
    name: f"isogloss/_workflow/{name}"
    for name in ("config", "envs", "profiles", "resources", "rules", "workflow")
}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def isogloss(unpacked, tmp_path):
    """Calls the wheel's command line in an empty folder, and gives what it printed."""

    def call(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "isogloss", *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(unpacked), "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    return call


def files_under(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}


def test_the_wheel_holds_the_library_the_workflow_and_the_resources(unpacked):
    for source, target in PLACES.items():
        assert files_under(ROOT / source) <= files_under(unpacked / target)
    (entry_points,) = unpacked.glob("isogloss-*.dist-info/entry_points.txt")
    assert "isogloss = isogloss.cli.main:main" in entry_points.read_text()


def test_the_sample_is_planned_from_the_wheel_alone(isogloss, unpacked):
    plan = isogloss("run", "-n")
    assert str(unpacked / "isogloss" / "_workflow" / "resources" / "sample" / "train.tsv") in plan
    assert str(ROOT / "resources") not in plan
    assert "results/sample/report.html" in plan


def test_run_takes_the_file_that_init_wrote(isogloss, tmp_path):
    isogloss("init")
    (tmp_path / "posts.csv").write_text("text,region\ndaje,Lazio\n")
    assert "results/mine/report.html" in isogloss("run", "-n")


def test_a_shipped_config_goes_by_its_path_in_the_checkout(isogloss):
    assert "results/smg-ch/report.html" in isogloss("run", "-n", "--configfile=config/smg-ch.yaml")
