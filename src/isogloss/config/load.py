"""From what the user wrote to a checked experiment, in which every recipe is complete.

Faults are found here, before any job starts, and each is told in one message.
"""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from isogloss.config.areas import boundary_path, check_region_column
from isogloss.config.experiment import AnyExperiment, Experiment, first_seed, is_url, needed_methods
from isogloss.config.lexicon import check_contact
from isogloss.config.neural import BUILT_IN_TEXT, Pretraining, Training, TransformerRecipe
from isogloss.errors import InputError, suggestion
from isogloss.files import ROOT

Settings = dict[str, Any]


def parse_experiment(given: Settings, checked: type[AnyExperiment]) -> AnyExperiment:
    """Merge `given` into the defaults. The sample's settings apply only if it names no experiment.

    Call `models.catalogue.load_experiment`, which gives this the class that knows every kind's recipe.
    """
    text = (ROOT / "config" / "config.yaml").read_text(encoding="utf-8")
    defaults = yaml.safe_load(text)
    if "sample" in given:  # config.yaml itself, or a copy: only what differs from it is the user's choice
        given = {key: value for key, value in given.items() if key not in defaults or value != defaults[key]}
    if "sample" in given:
        raise InputError("The `sample` block cannot be changed. Put your changes at the top level instead.")
    sample = defaults.pop("sample")
    if not given.keys() & {"name", "area", "data"}:
        sample["data"] = {split: str(ROOT / path) for split, path in sample["data"].items()}
        for source in sample["lexicon"]["files"]:
            source["path"] = str(ROOT / source["path"])
        if "run" in given:  # or they would bring in an atlas that was not asked for
            del sample["analyses"]
        defaults = _merge(defaults, sample)
    settings = _merge(defaults, _with_home(given))
    try:
        # Checked before the shared settings are handed down, so that a fault is named where it was written.
        checked.model_validate(settings | {"methods": {}})
        experiment = checked.model_validate(_hand_down(settings))
    except ValidationError as error:
        raise InputError(describe(error, checked)) from None
    experiment = _with_seeds(experiment)
    try:
        _check_experiment(experiment)
    except OSError as error:  # a path that is too long, or in a folder that we may not read
        raise InputError(f"{error.filename}: {error.strerror}.") from None
    return _scaled(experiment)


def _with_home(value: Any) -> Any:
    """Paths that start with ~/ as a shell would have them."""
    if isinstance(value, dict):
        return {key: _with_home(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_home, value))
    return str(Path(value).expanduser()) if isinstance(value, str) and value.startswith("~/") else value


def _merge(base: Settings, changes: Settings) -> Settings:
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        # A recipe of another kind, or like another, is a new one under the old name.
        amends = both and "like" not in value and value.get("kind") in (None, base[key].get("kind"))
        merged[key] = _merge(base[key], value) if amends else value
    return merged


def _hand_down(settings: Settings) -> Settings:
    if not isinstance(settings["methods"], dict):
        return settings
    shared = {"encoder": settings["encoder"], "training": settings.get("training", {})}
    methods, written = {}, {str(name): recipe for name, recipe in settings["methods"].items()}
    for name in written:
        # A config that a run saved lists each seed as a method, beside a first with `seeds: 1`.
        first = first_seed(name)
        if first != name and (first not in written or _inherit(first, written, ()).get("seeds") != 1):
            raise InputError(f"methods.{name}: names that end so are kept for `seeds`. Choose another.")
        recipe = _inherit(name, written, ())
        if recipe.get("kind") == "transformer":
            recipe = _merge(shared | {"seed": settings.get("seed", 0)}, recipe)
            for key, common in (("contrastive", settings.get("contrastive", {})), ("search", {})):
                own = recipe.get(key, False)
                own = {} if own is True else None if own is False else own
                recipe[key] = common | own if isinstance(own, dict) else own
        methods[name] = recipe
    encoders = {name: settings.get("pretraining", {}) | own for name, own in settings["encoders"].items()}
    return settings | {"methods": methods, "encoders": encoders}


def _inherit(name: str, methods: Settings, heirs: tuple[str, ...]) -> Settings:
    """A recipe with `like: other` is that other recipe with changes."""
    if heirs[-1:] == (name,):
        raise InputError(f"methods.{name} is like itself. To change its settings, leave `like` out.")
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
    return _merge(_inherit(str(parent), methods, (*heirs, name)), recipe)


def _with_seeds(experiment: AnyExperiment) -> AnyExperiment:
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


