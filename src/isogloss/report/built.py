"""Which of the catalogue's methods an experiment built."""

from isogloss.config.experiment import Experiment, first_seed, needed_methods


def as_built(experiment: Experiment) -> Experiment:
    """The experiment without the methods and encoders of the catalogue that it has no need of."""
    methods = {name: experiment.methods[name] for name in needed_methods(experiment)}
    encoders = {name: own for method in methods for name, own in experiment.encoders_of(method).items()}
    return experiment.model_copy(update={"methods": methods, "encoders": encoders})


def methods_of(experiment: Experiment, kind: str, having: str | None = None) -> list[str]:
    """The methods of a kind, without their repeats over seeds. `having` names a setting that must be on."""
    return [
        name
        for name, recipe in experiment.methods.items()
        if recipe.kind == kind and first_seed(name) == name and (not having or getattr(recipe, having))
    ]
