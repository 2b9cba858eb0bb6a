import json
from pathlib import Path

import pytest
from helpers.land import make_posts

GOLD = make_posts(60, 0)
POINTS = GOLD[["id", "latitude", "longitude"]]


@pytest.fixture
def files(isogloss):
    tables = {
        "gold": GOLD,
        "far": POINTS.assign(latitude=POINTS["latitude"] + 0.5, region="West")[::-1],
        "near": POINTS.assign(latitude=POINTS["latitude"] + 0.1),
        "regions": GOLD[["id", "region"]],
        "short": POINTS[:5],
    }
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)


def test_systems_are_ranked_and_tested_on_what_each_gives(isogloss, files):
    arguments = ["compare", "gold.csv", "far.csv", "regions.csv", "near.csv"]
    lines = isogloss(*arguments).out.splitlines()
    assert lines[0].startswith("near is best, with a mean error of 11.12 km on 60 gold posts, and its lead")
    assert lines[3].split() == ["regions", "1.0000", "1.0000", "to", "1.0000", "best"]
    near, far, regions = json.loads(isogloss(*arguments, "--json").out)
    assert (near["method"], near["macro_f1"], regions["mean_km"]) == ("near", None, None)
    assert far["mean_km_p"] < 0.01 and far["macro_f1_low"] < 1 / 6 < far["macro_f1_high"]
    alone = json.loads(isogloss("evaluate", "gold.csv", "far.csv", "--json").out)
    assert {name: far[name] for name in alone} == pytest.approx(alone)


def test_files_of_one_name_are_told_apart_by_their_folders(isogloss, files):
    for name in ("far", "near"):
        Path(name).mkdir()
        Path(f"{name}.csv").rename(f"{name}/test.csv")
    assert isogloss("compare", "gold.csv", "far/test.csv", "near/test.csv").out.startswith("near is best")


@pytest.mark.parametrize(
    ("other", "message"), [("short.csv", "short: There are 5 predictions"), ("near.csv", "named twice")]
)
def test_a_file_that_does_not_fit_is_named(isogloss, files, other, message):
    assert message in isogloss("compare", "gold.csv", "near.csv", other).err
