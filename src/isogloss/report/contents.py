"""What the report holds: one declaration for each figure and table, in the page's order."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from isogloss.config.experiment import Experiment, first_seed, needed_methods
from isogloss.evaluation import result_paths as paths
from isogloss.files import RESOURCES

TEMPLATES = Path(__file__).parent / "templates"
PUBLISHED = RESOURCES / "published.tsv"


def always(_: Experiment) -> bool:
    return True


def never(_: Experiment) -> bool:
    return False


@dataclass(frozen=True)
class Section:
    """Its functions are named as `module:function` in this package: planning a run imports none of them."""

    name: str
    title: str
    caption: str  # for the page, LaTeX and `snakemake --report` alike
    _: KW_ONLY
    made_by: str = ""
    applies: Callable[[Experiment], object] = always
    reads: Callable[[Experiment], list[str]] = lambda _: []  # besides area, posts, predictions and scores
    stored: str = ""  # a picture or a table that the run has written, in place of `made_by`
    half_width: Callable[[Experiment], bool] = never

    def inputs(self, experiment: Experiment) -> list[str]:
        return [*self.reads(experiment), *([self.stored] if self.stored else [])]

    def modules(self) -> list[str]:
        """For the report's code hash."""
        functions = [self.made_by, getattr(self, "layout", "")]
        return [f"{__package__}.{name.partition(':')[0]}" for name in functions if name]


@dataclass(frozen=True, kw_only=True)
class FigureSection(Section):
    """`made_by` draws on a matplotlib figure, given that and the `Results`."""

    half_width: Callable[[Experiment], bool] = always

    @property
    def path(self) -> str:
        return paths.FIGURE.format(name=self.name)


@dataclass(frozen=True, kw_only=True)
class TableSection(Section):
    """`made_by` gives a table from the `Results`, and `layout` arranges that for reading."""

    layout: str = "layouts:grid"
    holds_scores: bool = False  # those on the model-written sample are marked
    of_one_split: bool = False  # the LaTeX caption then says which

    @property
    def path(self) -> str:
        return paths.TABLE.format(name=self.name)

    @property
    def latex_path(self) -> str:
        return paths.LATEX.format(name=self.name)


def function_named(name: str) -> Any:
    return resolve_name(f"{__package__}.{name}")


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


def _each(path: str, methods: list[str]) -> list[str]:
    return [path.format(method=method) for method in methods]


def _few_methods(experiment: Experiment) -> bool:
    return len(experiment.run) < 4


def _transformers(experiment: Experiment) -> list[str]:
    return methods_of(experiment, "transformer")


def _training_records(experiment: Experiment) -> list[str]:
    return [
        *_each(paths.MODEL, _transformers(experiment)),
        *_each(paths.CONTRASTIVE, methods_of(experiment, "transformer", "contrastive")),
        *[paths.ENCODER.format(encoder=name) for name in experiment.encoders],
    ]


def _before_and_after_rectifying(experiment: Experiment) -> list[str]:
    method = methods_of(experiment, "rectified")[0]
    both = [method, *experiment.members_of(method)]
    splits = ["dev", paths.POOLED] if experiment.data.folds else ["dev"]  # one job writes dev and test
    return [paths.PREDICTIONS.format(method=name, split=split) for name in both for split in splits]


