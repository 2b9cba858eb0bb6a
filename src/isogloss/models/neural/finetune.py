"""Fine-tuning an encoder with any of the heads, and the search for its learning rate and batch size."""

import json
import logging
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from isogloss.arrays import Array
from isogloss.config import Metric
from isogloss.config.neural import Training, TransformerRecipe
from isogloss.errors import InputError
from isogloss.files import file_hash, save_text
from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES, haversine, summarise_km
from isogloss.models.neural import loop
from isogloss.models.neural.encoders import Encoder, pieces_in
from isogloss.models.neural.forward import read_all, tensors, text_states
from isogloss.models.neural.heads import (
    CLASSIFIERS,
    HEAD_NAMES,
    Head,
    assign_places,
    class_loss,
    fit_places,
    joint_scaling,
    multitask_loss,
    point_loss,
    reconstruction_km,
)
from isogloss.models.neural.loop import Dev, DivergedError, Objective, fingerprint, own_state
from isogloss.models.neural.prediction import IntegerBert, Transformer, gains_from_integers
from isogloss.models.neural.tokenizer import Tokens
from isogloss.models.targets import cost, macro_f1, points_of

logger = logging.getLogger(__name__)

_ROUNDING_POSTS = 512
_ROUNDING_LOSS = 0.005  # the share by which integers may raise the dev loss


class SupervisedObjective(Objective):
    def __init__(self, model: Transformer, posts: pd.DataFrame, recipe: TransformerRecipe) -> None:
        points = points_of(posts)
        if model.places is None:
            classes = model.area.region_indices(posts["region"])
        else:
            classes = assign_places(points, model.places)
        targets = {"classes": classes, "points": points.astype(np.float32)}
        super().__init__(model.encoder.body, model.encode(posts["text"].tolist()), targets)
        self.heads, self.recipe = model.heads, recipe

    def forward(self, ids: Tensor, real: Tensor, classes: Tensor, points: Tensor) -> Tensor:
        return self.loss(text_states(self.body, ids, real), classes, points)

    def loss(self, states: Tensor, classes: Tensor, points: Tensor) -> Tensor:
        if self.recipe.head == "multitask":
            head, scores = self.heads["coordinates"], self.heads["region"](states)
            return multitask_loss(scores, classes, head(states), head.scaled(points), self.recipe.alpha)
        head = self.heads[self.recipe.head]
        if self.recipe.head == "point":
            return point_loss(head(states), head.scaled(points), power=1)
        return class_loss(head(states), classes)

    def identity(self) -> Iterator[str | Array]:
        yield from (str(self.recipe.alpha), *super().identity())


def fine_tune(
    train: pd.DataFrame,
    dev: pd.DataFrame,
    area: Area,
    recipe: TransformerRecipe,
    encoder: Path,
    metric: Metric,
    checkpoints: Path,
) -> Transformer:
    """`encoder` is an encoder folder, or a transformer's model folder, whose matching heads carry over."""
    names, settings = HEAD_NAMES[recipe.head], recipe.training
    usable = {name: _usable(train, "training", name, area) for name in names}
    dev = dev[_usable(dev, "dev", names[-1], area)]
    torch.manual_seed(recipe.seed)
    start = Encoder.load(encoder)
    heads = {name: _head(name, start, points_of(train[usable[name]]), area, recipe) for name in names}
    train = train[np.any(list(usable.values()), axis=0)]
    model = Transformer(area, start, heads, {"max_tokens": settings.max_tokens})

    objective, dev_tokens = SupervisedObjective(model, train, recipe), model.encode(dev["text"].tolist())
    choice = _choice(model, dev, dev_tokens, None if recipe.head == "region" else metric)
    with start.narrowed(pieces_in(objective.tokens, dev_tokens)):
        tracker = loop.train(objective, settings, checkpoints, recipe.seed, choice)

    logger.info("Keeping epoch %d", tracker.best_epoch)
    model.training |= {
        "best_epoch": tracker.best_epoch,
        "history": tracker.history,
        "dev_metric": choice.metric,
        "learning_rate": settings.learning_rate,
        "batch_size": settings.batch_size,
        "integers": _bears_integers(model, dev, recipe),
    }
    if model.places is not None:
        model.training |= {
            "classes": len(model.places),
            "train_reconstruction_km": reconstruction_km(points_of(train), model.places),
            "dev_reconstruction_km": reconstruction_km(points_of(dev), model.places),
        }
    return model


@torch.no_grad()
def _bears_integers(model: Transformer, dev: pd.DataFrame, recipe: TransformerRecipe) -> bool:
    """Whether the model may predict in integers. Some networks have outlying states that rounding ruins."""
    body = model.encoder.body
    if not gains_from_integers(body):
        return False
    posts = dev.sample(min(len(dev), _ROUNDING_POSTS), random_state=recipe.seed)
    objective = SupervisedObjective(model, posts, recipe)
    exact = read_all(body, objective.tokens).cpu()
    rounded = IntegerBert(body).read_all(objective.tokens)
    objective.cpu().eval()
    before, after = (float(objective.loss(each, **tensors(objective.targets))) for each in (exact, rounded))
    logger.info("Dev loss is %.4f, and in 8-bit integers %.4f", before, after)
    return after <= before * (1 + _ROUNDING_LOSS)


def _usable(posts: pd.DataFrame, split: str, head: str, area: Area) -> Array:
    """Which posts have the label that a head learns."""
    if head == "region":
        usable, label = area.region_indices(posts["region"]) >= 0, "a region"
    else:
        usable, label = posts[COORDINATES].notna().all(axis=1).to_numpy(), "coordinates"
    if not usable.any():
        raise InputError(
            f"This method needs {split} posts with {label}, and none of the {len(posts):,} has that."
        )
    return usable


def _head(name: str, start: Encoder, points: Array, area: Area, recipe: TransformerRecipe) -> Head:
    """A new head, or the starting model's if its outputs mean the same."""
    if name in CLASSIFIERS:
        anchors = area.centres if name == "region" else fit_places(points, recipe.places, recipe.seed)
    else:
        anchors = joint_scaling(points)
    head, earlier = Head(name, start.body.config.hidden_size, anchors), start.heads.get(name)
    if earlier and (
        name not in CLASSIFIERS or torch.equal(earlier["anchors"].nan_to_num(), head.anchors.nan_to_num())
    ):
        head.load_state_dict(earlier)
    return head


def _choice(model: Transformer, dev: pd.DataFrame, tokens: Tokens, metric: Metric | None) -> Dev:
    """Choose by the metric's distance, or without one by macro F1."""
    gold = points_of(dev) if metric else model.area.region_indices(dev["region"])

    def score() -> float:
        guess = model.guess_tokens(tokens)
        if metric:
            assert guess.points is not None
            return float(summarise_km(haversine(gold, guess.points), metric))
        assert guess.region_probabilities is not None
        return float(macro_f1(gold, guess.region_probabilities.argmax(axis=1)))

    return Dev(metric or "macro_f1", score, [tokens.ids, tokens.lengths, gold])


def search(
    train: pd.DataFrame,
    dev: pd.DataFrame,
    area: Area,
    recipe: TransformerRecipe,
    encoder: Path,
    metric: Metric,
    checkpoints: Path,
) -> Training:
    """The recipe's training settings, with the learning rate and batch size that did best on dev.

    This follows Scherrer and Ljubešić (2021), section 4.3.
    """
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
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
