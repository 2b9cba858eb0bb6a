import sys

import pytest
from helpers.project import Project, jobs_in
from snakemake.utils import available_cpu_count

from isogloss.files import ROOT
from isogloss.jobs.resources import growing


def test_needs_follow_files_folders_and_attempts(tmp_path):
    (tmp_path / "model" / "member").mkdir(parents=True)
    for name, megabytes in {"posts.tsv": 2, "more.tsv.gz": 1, "model/a": 3, "model/member/b": 4}.items():
        (tmp_path / name).write_bytes(bytes(megabytes * 10**6))
    inputs = [str(tmp_path / name) for name in ("posts.tsv", "more.tsv.gz", "model", "not yet made")]
    amount = growing(1000, 10, 3)
    assert [amount(None, inputs, attempt) for attempt in (1, 2)] == [1081, 2162]


@pytest.mark.skipif(sys.platform == "darwin", reason="a Mac's GPU cannot be hidden")
def test_without_a_gpu_transformers_run_side_by_side(tmp_path):
    project = Project(tmp_path, {"threads": 512}, environment={"CUDA_VISIBLE_DEVICES": ""})
    jobs = project.plan()
    assert {job.get("isogloss_local_gpu", "0") for job in jobs.values()} == {"0"}
    assert int(jobs["train_transformer:geobert"]["threads"]) == available_cpu_count()
    assert jobs["predict:atlas"]["threads"] == "1"


def test_the_slurm_profile_asks_for_what_each_job_needs(tmp_path):
    project = Project(tmp_path, {"threads": 512, "gpus": 1})
    command = ("--dry-run", "--profile", ROOT / "profiles" / "slurm", "--cores", "1024")
    output = project.run(*command)
    first, third = jobs_in(output), jobs_in(project.run(*command, "--attempt", "3"))
    assert "profiles/default" in output
    submitted = {name: job for name, job in first.items() if not name.startswith(("all", "keep_model"))}
    for name, job in submitted.items():
        assert int(third[name]["mem_mb"]) >= 3 * int(job["mem_mb"]) > 0, name
        assert 1440 >= int(third[name]["runtime"]) > int(job["runtime"]), name
    asked = {name: (job.get("gpu", "0"), job["threads"]) for name, job in first.items()}
    assert asked["pretrain_masked:tiny"] == asked["predict:beyond_boundaries"] == ("1", "512")
    assert asked["train:atlas"] == asked["predict:knn"] == ("0", "1")


@pytest.mark.parametrize(
    ("model", "gpus", "expected"),
    [("a100", 0, {"gpu_model": "a100", "gpu": "1"}), ("gpu:a100:1", 1, {"gres": "gpu:a100:1"})],
)
def test_the_chosen_card_goes_only_to_transformers_and_only_once(tmp_path, model, gpus, expected):
    project = Project(tmp_path, {"run": ["atlas", "geobert"], "gpus": gpus, "gpu_model": model})
    jobs = project.plan("--profile", ROOT / "profiles" / "slurm")
    cards = {
        name: {key: job[key] for key in ("gpu", "gpu_model", "gres") if key in job}
        for name, job in jobs.items()
    }
    transformers = ["pretrain_masked:tiny", "train_transformer:geobert", "predict:geobert"]
    assert {name: card for name, card in cards.items() if card} == dict.fromkeys(transformers, expected)