CHAPTERS: dict[str, list[FigureSection | TableSection]] = {
    "Scores": [
        TableSection(
            "scores",
            "Scores",
            "Best first. Small figures are 95% bootstrap intervals. The best score is bold, and † marks one "
            "that a paired test cannot tell from it. Coverage is the share of true places within the 80% "
            "radius. Dev guided training, so its scores flatter.",
            made_by="tables:sorted_scores",
            layout="layouts:scores",
            holds_scores=True,
        ),
        TableSection(
            "published",
            "Beside published results",
            "These posts are an official evaluation set. Compare the numbers of training posts before the "
            "scores.",
            made_by="tables:beside_published",
            layout="layouts:published",
        ),
        TableSection(
            "seeds",
            "Spread over seeds",
            "The mean and standard deviation of methods trained more than once.",
            stored=paths.SEEDS,
            layout="layouts:seeds",
            applies=lambda experiment: any(first_seed(name) != name for name in experiment.run),
            holds_scores=True,
        ),
        FigureSection(
            "learning_curve",
            "Learning curve",
            "Each method, trained on a part of the posts. Bands are 95% intervals. A line that has not "
            "levelled off promises more from more posts.",
            made_by="figures:learning_curve",
            applies=lambda experiment: experiment.data.learning_curve,
            reads=lambda _: [paths.LEARNING_CURVE],
        ),
        TableSection(
            "learning_scores",
            "Scores by training posts",
            "The best score for each number of training posts is bold.",
            stored=paths.LEARNING_CURVE,
            layout="layouts:learning_curve",
            applies=lambda experiment: experiment.data.learning_curve,
            holds_scores=True,
        ),
    ],
    "Regions": [
        TableSection(
            "region_f1",
            "F1 by region",
            "From 0 to 1, for the regions with most posts. Macro F1 is the mean over all that have any.",
            made_by="tables:f1_by_region",
            layout="layouts:region_f1",
            half_width=_few_methods,
            holds_scores=True,
            of_one_split=True,
        ),
        FigureSection(
            "confusion",
            "Confusion matrix",
            "Each row is a true region, and shows what percentage of its posts went to each predicted "
            "region.",
            made_by="figures:confusion",
            half_width=_few_methods,
        ),
        TableSection(
            "confusions",
            "Commonest confusions",
            "The regions that were mixed up most often, with the share of the true region's posts.",
            made_by="tables:commonest_confusions",
            layout="layouts:confusions",
            half_width=always,
            holds_scores=True,
            of_one_split=True,
        ),
    ],
    "Distances": [
        FigureSection(
            "errors",
            "Where posts were placed",
            "A line runs from where a post was written (dot) to where it was placed. Darker is further.",
            made_by="figures:errors",
        ),
        FigureSection(
            "region_errors",
            "Error by region",
            "The median distance for the posts written in each region.",
            made_by="figures:region_errors",
        ),
        FigureSection(
            "error_curve",
            "Error curve",
            "The share of posts placed within a given distance. Higher is better. The best methods are in "
            "colour.",
            made_by="figures:error_curve",
        ),
        FigureSection(
            "confidence",
            "Error against confidence",
            "The error when only the surest posts are kept. A line that climbs shows a method that knows "
            "when it is guessing.",
            made_by="figures:confidence",
        ),
        FigureSection(
            "rectification",
            "What rectification moved",
            "Each point that was predicted in the sea or abroad, and the land that it was moved to.",
            made_by="figures:rectification",
            applies=lambda experiment: methods_of(experiment, "rectified"),
            reads=_before_and_after_rectifying,
        ),
        TableSection(
            "surest",
            "Error of the surest posts",
            "Posts are ranked by the method's radius, or else by its confidence in the region.",
            made_by="tables:errors_when_sure",
            layout="layouts:surest",
            half_width=always,
            holds_scores=True,
            of_one_split=True,
        ),
    ],
    "Maps": [],  # the experiment's own `analyses`
    "Words": [
        TableSection(
            "telling_words",
            "Telling words",
            "Words that several people use in a region and that point to it, strongest first.",
            made_by="tables:telling_words",
            layout="layouts:words",
            reads=lambda experiment: _each(paths.MODEL, methods_of(experiment, "atlas")[:1]),
        ),
        TableSection(
            "features",
            "Strongest features of the logistic regression",
            "The ten largest weights for each region. <words of X> counts a post's words in X's vocabulary.",
            made_by="tables:strongest_features",
            layout="layouts:features",
            applies=lambda experiment: methods_of(experiment, "logreg", "lexicon"),
            reads=lambda experiment: _each(paths.FEATURES, methods_of(experiment, "logreg", "lexicon")),
        ),
    ],
    "Training": [
        FigureSection(
            "training_loss",
            "Training loss",
            "The mean loss of each epoch. The stages have different losses, so compare shapes, not heights.",
            made_by="figures:training_loss",
            applies=_transformers,
            reads=_training_records,
        ),
        FigureSection(
            "training_dev",
            "Dev score while training",
            "The score after each epoch. A ring marks the epoch kept.",
            made_by="figures:training_dev",
            applies=_transformers,
            reads=_training_records,
        ),
        TableSection(
            "transformers",
            "Transformers",
            "The epoch kept and, where places are classes, their number and the median distance from a "
            "post to its own class (the reconstruction error).",
            stored=paths.TRANSFORMERS,
            applies=_transformers,
        ),
    ],
    "Mistakes": [
        TableSection(
            "mistakes",
            "Worst mistakes",
            "The posts placed furthest off or, without coordinates, the surest wrong answers. They quote "
            "the data, less handles and addresses: check that you may share them.",
            made_by="tables:worst_mistakes",
            layout="layouts:mistakes",
            holds_scores=True,
            of_one_split=True,
        ),
    ],
    "Record": [
        TableSection(
            "steps",
            "Time and memory",
            "As Snakemake measured each step when it last ran, slowest first.",
            made_by="tables:steps",
            half_width=always,
        ),
        TableSection(
            "versions",
            "Versions",
            "What was installed when this report was written.",
            made_by="tables:versions",
            half_width=always,
        ),
        TableSection(
            "data",
            "Data",
            "The files that the posts were read from.",
            made_by="tables:data_files",
        ),
        TableSection(
            "overlap",
            "Overlap with train",
            "Posts that read like a training post, or share its author, make scores look better.",
            stored=paths.OVERLAP,
        ),
    ],
}


