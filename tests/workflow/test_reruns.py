"""Which jobs a change reruns, asked of one finished run by dry runs."""

import os
from contextlib import contextmanager

import pytest
from helpers.project import jobs_in

from isogloss.models.kinds import module_of
from isogloss.tables.write import write_table

pytestmark = pytest.mark.xdist_group("finished")

SUMMING_UP = {"all", "scores", "training_table", "report_page"}
FROM_THE_LEXICON = {
    *["count_words", "vocabulary", "augment", "triples", "pretrain_contrastive:contrastive"],
    *["train:logreg_lexicon", "train_transformer:contrastive", "train_transformer:continuous"],
    *["train:entropy_ensemble", "train:beyond_boundaries"],
}


@contextmanager
def edited(path, old, new):
    before = path.read_text(encoding="utf-8")
    assert old in before
    path.write_text(before.replace(old, new, 1), encoding="utf-8")
    try:
        yield
    finally:
        path.write_text(before, encoding="utf-8")


@contextmanager
def moved(path, folder):
    away = path.rename(folder / path.name)
    try:
        yield
    finally:
        away.rename(path)


def rebuilt(jobs):
    """Without the jobs that only use a model."""
    using = ("predict", "submission", "strongest_features", "locate_shard", "gather", "analyse", *SUMMING_UP)
    using += ("keep_model",)
    return {job for job in jobs if job.partition(":")[0] not in using}


def test_touched_files_and_reworded_comments_rerun_nothing(finished):
    assert (finished.folder / "train.csv").stat().st_size > 1e6
    for path in [*finished.folder.glob("*.*"), *finished.folder.glob("hub/*"), *finished.checkout.rglob("*")]:
        os.utime(path)
    with edited(finished.checkout / "src/isogloss/geo/area.py", '"""', '# A comment.\n"""Other words. '):
        assert finished.plan() == {}


def test_how_jobs_are_run_reruns_no_model(finished):
    manners = {"contact": "me@example.org", "lexicon": {"dialettando": {"delay": 5}}}
    assert finished.plan(threads=4, gpus=1, gpu_model="a100", **manners).keys() <= {"all", "report_page"}


def test_every_job_watches_its_own_outputs(finished):
    for name, job in jobs_in(finished.printed).items():
        first = job.get("output", "").split(", ")[0]
        assert name == "all" or f"{first}/job.note" in job["input"], name


def test_a_deleted_download_is_fetched_again(finished, tmp_path):
    (download,) = finished.results.glob("downloads/*unlabelled.csv")
    with moved(download, tmp_path):
        assert {f"download:{download.name}", "pretrain_masked:continued"} <= finished.plan().keys()
    with moved(next(finished.results.glob("downloads/wikipedia-*/nap/[!.]*")), tmp_path):
        assert {"download_dump:nap", "parse_dump:nap"} <= finished.plan().keys()


def test_a_changed_test_file_retrains_nothing(finished):
    with edited(finished.folder / "test.csv", " e ", " ed "):
        jobs = finished.plan()
    assert rebuilt(jobs) == {"test_posts", "overlap"}
    assert {"predict:atlas", "predict:geobert", "scores"} <= jobs.keys()
    assert "gather:corpus" not in jobs


def test_a_file_replaced_by_an_older_one_is_noticed(finished):
    with edited(finished.folder / "train.csv", " e ", " o "):
        os.utime(finished.folder / "train.csv", (0, 0))
        assert {
            "posts:whole",
            "train:centroid",
            "train_transformer:geobert",
        } <= finished.plan().keys()


def test_a_changed_boundary_rebuilds_every_model_and_fetches_nothing_again(finished):
    with edited(finished.checkout / "resources/areas/italy.geojson", "Molise", "Sannio"):
        jobs = finished.plan()
    assert {f"predict:{method}" for method in finished.settings["run"]} <= jobs.keys()
    assert {"posts:whole", "parse_dialettando", "train:atlas", "gather:corpus"} <= jobs.keys()
    assert not [job for job in jobs if job.startswith(("download", "crawl", "fetch"))]


