"""The config joined to the kinds of model. `config` lies below `models`, so it cannot know their recipes."""

from functools import reduce
from operator import or_
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import ConfigDict, Field

from isogloss.config.experiment import Data, Experiment, Name, is_url, needed_methods
from isogloss.config.load import Settings, parse_experiment
from isogloss.config.neural import TransformerRecipe
from isogloss.errors import InputError
from isogloss.models.atlas.settings import SHIPPED_WORDS
from isogloss.models.declaration import Kind, Needs, Output
from isogloss.models.kinds import kind_named, kind_names
from isogloss.posts.sample import sample_note

if TYPE_CHECKING:
    Recipe = Any
else:
    _RECIPES = [kind_named(name).recipe_class() for name in kind_names()]
    Recipe = Annotated[reduce(or_, _RECIPES), Field(discriminator="kind")]


class ExperimentWithKinds(Experiment):
    model_config = ConfigDict(title="Experiment")

    methods: dict[Name, Recipe]

    def kind_of(self, method: str) -> Kind:
        return kind_named(self.methods[method].kind)

    def needs_of(self, method: str) -> Needs:
        return self.kind_of(method).needs(self.methods[method])

    def members_of(self, method: str) -> list[str]:
        return list(self.needs_of(method).members)

    def outputs_of(self, method: str) -> set[Output]:
        members = [self.outputs_of(member) for member in self.members_of(method)]
        return self.kind_of(method).gives(self.methods[method], members)

    def needs_map(self, method: str) -> bool:
        return self.needs_of(method).points or self.needs_of(method).map

    def reads_unlabelled(self, method: str) -> bool:
        reads = self.needs_of(method).unlabelled or any(map(self.reads_unlabelled, self.members_of(method)))
        return reads and bool(self.data.unlabelled)

    def kinds_in(self, method: str) -> list[Kind]:
        """The kinds of model in a method's folder: its own, then its members'."""
        kind = self.kind_of(method)
        kept = self.members_of(method) if kind.keeps_members else []
        return [kind, *(inner for member in kept for inner in self.kinds_in(member))]


def load_experiment(given: Settings) -> ExperimentWithKinds:
    """What the user wrote, merged into the defaults and checked."""
    experiment = parse_experiment(given, ExperimentWithKinds)
    if experiment.area is None and "run" not in given and not _seems_to_have_points(experiment.data):
        run = [method for method in experiment.run if not experiment.needs_map(method)]
        experiment = experiment.model_copy(update={"run": run})
    for method in needed_methods(experiment):
        needs = experiment.needs_of(method)
        for member in needs.members:
            if needs.members_give and needs.members_give not in experiment.outputs_of(member):
                raise InputError(f"methods.{method}: '{member}' gives no {needs.members_give}.")
    for name, analysis in experiment.analyses.items():
        if "atlas" not in [kind.name for kind in experiment.kinds_in(analysis.method)]:
            raise InputError(
                f"analyses.{name}.method: '{analysis.method}' counts no words. "
                "Name an atlas, or a stack that has one."
            )
    return experiment


def _seems_to_have_points(data: Data) -> bool:
    """The jobs are planned before any has run, so this takes a look of its own. A URL is not looked at."""
    from isogloss.posts.columns import ColumnNames
    from isogloss.posts.read import starts_with_points

    names = ColumnNames(**data.column_names())
    return all(not is_url(path) and starts_with_points(path, names) for path in data.train)


def has_model_written_words(experiment: ExperimentWithKinds, method: str) -> bool:
    """The posts are not looked at here: `trainer.train` knows the sample's by their texts."""
    files = [Path(source.path).resolve() for source in experiment.lexicon.files]
    in_lexicon = SHIPPED_WORDS in files or bool(sample_note(files))
    recipe, needs = experiment.methods[method], experiment.needs_of(method)
    if any(has_model_written_words(experiment, member) for member in needs.members):
        return True
    if not isinstance(recipe, TransformerRecipe):
        return in_lexicon and (needs.vocabulary or needs.word_counts)
    texts = [text for encoder in experiment.encoders_of(method).values() for text in encoder.text]
    reads_lexicon = bool(recipe.augment or recipe.contrastive or "dialect" in texts)
    return (in_lexicon and reads_lexicon) or bool(sample_note(texts))
