"""A fault in the config stops the run before any job, with one message."""

import pytest
from workflow.project import Project

from isogloss.posts.sample import SAMPLE


@pytest.fixture
def project(tmp_path):
    data = {"train": str(SAMPLE / "dev.tsv")}
    return Project(tmp_path, {"name": "mine", "area": "italy", "data": data, "run": ["centroid"]})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metrik": "mean_km"}, "Unknown key 'metrik' in the config. Did you mean 'metric'?"),
        ({"run": ["atlass"]}, "unknown method 'atlass'. Did you mean 'atlas'?"),
        ({"area": "itally"}, "itally"),
        ({"data": {"test": "gone.csv"}}, "data.test: gone.csv does not exist."),
    ],
)
def test_one_message_and_no_traceback(project, changes, message):
    profile_note, *lines = project.run(fails=True, **changes).strip().splitlines()
    assert "profiles/default" in profile_note
    assert len(lines) == 1
    assert message in lines[0]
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
    assert not [job for job in jobs if job.startswith(("own_words", "tokenizer", "posts:test", "posts:dev"))]
    assert [job for job in jobs if job.startswith("fetch_encoder") and job.endswith("multilingual-cased")]
