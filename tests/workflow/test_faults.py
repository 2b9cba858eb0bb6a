"""A fault in the config stops the run before any job, with one message."""

import pytest
from helpers.project import Project

from isogloss.posts.sample import SAMPLE


@pytest.fixture
def project(tmp_path):
    data = {"train": str(SAMPLE / "dev.tsv")}
    return Project(tmp_path, {"name": "mine", "area": "italy", "data": data, "run": ["centroid"]})


def test_one_message_and_no_traceback(project):
    profile_note, *lines = project.run(fails=True, metrik="mean_km").strip().splitlines()
    assert "profiles/default" in profile_note
    assert lines == ["Error: Unknown key 'metrik' in the config. Did you mean 'metric'?"]
    assert not project.results.exists()


def test_a_bad_row_is_named_without_a_traceback(project):
    (project.folder / "bad.csv").write_text(
        "text,latitude,longitude\nciao,41.9,12.5\nuè,north,14.2\n", "utf-8"
    )
    output = project.run("--cores", "1", fails=True, data={"train": "bad.csv"})
    assert "Error: bad.csv, line 3" in output
    assert "Traceback" not in output


def test_nothing_of_the_sample_reaches_another_experiment(project):
    jobs = project.plan(run=["multitask", "logreg_lexicon"])
    assert "hold_out" in jobs
    assert not [job for job in jobs if job.startswith(("own_words", "tokenizer", "test_posts", "posts:dev"))]
    assert [job for job in jobs if job.startswith("fetch_encoder") and job.endswith("multilingual-cased")]


def test_the_report_asks_for_all_that_it_draws(project):
    methods = {"ashore": {"kind": "rectified", "base": "centroid"}, "stack": {"members": ["atlas", "ashore"]}}
    assert {"predict:ashore", "predict:centroid"} <= project.plan(run=["stack"], methods=methods).keys()