# For each kind of the config's `analyses`: its title, its picture's caption and its table's.
_ANALYSES = {
    "variants": (
        "Variants",
        "Where each variant is used, from counts of the training posts. Land far from any post is blank.",
        "How often each variant was counted, and its share of them all.",
    ),
    "words": (
        "Regional words",
        "The words that most clearly belong to a place, in the training posts.",
        "The most clearly regional words, less place names. Moran's I is high where neighbouring places "
        "agree, and q is the false-discovery rate.",
    ),
    "dialects": (
        "Dialect areas",
        "Places whose training posts use the same words, found by clustering.",
        "Stability is how often an area's places stay in it when the words are resampled.",
    ),
}


def _analysis_sections(experiment: Experiment) -> list[FigureSection | TableSection]:
    sections: list[FigureSection | TableSection] = []
    for name, analysis in experiment.analyses.items():
        title, of_picture, of_table = _ANALYSES[analysis.kind]
        if analysis.variants:
            title += f": {', '.join(analysis.variants)}"
        sections += [
            FigureSection(
                f"map_{name}",
                title,
                of_picture,
                stored=paths.ANALYSIS_PICTURE.format(name=name),
                half_width=never,
            ),
            TableSection(
                f"counts_{name}",
                title,
                of_table,
                stored=paths.ANALYSIS_TABLE.format(name=name),
                layout=f"layouts:{analysis.kind}_in_brief",
                holds_scores=True,
            ),
        ]
    return sections


def chapters_of(experiment: Experiment) -> dict[str, list[FigureSection | TableSection]]:
    return CHAPTERS | {"Maps": _analysis_sections(experiment)}


def sections_of(experiment: Experiment) -> list[FigureSection | TableSection]:
    """Those that apply to an experiment, as `as_built` leaves it."""
    chapters = chapters_of(experiment).values()
    return [section for sections in chapters for section in sections if section.applies(experiment)]
