"""From what the user wrote to a checked experiment, in which every recipe is complete."""

import math
import re
from typing import Any

import yaml
from pydantic import ValidationError

from isogloss.config.check import check_experiment, describe
from isogloss.config.experiment import Experiment
from isogloss.config.neural import Pretraining, Training, TransformerRecipe
from isogloss.config.recipes import Recipe
from isogloss.errors import InputError, suggestion
from isogloss.files import ROOT
from isogloss.geo.shipped import SHIPPED_AREAS

Settings = dict[str, Any]


def load_experiment(given: Settings) -> Experiment:
    """Merge `given` into the defaults. The sample's settings apply only if it names no experiment."""
    text = (ROOT / "config" / "config.yaml").read_text(encoding="utf-8")
    defaults = yaml.safe_load(text)
    sample = defaults.pop("sample")
    if not given.keys() & {"name", "area", "data"}:
        sample["data"] = {split: str(ROOT / path) for split, path in sample["data"].items()}
        for source in sample["lexicon"]["files"]:
            source["path"] = str(ROOT / source["path"])
        defaults = _merge(defaults, sample)
    settings = _merge(defaults, given)
    try:
        # Checked before the shared settings are handed down, so that a fault is named where it was written.
        Experiment.model_validate(settings | {"methods": {}})
        experiment = Experiment.model_validate(_hand_down(settings))
    except ValidationError as error:
        raise InputError(describe(error)) from None
    experiment = _with_seeds(_scaled(experiment))
    check_experiment(experiment)
    return experiment


def _merge(base: Settings, changes: Settings) -> Settings:
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        same_kind = both and value.get("kind", base[key].get("kind")) == base[key].get("kind")
        merged[key] = _merge(base[key], value) if same_kind else value
    return merged


def _hand_down(settings: Settings) -> Settings:
    if not isinstance(settings["methods"], dict):
        return settings
    standard = {"standard": SHIPPED_AREAS.get(settings["area"])}
    shared = {"encoder": settings["encoder"], "training": settings.get("training", {})}
    methods = {}
    for name in settings["methods"]:
        recipe = _inherit(name, settings["methods"], ())
        if recipe.get("kind") == "transformer":
            recipe = _merge(shared | {"seed": settings.get("seed", 0)}, recipe)
            for key, common in (("contrastive", settings.get("contrastive", {})), ("search", {})):
                own = recipe.get(key, False)
                own = {} if own is True else None if own is False else own
                recipe[key] = common | own if isinstance(own, dict) else own
        methods[name] = recipe
    encoders = {name: settings.get("pretraining", {}) | own for name, own in settings["encoders"].items()}
    return settings | {"methods": methods, "encoders": encoders, "lexicon": standard | settings["lexicon"]}


def _inherit(name: str, methods: Settings, heirs: tuple[str, ...]) -> Settings:
    """A recipe with `like: other` is that other recipe with changes."""
    if name in heirs:
        raise InputError(f"The methods {', '.join(heirs)} are like each other in a circle.")
    if not isinstance(methods[name], dict):
        raise InputError(f"methods.{name} must be a set of keys, such as {{like: multitask, alpha: 1}}.")
    recipe = dict(methods[name])
    if (parent := recipe.pop("like", None)) is None:
        return recipe
    if str(parent) not in methods:
        raise InputError(
            f"methods.{name}.like: unknown method '{parent}'. {suggestion(str(parent), methods)}"
        )
    return _merge(_inherit(parent, methods, (*heirs, name)), recipe)


def _scaled(experiment: Experiment) -> Experiment:
    """Steps and trials shrink by `scale`, epochs by its square root, and a new BERT's weights by `scale`."""
    scale = experiment.scale
    if scale == 1:
        return experiment

    def shorter(training: Training, speed_up: float = 1) -> Any:
        epochs = math.ceil(training.epochs * scale**0.5)
        return training.model_copy(
            update={"epochs": epochs, "learning_rate": training.learning_rate * speed_up}
        )

    encoders: dict[str, Pretraining] = {}
    narrowing: dict[str, float] = {}  # a narrower network needs a learning rate higher by as much
    for name, encoder in experiment.encoders.items():
        hidden = 64 * math.ceil(encoder.hidden / 64 * scale ** (1 / 3))
        narrowing[name] = 1 if encoder.start else encoder.hidden / hidden
        size = {"hidden": hidden, "layers": math.ceil(encoder.layers * scale ** (1 / 3))}
        steps = encoder.steps and math.ceil(encoder.steps * scale)
        encoders[name] = shorter(encoder, narrowing[name]).model_copy(update=size | {"steps": steps})

    def smaller(recipe: Recipe) -> Recipe:
        if not isinstance(recipe, TransformerRecipe):
            return recipe
        speed_up, search = narrowing.get(recipe.encoder, 1), recipe.search
        changes = {
            "training": shorter(recipe.training, speed_up),
            "contrastive": recipe.contrastive and shorter(recipe.contrastive, speed_up),
            "search": search and search.model_copy(update={"trials": math.ceil(search.trials * scale)}),
        }
        return recipe.model_copy(update=changes)

    methods = {name: smaller(recipe) for name, recipe in experiment.methods.items()}
    return experiment.model_copy(update={"encoders": encoders, "methods": methods})


def _with_seeds(experiment: Experiment) -> Experiment:
    """`seeds: 3` adds the methods `<name>.seed2` and `<name>.seed3`."""
    methods, run = dict(experiment.methods), list(dict.fromkeys(experiment.run))
    for name, recipe in experiment.methods.items():
        if isinstance(recipe, TransformerRecipe):
            for extra in range(recipe.seeds):
                twin = f"{name}.seed{extra + 1}" if extra else name
                methods[twin] = recipe.model_copy(update={"seeds": 1, "seed": recipe.seed + extra})
                if extra and name in run:
                    run.insert(run.index(name) + extra, twin)
    return experiment.model_copy(update={"methods": methods, "run": list(dict.fromkeys(run))})


def first_seed(method: str) -> str:
    """The method that this one repeats with another seed, or else itself."""
    return re.sub(r"\.seed\d+$", "", method)
