"""Folds, a learning curve and another system, in one small run and in plans."""

import pandas as pd
import pytest
import yaml
from bs4 import BeautifulSoup
from helpers.land import make_posts, write_boundary
from helpers.project import Project

from isogloss.files import RESOURCES, ROOT
from isogloss.geo.distance import COORDINATES
from isogloss.posts.sample import SAMPLE

pytestmark = pytest.mark.xdist_group("folds")

POSTS = make_posts(90, 0)
KM = 111.195  # a degree of latitude


@pytest.fixture(scope="module")
def folded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("folded")
    POSTS.to_csv(folder / "posts.csv", index=False)
    POSTS[COORDINATES].add([0.01, 0]).to_csv(folder / "near.csv", index=False)
    settings = {
        "name": "mine",
        "area": write_boundary(folder).name,
        "data": {"train": "posts.csv", "folds": 2, "learning_curve": [0.5]},
        "run": ["centroid"],
        "outside": {"near": {"train": "near.csv"}},
    }
    project = Project(folder, settings)
    project.printed = Project(folder, settings, environment={"ISOGLOSS_BRIEF": "1"}).run("--cores", "1")
    return project


def table(project, path):
    return pd.read_parquet(project.results / f"{path}.parquet")


def test_each_post_is_answered_by_a_model_of_the_other_fold(folded):
    posts, answers = table(folded, "posts/pooled"), table(folded, "predictions/centroid/pooled")
    assert answers["id"].tolist() == posts["id"].tolist() == POSTS["id"].tolist()
    for fold in (1, 2):
        train, dev = (table(folded, f"folds/{fold}/posts/{split}") for split in ("train", "dev"))
        own = posts["fold"] == fold
        assert sorted([*train["id"], *dev["id"]]) == sorted(posts["id"][~own])
        assert answers["longitude"][own].to_numpy() == pytest.approx(train["longitude"].mean(), abs=1e-3)


def test_another_system_joins_the_scores_the_tests_and_the_report(folded):
    scores = folded.scores().query("split == 'pooled'").set_index("method")
    assert scores["n"].to_dict() == {"centroid": 90, "near": 90}
    assert scores.loc["near", "mean_km"] == pytest.approx(KM / 100, abs=0.01)
    assert scores.loc["centroid", "mean_km_p"] < 0.05
    page = BeautifulSoup((folded.results / "report.html").read_bytes(), "html.parser")
    assert page.find(class_="verdict").text.startswith(
        "near is best, with a mean error of 1.11 km on 90 pooled"
    )
    assert page.find(id="learning_curve").img


def test_the_curve_ends_at_the_experiment_s_own_score(folded):
    curve = pd.read_csv(folded.results / "tables/learning_curve.tsv", sep="\t")
    sizes = [len(table(folded, f"{part}posts/train")) for part in ("shares/0.5/", "")]
    assert curve[["share", "train_posts"]].to_numpy().tolist() == [[0.5, sizes[0]], [1, sizes[1]]]
    half, whole = curve["mean_km"]
    assert half != whole == pytest.approx(folded.scores().query("split == 'dev'")["mean_km"].item())


def test_a_brief_run_prints_its_progress_and_its_scores(folded):
    progress, _, summary = folded.printed.partition("(100%) done")
    assert "rule " not in progress and len(progress.splitlines()) < 20
    assert "near is best" in summary


def test_an_added_method_builds_only_itself(folded):
    parts = ["folds/1/", "folds/2/", "shares/0.5/"]
    assert folded.plan(run=["centroid", "knn"]).keys() == {
        *["train:knn", *[f"train:{part}:knn" for part in parts], "predict:knn", "predict:shares/0.5/:knn"],
        *["predict_fold:folds/1/:knn", "predict_fold:folds/2/:knn", "pool:knn"],
        *["keep_model:knn", *[f"keep_model:{part}:knn" for part in parts]],
        *["scores", "learning_curve", "report_page", "all"],
    }


def test_no_stage_of_a_fold_reads_what_was_learned_from_other_posts(tmp_path):
    """Every shipped method, with its vocabulary, tokenizer, pre-training and a search."""
    data = {"train": str(SAMPLE / "dev.tsv"), "folds": 2}
    defaults = yaml.safe_load((ROOT / "config" / "config.yaml").read_bytes())
    settings = {"name": "mine", "area": "italy", "data": data, "run": [*defaults["methods"]]}
    settings |= {"encoder": "scratch_3k", "methods": {"geobert": {"search": True}}}
    jobs = {name: job for name, job in Project(tmp_path, settings).plan().items() if ":folds/1/" in name}
    assert {name.partition(":")[0] for name in jobs} == {
        *["reader", "vocabulary", "augment", "triples", "tokenizer", "pretrain_masked"],
        *["pretrain_contrastive", "search", "train", "train_transformer", "keep_model", "predict_fold"],
    }
    read = {path for job in jobs.values() for path in job["input"].split(", ") if not path.endswith(".note")}
    shared = {path for path in read if not path.startswith(("results/mine/folds/1/", str(RESOURCES)))}
    assert shared == {"results/mine/area", "results/mine/lexicon/counts.parquet"}
