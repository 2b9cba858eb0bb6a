"""A tiny experiment through profiles/slurm on a real SLURM, beside the same experiment run locally."""

import os
import subprocess
from types import SimpleNamespace

import pandas as pd
import pytest
from helpers.loopback import Loopback
from helpers.project import Project, jobs_in, merged
from helpers.tiny import tiny_experiment
from helpers.waiting import wait_for

from isogloss.files import ROOT

pytestmark = pytest.mark.skipif("ISOGLOSS_CLUSTER" not in os.environ, reason="`make test-slurm` runs this")

SETTINGS = {
    "run": ["entropy_ensemble", "beyond_boundaries", "stack"],
    "gpu_model": "pretend",
    "locate": {"shard_posts": 15},
    "methods": {
        # Long enough to be preempted half-way.
        "geobert": {"encoder": "scratch", "training": {"epochs": 60}},
        "contrastive": {"search": {"trials": 1}},
        "beyond_boundaries": {"base": "geobert"},
        "stack": {"members": ["atlas", "logreg_lexicon"]},
    },
}
COMMAND = (
    *("--profile", ROOT / "profiles" / "slurm", "--slurm-init-seconds-before-status-checks", "2"),
    *("--seconds-between-status-checks", "2"),
    *("--set-resources", "search:gres='gpu:pretend:1'", "search:gpu=0", "search:gpu_model=''"),
)
COMPARED = ("results/tiny/scores.tsv", "results/tiny/located/corpus.parquet")
WITH_NETWORK = {"download", "download_dump", "crawl_dialettando", "fetch_encoder"}


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def submitted():
    """Every job that SLURM has seen, oldest first. Snakemake puts its rule and wildcards in the comment."""
    fields = {"id": "JobID", "state": "State", "partition": "Partition", "asked": "tres-per-job"}
    fields |= {"gres": "tres-per-node", "restarts": "RestartCnt", "comment": "Comment"}
    layout = ",".join(f"{field}:200" for field in fields.values())
    ours = ("--states=all", "--partition=cpu,gpu")
    lines = slurm("squeue", *ours, "--noheader", "--sort=i", f"--Format={layout}").splitlines()
    jobs = [SimpleNamespace(**dict(zip(fields, line.split(), strict=True))) for line in lines]
    for job in jobs:
        job.rule, _, job.wildcards = job.comment.removeprefix("rule_").partition("_wildcards_")
    return jobs


def attempts_at_geobert():
    return [job for job in submitted() if (job.rule, job.wildcards) == ("train_transformer", "geobert")]


@pytest.fixture(scope="module")
def runs(tmp_path_factory, italy):
    with Loopback() as server:
        local, cluster = (
            Project(folder, merged(tiny_experiment(folder, server, italy), SETTINGS))
            for folder in map(tmp_path_factory.mktemp, ("local", "cluster"))
        )
        cluster.environment = {"ISOGLOSS_CHECKPOINT_SECONDS": "0"}
        checkpoints = cluster.results / "checkpoints" / "train" / "geobert"
        with local.started(*COMPARED, "--cores", "1") as here, cluster.started(*COMMAND) as there:
            # A checkpoint is whole once the next is begun.
            wait_for(lambda: there.ended() or [*checkpoints.glob("*/checkpoint-*")][1:], 1200)
            slurm("sbatch", "--partition=urgent", "--gpus=1", "--mem=1", "--output=/dev/null", "--wrap=true")
            here.finish()
            return SimpleNamespace(local=local, cluster=cluster, printed=there.finish())


def test_the_cluster_gets_the_local_results(runs):
    assert len(runs.local.scores()) == 6
    pd.testing.assert_frame_equal(runs.cluster.scores(), runs.local.scores(), check_exact=True)
    for table in ("predictions/beyond_boundaries/test.parquet", "located/corpus.parquet"):
        here, there = (pd.read_parquet(project.results / table) for project in (runs.local, runs.cluster))
        pd.testing.assert_frame_equal(there, here, check_exact=True)


def test_every_rule_is_submitted_except_those_that_need_the_network(runs):
    rules = runs.cluster.rules()
    assert {job.partition(":")[0] for job in jobs_in(runs.printed)} == rules
    assert {job.rule for job in submitted()} == rules - WITH_NETWORK - {"all", "keep_model"}


def test_only_transformers_ask_for_a_gpu(runs):
    jobs = submitted()
    asked = {(job.partition, "gpu:pretend" in job.asked, "gpu:pretend" in job.gres) for job in jobs}
    assert asked == {("cpu", False, False), ("gpu", True, False), ("gpu", False, True)}
    assert {job.rule for job in jobs if "gpu" in job.gres} == {"search"}
    assert {job.rule for job in jobs if job.partition == "gpu"} == {
        *["pretrain_masked", "pretrain_contrastive", "search", "train_transformer"],
        *["train", "predict"],
    }
    trained = {job.wildcards for job in jobs if (job.rule, job.partition) == ("train", "gpu")}
    assert trained == {"entropy_ensemble", "beyond_boundaries"}


def test_a_preempted_job_resumes_though_the_cluster_cancels_it(runs):
    assert [(job.state, job.restarts) for job in attempts_at_geobert()] == [("COMPLETED", "1")]
    assert "Resuming from step" in (runs.cluster.results / "logs" / "train" / "geobert.log").read_text()
    assert not runs.cluster.drafts()


def test_a_second_run_submits_nothing(runs):
    assert "Nothing to be done" in runs.cluster.run(*COMMAND)
