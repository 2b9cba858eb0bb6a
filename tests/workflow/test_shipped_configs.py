"""The papers' configs, with invented posts in place of the official files."""

import gzip
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from helpers.loopback import File
from helpers.project import Project

from isogloss.files import ROOT

# For each config, two towns and a word that gives each away.
TOWNS = {
    "smg-ch": [(47.37, 8.54, "züri"), (46.95, 7.45, "äuä")],
    "smg-bcms": [(45.81, 15.98, "kaj"), (44.82, 20.46, "bre")],
    "smg-de-at": [(53.55, 9.99, "moin"), (48.21, 16.37, "oida")],
}


def shipped(name, folder, server=None):
    text = (ROOT / "config" / f"{name}.yaml").read_text(encoding="utf-8")
    return Project(folder, yaml.safe_load(re.sub(r"https://[^/]+", server.url(), text) if server else text))


def smg_file(name, numbers):
    """Each post has a word of its own, as posts that differ only in a number count as one."""
    fillers = ["".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{number:02d}") for number in numbers]
    lines = [
        f'{north}\t{east}\t"{word} {filler}\n' for filler in fillers for north, east, word in TOWNS[name]
    ]
    return "".join(lines).encode()


@pytest.mark.parametrize("name", TOWNS)
def test_smg(name, tmp_path, server):
    project = shipped(name, tmp_path, server)
    jobs = project.plan()
    assert {f"predict:{method}" for method in project.settings["run"]} <= jobs.keys()
    assert {"tokenizer:scratch_3k", "pretrain_masked:scratch_30k"} <= jobs.keys()

    for url, numbers in zip(
        project.settings["data"].values(), [range(40), range(40, 50), range(50, 56)], strict=True
    ):
        body = smg_file(name, numbers)
        server.serve(
            url.removeprefix(server.url()), File(gzip.compress(body) if url.endswith(".gz") else body)
        )
    if name != "smg-ch":  # past reading their files, the three run alike
        project.run(f"results/{name}/posts/test.parquet", "--cores", "1")
        posts = pd.read_parquet(project.results / "posts" / "test.parquet")
        assert posts["latitude"].tolist() == [north for north, _, _ in TOWNS[name]] * 6
        assert posts["region"].nunique() == 2
        return
    project.run(f"results/{name}/scores.tsv", "--cores", "1", run=["centroid", "atlas"])
    test = project.scores().query("split == 'test'").set_index("method")
    assert test["n"].tolist() == [12, 12]
    assert test.loc["atlas", "median_km"] < 10 < 40 < test.loc["centroid", "median_km"]


def test_geolingit_says_how_to_get_its_files(tmp_path):
    project = shipped("geolingit", tmp_path)
    output = project.run("--dry-run", fails=True)
    assert "data/geolingit/train_a.tsv does not exist" in output
    assert "github.com/dhfbk/diatopit" in output

    (tmp_path / "data" / "geolingit").mkdir(parents=True)
    for split in ("train", "dev", "test"):
        for path in map(Path, project.settings["data"][split]):
            (tmp_path / path).write_text("id\ttext\n")
    assert "Set `contact`" in project.run("--dry-run", fails=True)
    jobs = project.plan(contact="me@example.org")
    assert {f"submission:{method}" for method in project.settings["run"]} <= jobs.keys()
    assert {"crawl_dialettando", "parse_dump:roa_tara", "pretrain_contrastive:contrastive"} <= jobs.keys()
