import pytest

from isogloss.models.declaration import TrainingInputs
from isogloss.models.kinds import kind_named
from isogloss.models.trainer import train


@pytest.fixture(scope="session")
def models(sample, italy, atlas):
    """A model of every kind but the transformer. They share one reader, as an experiment's do."""
    models = {"atlas": atlas}

    def add(kind, posts, made_of=(), **settings):
        recipe, members = kind_named(kind).recipe_class()(**settings), [models[name] for name in made_of]
        models[kind] = train(
            TrainingInputs(recipe, posts, italy, sample["dev"], members=members, reader=atlas.reader)
        )

    few, stacked = sample["train"][:400], ["logreg", "atlas", "knn"]
    for kind in ("most_frequent", "centroid", "knn", "logreg"):
        add(kind, few)
    add("rectified", few, ["knn"], base="knn")
    add("entropy_ensemble", few, ["logreg", "atlas"], first="logreg", fallback="atlas", thresholds=[0.5, 1.5])
    add("stack", sample["train"], stacked, members=stacked)
    return models
