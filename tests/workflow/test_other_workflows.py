"""Our Snakefile inside a user's workflow: its rules work, and the user's own behave as without it."""

import json
import os

import pandas as pd
import pytest
from helpers.project import Project, jobs_in

from isogloss.files import ROOT
from isogloss.posts.sample import SAMPLE

pytestmark = pytest.mark.xdist_group("other_workflows")

OURS = repr(str(ROOT / "Snakefile"))
EXPERIMENT = {
    "name": "mine",
    "area": "italy",
    "data": {"train": str(SAMPLE / "dev.tsv"), "folds": 2},
    "run": ["centroid"],
    "locate": {"files": {"corpus": str(SAMPLE / "test.tsv")}, "method": "centroid"},
}
WITH_OWN_KEYS = {"isogloss": EXPERIMENT, "samples": ["a"]}
MODULE = f"module ours:\n    snakefile: {OURS}\n    config: config\nuse rule * from ours as isogloss_*"
WAYS = {
    "include": (f"include: {OURS}", EXPERIMENT),
    "include beside other settings": (f"include: {OURS}", WITH_OWN_KEYS),
    "module": (MODULE, WITH_OWN_KEYS),
}

SNAKEFILE = """
import copy, gc, json, os, sys
import snakemake_executor_plugin_slurm

OUT = MODEL = DATA = "the user's"

onstart:
    print("The user's onstart")

onsuccess:
    print("The user's onsuccess")

rule first:
    input: "finished.txt", "end.txt", "a/b.method"

def state():
    modules = [module for name, module in sys.modules.items() if name.startswith("snakemake")]
    classes = [each for module in modules for each in vars(module).values() if isinstance(each, type)]
    functions = {{
        f"{{owner.__name__}}.{{name}} in {{id(owner)}}": each
        for owner in [*modules, *classes] for name, each in vars(owner).items() if callable(each)
    }}
    process = {{"environment": dict(os.environ), "collector": gc.get_threshold()}}
    return functions | process | {{"config": copy.deepcopy(config), "names": [OUT, MODEL, DATA]}}

before = state()
{ours}
after = state()
print("Changed:", json.dumps([name for name in before if after[name] != before[name]]))

rule finished:
    output: "finished.txt"
    shell: "echo overwritten > {{output}}"

rule start:
    output: temp("start.txt")
    resources: gpu=1, gpu_model="a100", connections=5
    shell: "touch {{output}}"

rule end:
    input: "start.txt"
    output: "end.txt"
    shell: "touch {{output}}"

rule with_a_slash:
    output: "{{method}}.method"
    shell: "touch {{output}}"
"""


def workflow_with(folder, ours, settings):
    (folder / "Snakefile").write_text(SNAKEFILE.format(ours=ours))
    (folder / "finished.txt").write_text("by hand")
    return Project(folder, settings, folder, {"PYTHONPATH": os.fspath(ROOT / "src")})


@pytest.fixture(scope="module", params=["without", *WAYS])
def theirs(request, tmp_path_factory):
    project = workflow_with(tmp_path_factory.mktemp("theirs"), *WAYS.get(request.param, ("", {})))
    project.printed = project.run("--cores", "1")
    return project


def test_their_finished_file_is_kept(theirs):
    assert (theirs.folder / "finished.txt").read_text() == "by hand"


def test_their_default_target_and_wildcards_hold(theirs):
    assert jobs_in(theirs.printed).keys() == {"first", "start", "end", "with_a_slash:a/b"}


def test_their_resources_are_kept(theirs):
    asked = {"gpu": "1", "gpu_model": "a100", "connections": "5"}
    assert asked.items() <= jobs_in(theirs.printed)["start"].items()


def test_their_temporary_files_are_not_made_again(theirs):
    assert not (theirs.folder / "start.txt").exists()
    assert theirs.plan() == {}


def test_their_handlers_run(theirs):
    assert "The user's onstart" in theirs.printed and "The user's onsuccess" in theirs.printed


def test_no_function_of_snakemake_is_replaced_nor_any_name_setting_or_variable(theirs):
    assert json.loads(theirs.printed.partition("Changed:")[2].splitlines()[0]) == []


def test_the_included_run_is_the_target_all(tmp_path):
    assert {"train:centroid", "report_page"} <= workflow_with(tmp_path, *WAYS["include"]).plan("all").keys()


def test_a_module_runs_whole_and_feeds_their_rule(tmp_path):
    using = 'rule using:\n    input: "results/mine/models/centroid"\n    output: "model.json"\n'
    using += '    shell: "cp {input}/model.json {output}"'
    project = workflow_with(tmp_path, f"{MODULE}\n{using}", WITH_OWN_KEYS)
    command = ("isogloss_all", "using", "--cores", "1")
    project.run(*command)
    results = tmp_path / "results" / "mine"
    assert json.loads((tmp_path / "model.json").read_bytes())["kind"] == "centroid"
    assert set(pd.read_csv(results / "scores.tsv", sep="\t")["split"]) == {"dev", "pooled"}
    assert len(pd.read_parquet(results / "located" / "corpus.parquet"))
    assert "train centroid" in set(pd.read_csv(results / "report/tables/steps.tsv", sep="\t")["step"])
    assert project.plan(*command) == {}
    (results / "posts" / "train.parquet").unlink()
    assert "isogloss_train:centroid" in project.plan(*command)