def describe(error: ValidationError, checked: type[Experiment] = Experiment) -> str:
    """The first fault, with unknown keys first: a misspelt key also makes the right one missing."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    parts = [str(part) for part in fault["loc"] if part != "[key]"]
    known = _keys_beside(parts, checked) if fault["type"] == "extra_forbidden" else []
    if parts[0] == "methods":
        del parts[2:3]  # pydantic puts the recipe's kind there
    key = ".".join(parts)
    match fault["type"]:
        case "extra_forbidden":
            return f"Unknown key '{key}' in the config. {suggestion(parts[-1], known)}"
        case "missing":
            return f"The config needs the key '{key}'."
        case "union_tag_not_found":
            return f"{key} needs `kind`, or `like` with the name of another method."
        case "union_tag_invalid":
            kinds = re.findall(r"\w+", fault["ctx"]["expected_tags"])
            return f"{key}: unknown kind '{fault['ctx']['tag']}'. {suggestion(fault['ctx']['tag'], kinds)}"
        case "model_type" | "dict_type":
            return f"{key} must be a set of keys; got {fault['input']!r:.80}."
        case "value_error" if parts[0] == "analyses":
            return f"{key}: {fault['ctx']['error']}."
        case "string_pattern_mismatch" if parts[-1] != "date":
            return f"{key}: a name may hold only letters, digits, '_', '.' and '-', not {fault['input']!r}."
    return f"{key}: {fault['msg']}; got {fault['input']!r:.80}."


def _keys_beside(location: list[str], checked: type[Experiment]) -> list[str]:
    schema = checked.model_json_schema()

    def resolve(node: dict[str, Any]) -> dict[str, Any]:
        node = node.get("anyOf", [node])[0]
        return schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node

    node = schema
    for part in location[:-1]:
        if "discriminator" in node:
            node = {"$ref": node["discriminator"]["mapping"][part]}
        elif "properties" in node:
            node = node["properties"][part]
        else:
            node = node.get("items") or next(iter(node["patternProperties"].values()))
        node = resolve(node)
    return list(node["properties"])


def _check_experiment(experiment: Experiment) -> None:
    check_region_column(experiment.area, experiment.region_column)
    if experiment.area:
        boundary_path(experiment.area)
        _refuse_braces("area", experiment.area)
    methods = needed_methods(experiment)
    for name in methods:
        _check_start(name, experiment)
    wikipedia = experiment.lexicon.wikipedia
    for edition in wikipedia.editions:
        if not wikipedia.regions.get(edition):
            raise InputError(
                f"Say which region the Wikipedia edition '{edition}' speaks for, in "
                f"lexicon.wikipedia.regions. {suggestion(edition, wikipedia.regions)}"
            )
    for split in ("train", "dev", "test", "unlabelled"):
        _check_files(f"data.{split}", getattr(experiment.data, split), experiment.data.help)
    for name in experiment.outside:
        _check_outside(name, experiment)
    _check_files("locate.files", list(experiment.locate.files.values()))
    _check_local("lexicon.files", [source.path for source in experiment.lexicon.files])
    _check_local("lexicon.wikipedia.local", list(wikipedia.local.values()))
    for recipe in (experiment.methods[name] for name in methods):
        if isinstance(recipe, TransformerRecipe) and not recipe.start:
            _check_encoder(recipe.encoder, experiment)
    check_contact(experiment.contact, wikipedia)


def _check_outside(name: str, experiment: Experiment) -> None:
    if name in experiment.methods or ".seed" in name:
        raise InputError(f"outside.{name}: that name is kept for a method. Choose another.")
    files = experiment.outside[name].model_dump(exclude_none=True)
    if not files:
        raise InputError(f"outside.{name} needs a file of predictions, as `test`, `dev` or `train`.")
    for split, source in files.items():
        needed = "folds" if split == "train" else split
        if not getattr(experiment.data, needed):
            raise InputError(f"outside.{name}.{split} can be scored only with data.{needed}.")
        _check_files(f"outside.{name}.{split}", [source])


def _check_start(name: str, experiment: Experiment) -> None:
    recipe = experiment.methods[name]
    if not isinstance(recipe, TransformerRecipe) or not recipe.start:
        return
    if not isinstance(experiment.methods[recipe.start], TransformerRecipe):
        raise InputError(f"methods.{name}.start: '{recipe.start}' is not a transformer.")
    if recipe.contrastive:
        raise InputError(
            f"methods.{name}: `start` and `contrastive` both give it its first weights. Keep one."
        )


def _check_encoder(name: str, experiment: Experiment, heirs: tuple[str, ...] = ()) -> None:
    if name in heirs:
        raise InputError(f"The encoders {', '.join(heirs)} start from each other in a circle.")
    if name not in experiment.encoders:
        _refuse_braces("encoder", name)
        if name.startswith((".", "/")) and not Path(name).is_dir():
            raise InputError(f"The encoder folder {name} does not exist.")
        return
    encoder, lexicon = experiment.encoders[name], experiment.lexicon
    _check_files(f"encoders.{name}.text", [text for text in encoder.text if text not in BUILT_IN_TEXT])
    if "dialect" in encoder.text and not (
        lexicon.files or lexicon.wikipedia.editions or lexicon.dialettando.start
    ):
        raise InputError(f"encoders.{name}.text asks for dialect text, but `lexicon` names no source.")
    if encoder.start:
        _check_encoder(encoder.start, experiment, (*heirs, name))


def _check_files(key: str, sources: list[str], advice: str = "") -> None:
    for source in sources:
        _refuse_braces(key, source)
        if not is_url(source) and not Path(source).is_file():
            fault = "is a folder, not a file" if Path(source).is_dir() else "does not exist"
            raise InputError(f"{key}: {source} {fault}. {advice}".strip())


def _check_local(key: str, sources: list[str]) -> None:
    if url := next(filter(is_url, sources), None):
        raise InputError(f"{key} takes files, not addresses. Download {url} first.")
    _check_files(key, sources)


def _refuse_braces(key: str, path: str) -> None:
    if re.search(r"\{.*\}", path):
        raise InputError(f"{key}: Snakemake would take the braces in {path} for a wildcard. Rename it.")


def _scaled(experiment: AnyExperiment) -> AnyExperiment:
    """The same experiment, small enough for a laptop.

    Steps and trials shrink by `scale`, epochs by its square root, and a new BERT's weights by `scale`.
    """
    scale, encoders = experiment.scale, experiment.encoders
    if scale == 1:
        return experiment
    transformers = {
        name: recipe for name, recipe in experiment.methods.items() if isinstance(recipe, TransformerRecipe)
    }

    def width(encoder: Pretraining) -> int:
        return 64 * _shrunk(encoder.hidden // 64, scale ** (1 / 3))

    def narrowing(name: str) -> float:
        """A narrower network needs a learning rate higher by as much."""
        origin = encoders.get(_origin(name, encoders))
        return origin.hidden / width(origin) if origin and not origin.start else 1

    def shorter(training: Training, speed_up: float) -> Any:
        epochs, rate = _shrunk(training.epochs, scale**0.5), training.learning_rate * speed_up
        return training.model_copy(update={"epochs": epochs, "learning_rate": rate})

    def smaller_encoder(name: str, encoder: Pretraining) -> Any:
        changes = {
            "hidden": width(encoder),
            "layers": _shrunk(encoder.layers, scale ** (1 / 3)),
            "steps": encoder.steps and _shrunk(encoder.steps, scale),
        }
        return shorter(encoder, narrowing(name)).model_copy(update=changes)

    def smaller_method(name: str, recipe: TransformerRecipe) -> TransformerRecipe:
        speed_up, search = narrowing(transformers[_origin(name, transformers)].encoder), recipe.search
        if search:
            rates = tuple(rate * speed_up for rate in search.learning_rate)
            search = search.model_copy(
                update={"trials": _shrunk(search.trials, scale), "learning_rate": rates}
            )
        changes = {
            "training": shorter(recipe.training, speed_up),
            "contrastive": recipe.contrastive and shorter(recipe.contrastive, speed_up),
            "search": search,
        }
        return recipe.model_copy(update=changes)

    methods = experiment.methods | {name: smaller_method(name, own) for name, own in transformers.items()}
    smaller = {name: smaller_encoder(name, own) for name, own in encoders.items()}
    return experiment.model_copy(update={"encoders": smaller, "methods": methods})


def _shrunk(count: int, factor: float) -> int:
    return max(math.ceil(round(count * factor, 9)), 1)  # in binary, 100 × 0.07 is a little over 7


def _origin(name: str, entries: Mapping[str, Pretraining | TransformerRecipe]) -> str:
    """The entry at the end of a chain of `start`s. Entries that no job needs may form a circle."""
    for _ in entries:
        if name in entries and (start := entries[name].start) in entries:
            name = str(start)
    return name
