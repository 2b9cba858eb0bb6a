"""Search over learning rate and batch size (Scherrer and Ljubešić 2021, section 4.3)."""

import json
import logging
import math
from pathlib import Path

import optuna
import pandas as pd

from isogloss.config import Metric
from isogloss.config.neural import Training, TransformerRecipe
from isogloss.files import file_hash, save_text
from isogloss.geo.area import Area
from isogloss.models.metrics import cost
from isogloss.models.neural.checkpoints import fingerprint, own_state
from isogloss.models.neural.finetune import fine_tune
from isogloss.models.neural.tracking import DivergedError

logger = logging.getLogger(__name__)
optuna.logging.set_verbosity(optuna.logging.WARNING)


def search(
    train: pd.DataFrame,
    dev: pd.DataFrame,
    area: Area,
    recipe: TransformerRecipe,
    encoder: Path,
    metric: Metric,
    checkpoints: Path,
) -> Training:
    """The recipe's training settings, with the learning rate and batch size that did best on dev."""
    space = recipe.search
    assert space is not None
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=recipe.seed))
    data = [pd.util.hash_pandas_object(posts, index=False).to_numpy() for posts in (train, dev)]
    weights = [file_hash(path) for path in sorted(encoder.iterdir()) if path.is_file()]
    name = fingerprint([recipe.model_dump_json(), metric, *area.regions, *data, *weights, optuna.__version__])
    state = own_state(checkpoints, name)

    def run(trial: optuna.Trial) -> float:
        # The sampler is seeded, so a resumed search proposes the same trials and finds their results.
        trial.suggest_float("learning_rate", *sorted(space.learning_rate), log=True)
        trial.suggest_categorical("batch_size", space.batch_size)
        result = state / f"trial-{trial.number}.json"
        if not result.exists():
            logger.info("Trial %d of %d: %s", trial.number + 1, space.trials, trial.params)
            changed = recipe.model_copy(update={"training": recipe.training.model_copy(update=trial.params)})
            try:
                record = fine_tune(train, dev, area, changed, encoder, metric, state / "running").training
                best = min(cost(record["dev_metric"], epoch["dev_score"]) for epoch in record["history"])
            except DivergedError:
                best = math.inf
            save_text(result, json.dumps(best))
        return float(json.loads(result.read_bytes()))

    for _ in range(space.trials):
        trial = study.ask()
        study.tell(trial, run(trial))
    if study.best_value == math.inf:
        raise DivergedError("Training diverged in every trial. Lower the search's learning_rate.")
    return recipe.training.model_copy(update=study.best_params)
