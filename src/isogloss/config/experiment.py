"""An experiment: everything that a config file can say."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from isogloss.config import Metric
from isogloss.config.lexicon import Augmentation, Lexicon
from isogloss.config.limits import OUTSIDE_KM
from isogloss.config.neural import Contrastive, Pretraining, Training, TransformerRecipe
from isogloss.config.strict import OneOrMore, Strict
from isogloss.errors import InputError, suggestion

# Names become parts of paths and of cluster jobs' names.
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]*$"
Name = Annotated[str, Field(pattern=NAME_PATTERN)]


def _as_area(value: Any) -> Any:
    """Country codes may be a list. YAML reads Norway's, NO, as false."""
    codes = ["NO" if code is False else code for code in (value if isinstance(value, list) else [value])]
    return ",".join(codes) if all(isinstance(code, str) for code in codes) else value


AreaName = Annotated[
    Annotated[str, Field(min_length=1)] | None,
    BeforeValidator(_as_area, json_schema_input_type=str | list[str] | None),
]


class Data(Strict):
    train: OneOrMore = Field(min_length=1)
    """A path, a URL or a list of them, like `dev` and `test`."""
    dev: OneOrMore = Field(default=[])
    test: OneOrMore = Field(default=[])
    unlabelled: OneOrMore = Field(default=[])
    """More texts for the atlas to read. Their labels, if they have any, are not read."""
    text_column: str | None = None
    """The column of posts, where that is not plain. A nested field is named as `record.text`."""
    author_column: str | None = None
    """The column that tells whose a post is, where that is not plain. It may name a place or a thread."""
    label_column: str | None = None
    """The column of regions or other labels, where that is not plain."""
    latitude_column: str | None = None
    """The column of latitudes, where that is not plain. An item of a pair is named as `coordinates.1`."""
    longitude_column: str | None = None
    """The column of longitudes, likewise."""
    id_column: str | None = None
    """The column of the posts' ids, where that is not plain."""
    columns: OneOrMore = Field(default=[])
    """The names of the columns, in order, for files that have no header."""
    dev_share: float = Field(default=0.1, gt=0, lt=1)
    """Without `dev`, this share of `train` serves."""
    folds: int | None = Field(default=None, ge=2, le=100)
    """Also cross-validate every method on the training posts, in so many folds."""
    learning_curve: list[Annotated[float, Field(gt=0, lt=1)]] = Field(default=[])
    """Also train every method on these shares of the training posts."""
    outside_km: PositiveFloat = OUTSIDE_KM
    """A post further than this outside the area is a stray, and is set aside unless it is a test post."""
    help: str = ""
    """How to get the files, shown when one is missing."""

    def column_names(self) -> dict[str, Any]:
        """The keys that name columns."""
        return {key: value for key, value in self if key.endswith(("_column", "columns"))}


class AtlasRecipe(Strict):
    # The estimator and the command line share it. Other kinds declare their recipes in models/kinds.

    kind: Literal["atlas"] = "atlas"
    cells: int | None = Field(default=None, ge=1, le=1024)
    """How many places the area is cut into. By default, from 128 to 512, as the posts call for."""
    shipped: bool = True
    """Also learn from town names and, for Italy, from the shipped model-written posts and words."""


class Locate(Strict):
    """Unlabelled corpora to run a model over."""

    files: dict[Name, str] = Field(default={})
    """For each name, a path or URL. The answers go to `located/<name>.parquet`."""
    method: str = "atlas"
    shard_posts: PositiveInt = 250_000
    text_column: str | None = None
    """The column of posts in these files, where that is not plain."""


class OutsideSystem(Strict):
    """Another system's predictions: a path or URL for each of the `data` keys that it answered."""

    train: str | None = None
    """Predictions made out of fold, which are scored beside those of `data.folds`."""
    dev: str | None = None
    test: str | None = None


def _as_words(value: Any) -> Any:
    words = value.split() if isinstance(value, str) else value
    if isinstance(words, list) and any(isinstance(word, bool) for word in words):
        raise ValueError('YAML reads no, on, off and yes as truth values. Put the word in quotes, as in "no"')
    return words


Words = Annotated[list[str], BeforeValidator(_as_words, json_schema_input_type=str | list[str])]


class Analysis(Strict):
    kind: Literal["variants", "words", "dialects"]
    """As `isogloss map`, `isogloss words` and `isogloss dialects`."""
    method: str = "atlas"
    """The atlas, or the stack with one, whose counts are mapped."""
    variants: Words = Field(default=[])
    """For `variants`: the words to compare. `ik|ick` joins spellings."""
    k: int | None = Field(default=None, ge=2)
    """For `dialects`: how many areas. By default, as many as are stable."""

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if bool(self.variants) != (self.kind == "variants"):
            raise ValueError("the kind `variants` needs the key `variants`, and no other kind takes it")
        if self.k and self.kind != "dialects":
            raise ValueError("only the kind `dialects` takes `k`")
        return self


