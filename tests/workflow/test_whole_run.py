import base64
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers.project import jobs_in
from helpers.tiny import CORPUS_IDS

import isogloss
from isogloss.geo.distance import COORDINATES

pytestmark = pytest.mark.xdist_group("finished")

METHODS = [
    *["most_frequent", "logreg", "centroid", "knn", "classifier", "contrastive", "logreg_lexicon"],
    *["entropy_ensemble", "multitask", "continuous", "beyond_boundaries", "geobert", "geobert.seed2"],
    *["geobert_kmeans", "geobert_grid", "geobert_cells", "atlas", "stack"],
]


def table(finished, path):
    path = finished.results / path
    return pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, sep="\t")


def test_every_rule_runs(finished):
    assert finished.rules() == {job.partition(":")[0] for job in jobs_in(finished.printed)}


def test_every_method_is_scored_on_every_post(finished):
    scores = finished.scores()
    expected = [(method, split, n) for split, n in [("dev", 48), ("test", 40)] for method in METHODS]
    assert sorted(scores[["method", "split", "n"]].itertuples(index=False)) == sorted(expected)
    assert scores[["macro_f1", "mean_km", "median_km"]].notna().all(axis=None)
    assert "Report: results/tiny/report.html" in finished.printed


def test_every_card_has_the_dev_scores_and_no_path(finished):
    scores = finished.scores().query("split == 'dev'").set_index("method")
    for method in METHODS:
        folder = finished.results / "models" / method
        card = json.loads((folder / "model.json").read_bytes())["card"]
        assert card["dev_scores"] == pytest.approx(
            scores.loc[method, [*card["dev_scores"]]].to_dict(), abs=0.006
        )
        assert len(card["dev_scores"]) == 4 and card["model_written"]
        assert (card["seed"] == 1) == (method == "geobert.seed2")
        assert str(finished.folder) not in (folder / "README.md").read_text(encoding="utf-8")


def test_the_centroid_has_the_score_worked_out_here(finished):
    north, east = np.radians(table(finished, "posts/train.parquet")[COORDINATES].mean())
    latitude, longitude = np.radians(pd.read_csv(finished.folder / "test.csv")[COORDINATES].to_numpy().T)
    cosine = np.sin(north) * np.sin(latitude) + np.cos(north) * np.cos(latitude) * np.cos(longitude - east)
    scored = finished.scores().set_index(["method", "split"]).loc["centroid", "test"]
    assert scored["mean_km"] == pytest.approx(6371.0088 * np.arccos(cosine).mean(), abs=0.01)


def test_seeds_share_a_search_and_differ(finished):
    assert [path.name for path in (finished.results / "search").iterdir()] == ["geobert.json"]
    found = json.loads((finished.results / "search" / "geobert.json").read_bytes())
    assert found["batch_size"] == 48
    assert 9e-6 <= found["learning_rate"] <= 1e-4
    first, second = (table(finished, f"predictions/{name}/dev.parquet") for name in METHODS[11:13])
    assert not first.equals(second)
    assert set(table(finished, "tables/seeds.tsv")["method"]) == {"geobert"}


def test_every_source_feeds_the_lexicon(finished):
    counts = table(finished, "lexicon/counts.parquet")
    expected = {("Campania", "guagliune"), ("Lazio", "bruscolini"), ("Sicilia", "camurria")}
    assert expected <= set(zip(counts["region"], counts["word"], strict=True))


def test_submissions_are_the_test_file_filled_in(finished):
    test, predicted = (
        pd.read_csv(finished.folder / "test.csv"),
        table(finished, "predictions/knn/test.parquet"),
    )
    a, b = (table(finished, f"submissions/knn/team.standard.{task}.1") for task in "ab")
    assert a.to_dict("list") == test[["id", "text"]].assign(region=predicted["region"]).to_dict("list")
    assert list(b) == ["id", "text", "latitude", "longitude"]
    smg = np.loadtxt(finished.results / "submissions" / "knn" / "team.smg.txt")
    for points in (b[COORDINATES], smg):
        np.testing.assert_allclose(points, predicted[COORDINATES], atol=1e-4)


def test_a_corpus_is_located_in_shards_and_keeps_its_order(finished):
    located = table(finished, "located/corpus.parquet")
    assert sum(job.startswith("locate_shard") for job in jobs_in(finished.printed)) == 3
    assert located["id"].tolist() == CORPUS_IDS
    same_texts = table(finished, "predictions/atlas/test.parquet")[: len(CORPUS_IDS)]
    np.testing.assert_allclose(located[COORDINATES], same_texts[COORDINATES])


@pytest.mark.parametrize("method", ["stack", "entropy_ensemble", "beyond_boundaries"])
def test_a_model_predicts_alike_from_another_place(finished, method, tmp_path):
    moved = shutil.copytree(finished.results / "models" / method, tmp_path / "moved")
    found = isogloss.load(moved).predict(table(finished, "posts/test.parquet")["text"])
    expected = table(finished, f"predictions/{method}/test.parquet")
    np.testing.assert_allclose(found[COORDINATES], expected[COORDINATES], atol=0.05)


def test_no_two_jobs_share_the_gpu(finished):
    jobs = jobs_in(finished.printed)
    on_gpu = {name: job["jobid"] for name, job in jobs.items() if job.get("isogloss_local_gpu") == "1"}
    assert {"pretrain_masked:scratch", "search:geobert", "train:stack", "predict:stack"} <= on_gpu.keys()
    assert "predict:atlas" not in on_gpu
    starts_and_ends = re.findall(r"(?m)^(?: +|Finished )jobid: (\d+)", finished.printed)
    events = [number for number in starts_and_ends if number in on_gpu.values()]
    assert events[::2] == events[1::2]


def test_the_report_times_the_steps_that_lead_to_it(finished):
    steps = set(table(finished, "report/tables/steps.tsv")["step"])
    assert {"posts whole", "parse_dump nap", "search geobert", "train atlas", "scores"} <= steps
    assert not [step for step in steps if step.startswith(("shard", "gather", "report"))]


def test_the_report_shows_each_analysis_with_its_table(finished):
    page = BeautifulSoup((finished.results / "report.html").read_bytes(), "html.parser")
    for name in finished.settings["analyses"]:
        picture = base64.b64decode(page.find(id=f"map_{name}").img["src"].partition(",")[2])
        assert picture == (finished.results / "analyses" / f"{name}.png").read_bytes()
    assert [row.td.text for row in page.find(id="counts_negation").tbody("tr")] == ["non", "che"]
    assert set(table(finished, "analyses/areas.tsv")["dialect"]) == {1, 2}
    assert "che" in set(table(finished, "analyses/words.tsv")["word"])


def test_jobs_keep_to_their_one_thread(finished):
    steps = table(finished, "report/tables/steps.tsv").dropna(subset="cpu_seconds")
    assert len(steps)
    assert steps[steps["cpu_seconds"] > 1.3 * steps["seconds"] + 0.5].empty


def test_nothing_is_left_half_done(finished):
    assert not finished.drafts()
    assert not [path for path in (finished.results / "new_models").iterdir() if path.is_dir()]
    assert not [path for path in (finished.results / "checkpoints").rglob("*") if path.is_file()]
