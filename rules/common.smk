"""Paths, and the functions that turn the experiment into rules' inputs and settings."""

import hashlib
import re
from pathlib import Path
from urllib.parse import urlsplit

from isogloss.config.check import BUILT_IN_TEXT, is_url, needed_methods
from isogloss.config.recipes import members_of
from isogloss.geo.shipped import boundary_path
from isogloss.jobs.code_hash import code_hash
from isogloss.models.atlas.shipped import shipped_files
from isogloss.models.kinds import MODEL_CLASSES
from isogloss.posts.sample import sample_note

OUT = f"results/{EXPERIMENT.name}"
DATA, LEXICON = EXPERIMENT.data, EXPERIMENT.lexicon
METHODS = {name: EXPERIMENT.methods[name] for name in needed_methods(EXPERIMENT)}
SPLITS = ["dev", "test"] if DATA.test else ["dev"]

POSTS = f"{OUT}/posts/{{split}}.parquet"
TRAIN, DEV = POSTS.format(split="train"), POSTS.format(split="dev")
MODEL = f"{OUT}/models/{{method}}"
PREDICTIONS = f"{OUT}/predictions/{{method}}/{{split}}.parquet"
ENCODER = f"{OUT}/encoders/{{encoder}}"
# Not outputs, which Snakemake deletes when a job fails or restarts.
CHECKPOINTS = f"{OUT}/checkpoints"


wildcard_constraints:
    method="[^/]+",
    encoder="[^/]+",
    corpus="[^/]+",
    edition="[^/]+",


def one_of(names):
    """A wildcard constraint that matches just these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def of_kind(*kinds):
    return [name for name, recipe in METHODS.items() if recipe.kind in kinds]


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def slug(source):
    """A readable file name that no other source shares."""
    name = re.sub(r"[^\w.-]+", "_", Path(urlsplit(source).path).name)
    return f"{digest(source)}-{name}"


def on_disk(sources):
    return [f"{OUT}/downloads/{slug(source)}" if is_url(source) else source for source in sources]


def url_of(wildcards):
    texts = [text for encoder in EXPERIMENT.encoders.values() for text in encoder.text]
    sources = [*DATA.train, *DATA.dev, *DATA.test, *EXPERIMENT.locate.files.values(), *texts]
    return next(source for source in sources if slug(source) == wildcards.file)


def files_in(folder):
    return sorted(str(path) for path in Path(folder).glob("[!.]*") if path.is_file())


def boundary_files():
    """The boundary and, for a shapefile, the files beside it that hold its names and CRS."""
    path = boundary_path(EXPERIMENT.area)
    if path.is_dir():
        return files_in(path)
    parts = [path.with_suffix(ending) for ending in (".dbf", ".prj", ".cpg") if path.suffix == ".shp"]
    return [str(part) for part in (path, *parts) if part.exists()]


def recipe_of(wildcards):
    return METHODS[wildcards.method]


def recipe_json(wildcards):
    return recipe_of(wildcards).model_dump_json()


def members(wildcards):
    return expand(MODEL, method=members_of(recipe_of(wildcards)))


def model_modules(method):
    """The modules that read a method's model folder, its members' included."""
    recipe = METHODS[method]
    inner = [module for member in members_of(recipe) for module in model_modules(member)]
    return [MODEL_CLASSES[recipe.kind][0], *inner]


def code_with_model(script):
    return lambda wildcards: code_hash(script, *model_modules(wildcards.method))


OWN_FILES = {digest(source.model_dump_json()): source for source in LEXICON.files}
DIALECT_TEXT = [
    *[f"{OUT}/lexicon/wikipedia/{edition}.parquet" for edition in LEXICON.wikipedia.editions],
    *[f"{OUT}/lexicon/files/{key}.parquet" for key in OWN_FILES],
    *([f"{OUT}/lexicon/dialettando.parquet"] if LEXICON.dialettando.start else []),
]


def dump_of(wildcards):
    return LEXICON.wikipedia.local.get(wildcards.edition, f"{OUT}/downloads/wikipedia/{wildcards.edition}")


def encoder_folder(name):
    return ENCODER.format(encoder=name if name in EXPERIMENT.encoders else slug(name))


FETCHED_ENCODERS = {
    slug(name): name
    for name in [METHODS[method].encoder for method in of_kind("transformer")]
    + [encoder.start for encoder in EXPERIMENT.encoders.values()]
    if name and name not in EXPERIMENT.encoders
}


def pretraining_of(wildcards):
    return EXPERIMENT.encoders[wildcards.encoder]


def unlabelled_text(wildcards):
    built_in = dict(zip(BUILT_IN_TEXT, ([TRAIN], DIALECT_TEXT)))
    return [path for text in pretraining_of(wildcards).text for path in built_in.get(text, on_disk([text]))]


def pretraining_start(wildcards):
    start = pretraining_of(wildcards).start
    return encoder_folder(start) if start else f"{OUT}/tokenizers/{wildcards.encoder}"


def fine_tuning_inputs(wildcards):
    recipe = recipe_of(wildcards)
    if recipe.start:
        encoder = MODEL.format(method=recipe.start)
    elif recipe.contrastive:
        encoder = f"{OUT}/contrastive/{wildcards.method}"
    else:
        encoder = encoder_folder(recipe.encoder)
    train = rules.augment.output[0] if recipe.augment else TRAIN
    return {"train": train, "dev": DEV, "area": rules.area.output[0], "encoder": encoder}


def searched_settings(wildcards):
    return [f"{OUT}/search/{wildcards.method}.json"] if recipe_of(wildcards).search else []


def checkpoint_folder(stage):
    return lambda wildcards: f"{CHECKPOINTS}/{stage}/{wildcards[0]}"


def threads_to_predict(wildcards):
    modules = model_modules(wildcards.get("method", EXPERIMENT.locate.method))
    return EXPERIMENT.threads if MODEL_CLASSES["transformer"][0] in modules else 1


def located_shards(wildcards):
    folder = checkpoints.shard.get(corpus=wildcards.corpus).output[0]
    shards = [Path(path).stem for path in files_in(folder)]
    return expand(rules.locate_shard.output[0], corpus=wildcards.corpus, shard=shards)


def memory_mb(base, per_input_mb=0):
    """Memory that follows the inputs' size, and grows with each attempt."""
    return lambda wildcards, input, attempt: int(attempt * (base + per_input_mb * input.size_mb))


def minutes(base, per_input_mb=0):
    return memory_mb(base, per_input_mb)


def final_outputs():
    lexical = [name for name in of_kind("logreg") if METHODS[name].lexicon]
    submitted = EXPERIMENT.run if EXPERIMENT.submission and DATA.test else []
    return [
        *rules.scores.output,
        *rules.overlap.output,
        *rules.training_table.output,
        *expand(rules.strongest_features.output, method=lexical),
        *expand(rules.submission.output, method=submitted),
        *expand(rules.gather.output, corpus=EXPERIMENT.locate.files),
    ]


def print_summary():
    from isogloss.evaluation.summary import summary

    print(summary(Path(OUT)))
