import gc
import os
from pathlib import Path

import pytest
from helpers.every_kind import WITH_TRANSFORMERS
from helpers.loopback import Loopback
from hypothesis import settings

from isogloss.config.experiment import AtlasRecipe
from isogloss.geo.boundaries import build_area
from isogloss.models.declaration import TrainingInputs
from isogloss.models.trainer import train
from isogloss.posts.read import read_posts
from isogloss.posts.sample import SAMPLE

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

gc.set_threshold(100_000)  # as the command line does

SLOW_FILES = (
    "workflow/",
    "slurm/",
    "neural/",
    "web/test_browser.py",
    "report/test_rule.py",
    "test_packaging.py",
)


def pytest_collection_modifyitems(items):
    for item in items:
        name = item.callspec.params.get("name") if hasattr(item, "callspec") else None
        starts_transformer = "Trained" in vars(item.module) and name in WITH_TRANSFORMERS
        if starts_transformer or item.path.relative_to(Path(__file__).parent).as_posix().startswith(
            SLOW_FILES
        ):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def italy():
    return build_area("italy")


@pytest.fixture(scope="session")
def sample(italy):
    return {split: read_posts(SAMPLE / f"{split}.tsv", italy) for split in ("train", "dev", "test")}


@pytest.fixture(scope="session")
def atlas(sample, italy):
    return train(TrainingInputs(AtlasRecipe(), sample["train"], italy, sample["dev"]))


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("ISOGLOSS_DATA"):
        pytest.skip("ISOGLOSS_DATA does not name a folder of real posts")
    return Path(os.environ["ISOGLOSS_DATA"]).resolve()


@pytest.fixture
def few_languages(monkeypatch):
    """For tests of other things: half of a small training goes on learning to tell 26 languages apart."""
    monkeypatch.setattr("isogloss.text.language_learning.known_languages", lambda: ["en", "it"])
    monkeypatch.setattr("isogloss.text.language_learning._STANDARD_WORDS", 5000)


@pytest.fixture
def server():
    with Loopback() as running:
        yield running
