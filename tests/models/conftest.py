import pytest

from isogloss.config.recipes import AtlasRecipe
from isogloss.models.atlas.training import train_atlas
from isogloss.models.baselines import Centroid, MostFrequent
from isogloss.models.ensembles import EntropyEnsemble, Rectified
from isogloss.models.logreg import WordRegression
from isogloss.models.neighbours import Neighbours
from isogloss.models.stack import Stack
from isogloss.posts.read import read_posts
from isogloss.posts.sample import SAMPLE


@pytest.fixture(scope="session")
def sample(italy):
    return {split: read_posts(SAMPLE / f"{split}.tsv", italy) for split in ("train", "dev", "test")}


@pytest.fixture(scope="session")
def atlas(sample, italy):
    return train_atlas(sample["train"], sample["dev"], italy, AtlasRecipe(), "mean_km")


@pytest.fixture(scope="session")
def models(sample, italy, atlas):
    """A model of every kind but the transformer."""
    train, dev = sample["train"][:400], sample["dev"]
    plain = {
        kind.kind: kind.fit(train, italy) for kind in (MostFrequent, Centroid, Neighbours, WordRegression)
    }
    return plain | {
        "atlas": atlas,
        "rectified": Rectified(plain["knn"]),
        "entropy_ensemble": EntropyEnsemble.fit(plain["logreg"], atlas, dev, [0.5, 1.5]),
        "stack": Stack.fit([plain["logreg"], atlas, plain["knn"]], sample["train"], dev, "mean_km", 0),
    }