class Experiment(Strict):
    # models.catalogue completes it with the recipes that the kinds of model declare.

    name: Name
    """Results go to `results/<name>/`."""
    area: AreaName = None
    """`italy`, `switzerland`, `germany-austria`, `bcms`, country codes or a boundary file. Without it, the
    posts give the area."""
    region_column: str | None = None
    """The boundary file's column of region names, where that is not plain."""
    data: Data
    metric: Metric = "mean_km"
    """What checkpoints and decoding aim at."""
    balanced: bool = False
    """The `region` of an atlas or a stack favours rare regions, for macro F1. Else it is the likeliest."""
    handles: bool = False
    """Read handles and addresses, as the papers did. A model can then locate the people whom posts name."""
    place_names: bool = True
    """Read the names of towns and regions. Without them, only dialect tells the place."""
    run: OneOrMore = Field(min_length=1)
    """Names from `methods`. Whatever they depend on is built too."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    scale: float = Field(default=1.0, gt=0, le=1)
    """Shrinks transformer training, for a laptop."""
    threads: PositiveInt = 8
    """The most threads that a transformer job uses."""
    gpus: NonNegativeInt = Field(default=0, le=1)
    """How many GPUs a transformer job asks the scheduler for."""
    gpu_model: str | None = Field(
        default=None, pattern=r"^(gpu:([\w.]+:)?1|[\w.]+)$", coerce_numbers_to_str=True
    )
    """The card that such a job asks for: `a100`, or `gpu:a100:1` to ask by `--gres`. It implies `gpus: 1`."""
    encoder: str
    """The encoder of every transformer method that does not name its own."""
    training: Training = Training()
    """Fine-tuning settings of every transformer method, unless it has its own."""
    contrastive: Contrastive = Contrastive()
    pretraining: Pretraining = Pretraining()
    """Settings of every entry of `encoders`, unless it has its own."""
    encoders: dict[Name, Pretraining] = Field(default={})
    methods: dict[Name, Any]
    outside: dict[Name, OutsideSystem] = Field(default={})
    """Other systems, whose predictions join the scores, the tests and the report."""
    analyses: dict[Name, Analysis] = Field(default={})
    """Dialect maps for the report. Each goes to `analyses/<name>.png` and `.tsv`."""
    lexicon: Lexicon = Lexicon()
    augmentation: Augmentation = Augmentation()
    locate: Locate = Locate()
    submission: Name | None = None
    """A team name. With it, each method's test predictions are also written in the shared tasks' formats."""
    contact: str = ""
    """Your e-mail address or web page, which downloads send in their User-Agent."""

    def members_of(self, method: str) -> list[str]:
        """The methods whose models this one needs. Only its kind knows."""
        raise NotImplementedError

    def encoders_of(self, method: str) -> dict[str, Pretraining]:
        """The entry of `encoders` that a method fine-tunes, then those that the entry continues from."""
        recipe, encoders = self.methods[method], {}
        name = recipe.encoder if isinstance(recipe, TransformerRecipe) and not recipe.start else None
        while name and name in self.encoders:
            encoders[name] = self.encoders[name]
            name = encoders[name].start
        return encoders


AnyExperiment = TypeVar("AnyExperiment", bound=Experiment)


def needed_methods(experiment: Experiment) -> list[str]:
    """The methods to run and all that they depend on, members first."""
    wanted = [("run", name) for name in experiment.run]
    wanted += [("locate.method", experiment.locate.method)] if experiment.locate.files else []
    wanted += [(f"analyses.{name}.method", analysis.method) for name, analysis in experiment.analyses.items()]
    members: dict[str, list[str]] = {}
    while wanted:
        key, name = wanted.pop(0)
        if name not in experiment.methods:
            raise InputError(f"{key}: unknown method '{name}'. {suggestion(name, experiment.methods)}")
        if name not in members:
            members[name] = experiment.members_of(name)
            wanted += [(f"methods.{name}", member) for member in members[name]]
    try:
        return list(TopologicalSorter(members).static_order())
    except CycleError as error:
        raise InputError(
            f"These methods depend on each other in a circle: {' > '.join(error.args[1])}."
        ) from None


def first_seed(method: str) -> str:
    """The method that this one repeats with another seed, or else itself."""
    return re.sub(r"\.seed\d+$", "", method)


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))
