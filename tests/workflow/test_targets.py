import re

from helpers.project import Project


def test_a_named_target_stops_at_its_stage(tmp_path):
    project = Project(tmp_path, {"run": ["centroid", "logreg_lexicon"]})
    lexicon, models, scores = (set(project.plan(target)) for target in ("lexicon", "models", "scores"))
    assert "vocabulary" in lexicon and not [job for job in lexicon if job.startswith("train")]
    assert models - lexicon == {
        *["train:centroid", "keep_model:centroid", "train:logreg_lexicon", "keep_model:logreg_lexicon"],
        *["posts:dev", "models"],
    }
    assert scores - models == {
        "test_posts",
        "list_strays",
        "predict:centroid",
        "predict:logreg_lexicon",
        "scores",
    }


def test_two_files_of_one_folder_can_be_targets_of_a_first_run(tmp_path):
    targets = [f"results/sample/posts/{split}.parquet" for split in ("dev", "test")]
    assert Project(tmp_path).plan(*targets).keys() == {"area", "posts:dev", "test_posts"}


def test_planning_a_run_loads_no_heavy_library(tmp_path):
    printed = Project(tmp_path, environment={"PYTHONPROFILEIMPORTTIME": "1"}).run("--dry-run")
    loaded = set(re.findall(r"(?m)^import time:.*\| +(\w+)", printed))
    assert "isogloss" in loaded
    assert not loaded & {"torch", "transformers", "sklearn", "matplotlib", "geopandas"}