def test_a_method_s_setting_reruns_it_and_what_is_built_on_it(finished):
    assert finished.plan(methods={"continuous": {"alpha": 2}}).keys() == SUMMING_UP | {
        *["train_transformer:continuous", "predict:continuous", "submission:continuous"],
        *["train:beyond_boundaries", "predict:beyond_boundaries", "submission:beyond_boundaries"],
        *["keep_model:continuous", "keep_model:beyond_boundaries"],
    }


def test_the_metric_reruns_only_what_aims_at_it(finished):
    aiming = ["multitask", "continuous", "geobert", "geobert.seed2"]
    aiming += ["geobert_kmeans", "geobert_grid", "geobert_cells"]
    assert rebuilt(finished.plan(metric="median_km")) == {
        *[f"train_transformer:{method}" for method in aiming],
        *["search:geobert", "train:atlas", "train:stack", "train:beyond_boundaries"],
    }


def test_balance_reruns_only_the_models_that_decode_a_map(finished):
    assert rebuilt(finished.plan(balanced=True)) == {"train:atlas", "train:stack"}


@pytest.mark.parametrize(
    "change", [{"handles": True}, {"place_names": False}, {"lexicon": {"standard": "de"}}]
)
def test_a_reading_rule_reaches_every_stage_that_reads(finished, change):
    jobs = finished.plan(**change).keys()
    assert {"reader", "vocabulary", "tokenizer:scratch", "pretrain_masked:continued", "train:knn"} <= jobs
    assert not jobs & {"posts:whole", "test_posts", "count_words"}


def test_a_lexicon_setting_reruns_only_what_reads_the_vocabulary(finished):
    assert rebuilt(finished.plan(lexicon={"min_count": 3})) == FROM_THE_LEXICON - {"count_words"}


def test_a_changed_word_list_reruns_only_what_uses_it(finished):
    with edited(finished.folder / "words.txt", "bedda", "beddu"):
        jobs = rebuilt(finished.plan())
    read = {job for job in jobs if job.startswith("own_words")}
    # The encoder `continued` is pre-trained on the lexicon's text, and `scratch` is not.
    continued = ["classifier", "multitask", "geobert_kmeans", "geobert_grid", "geobert_cells"]
    assert len(read) == 1
    assert jobs - read == FROM_THE_LEXICON | {
        *["train:atlas", "train:stack", "pretrain_masked:continued"],
        *[f"train_transformer:{method}" for method in continued],
    }


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        (module_of("knn"), {"train:knn"}),
        (module_of("rectified"), {"train:beyond_boundaries"}),
        (module_of("centroid"), {"train:centroid"}),
        (module_of("atlas"), {"train:atlas", "train:stack"}),
        (module_of("logreg"), {"train:logreg", "train:logreg_lexicon", "train:entropy_ensemble"}),
        (write_table.__module__, {"overlap", "list_strays", "shard:corpus"}),
    ],
)
def test_changed_code_reruns_the_rules_that_import_it(finished, module, expected):
    file = finished.checkout / "src" / f"{module.replace('.', '/')}.py"
    with edited(file, "\nfrom ", "\nCHANGED = True\nfrom "):
        assert rebuilt(finished.plan()) == expected


def test_an_added_method_builds_only_itself(finished):
    added = {
        "run": [*finished.settings["run"], "mine"],
        "methods": {"mine": {"like": "multitask", "alpha": 1}},
    }
    assert finished.plan(**added).keys() == SUMMING_UP | {
        *["train_transformer:mine", "keep_model:mine", "predict:mine", "submission:mine"]
    }


def test_a_changed_analysis_draws_only_itself(finished):
    assert finished.plan(analyses={"areas": {"k": 3}}).keys() == {"analyse:areas", "report_page", "all"}


def test_a_vocabulary_without_posts_does_not_read_them(finished):
    assert "posts/" not in finished.plan(lexicon={"from_posts": False})["vocabulary"]["input"]


def test_another_order_of_members_or_methods_is_a_change(finished):
    swapped = {"first": "logreg_lexicon", "fallback": "contrastive"}
    methods = {"entropy_ensemble": swapped, "stack": {"members": ["geobert_kmeans", "atlas"]}}
    assert rebuilt(finished.plan(methods=methods)) == {"train:entropy_ensemble", "train:stack"}
    assert finished.plan(run=finished.settings["run"][::-1]).keys() == SUMMING_UP
