# Where each stage of a transformer's training starts from.

from isogloss.config.neural import BUILT_IN_TEXT
from isogloss.config.experiment import first_seed

FETCHED_ENCODERS = {
    slug(name): name
    for name in [METHODS[method].encoder for method in of_kind("transformer")]
    + [encoder.start for encoder in EXPERIMENT.encoders.values()]
    if name and name not in EXPERIMENT.encoders
}


def encoder_folder(name):
    if name in EXPERIMENT.encoders:
        return in_part(ENCODER.format(encoder=name))
    return ENCODER.format(encoder=slug(name))


def encoder_files(wildcards):
    """Those of a local folder. A hub name has none."""
    return files_in(FETCHED_ENCODERS[wildcards.encoder])


def pretraining_of(wildcards):
    return EXPERIMENT.encoders[wildcards.encoder]


def unlabelled_text(wildcards):
    built_in = dict(zip(BUILT_IN_TEXT, ([in_part(TRAIN)], DIALECT_TEXT)))
    return [path for text in pretraining_of(wildcards).text for path in built_in.get(text, on_disk([text]))]


def pretraining_start(wildcards):
    start = pretraining_of(wildcards).start
    return encoder_folder(start) if start else in_part(TOKENIZER.format(encoder=wildcards.encoder))


def fine_tuning_inputs(wildcards):
    recipe = recipe_of(wildcards)
    if recipe.start:
        encoder = in_part(MODEL.format(method=recipe.start))
    elif recipe.contrastive:
        encoder = in_part(CONTRASTIVE.format(method=wildcards.method))
    else:
        encoder = encoder_folder(recipe.encoder)
    train = rules.augment.output[0] if recipe.augment else in_part(TRAIN)
    return {"train": train, "dev": in_part(DEV), "area": AREA, "reader": in_part(READER), "encoder": encoder}


def searched_settings(wildcards):
    """All the seeds of a method share one search."""
    first = first_seed(wildcards.method)
    searched = first if getattr(EXPERIMENT.methods.get(first), "search", None) else wildcards.method
    return [in_part(SEARCH.format(method=searched))] if recipe_of(wildcards).search else []


def checkpoint_folder(stage, name="method"):
    """Not an output, which Snakemake deletes when a job fails or restarts."""
    return lambda wildcards: f"{OUT}/checkpoints/{part_of(wildcards)}{stage}/{wildcards[name]}"
