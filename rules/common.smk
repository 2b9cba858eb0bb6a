# What the stages share, and their functions: `snakemake --lint` wants none of those in a file with rules.

import re
import time
from pathlib import Path
from urllib.parse import urlsplit

from isogloss.config.areas import boundary_path
from isogloss.config.experiment import first_seed, is_url, needed_methods
from isogloss.config.neural import BUILT_IN_TEXT
from isogloss.evaluation import result_paths as paths
from isogloss.files import digest, save_text
from isogloss.jobs.reruns import STATE, code_hash, content_hash, is_as_written, is_whole
from isogloss.jobs.resources import card_request, growing, has_gpu
from isogloss.models.catalogue import has_model_written_words
from isogloss.models.declaration import Output
from isogloss.models.kinds import module_of
from isogloss.posts.sample import sample_note
from isogloss.report.contents import TableSection

OUT = f"results/{EXPERIMENT.name}"
DATA, LEXICON = EXPERIMENT.data, EXPERIMENT.lexicon
METHODS = {name: EXPERIMENT.methods[name] for name in needed_methods(EXPERIMENT)}
SPLITS = ["dev", "test"] if DATA.test else ["dev"]

POSTS = f"{OUT}/{paths.POSTS}"
TRAIN, DEV = POSTS.format(split="train"), POSTS.format(split="dev")
UNLABELLED = POSTS.format(split="unlabelled")
AREA = f"{OUT}/{paths.AREA}"
READER = f"{OUT}/reader"
MODEL = f"{OUT}/{paths.MODEL}"
PREDICTIONS = f"{OUT}/{paths.PREDICTIONS}"
DOWNLOADS = f"{OUT}/downloads"
BENCHMARKS = f"{OUT}/{paths.BENCHMARKS}"

# Another system's answers for the training files are out of fold, and join the folds' pooled ones.
DATA_KEYS = {"dev": "dev", paths.POOLED: "train", "test": "test"}
OUTSIDE = {
    (name, split): getattr(files, key)
    for name, files in EXPERIMENT.outside.items()
    for split, key in DATA_KEYS.items()
    if getattr(files, key)
}


wildcard_constraints:
    method="[^/]+",
    encoder="[^/]+",
    corpus="[^/]+",
    edition="[^/]+",
    part="((folds|shares)/[^/]+/)?",


def one_of(names):
    """A wildcard constraint that matches just these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


# Parts. Folds and a learning curve train everything again on a part of the posts, in a folder of its own.
# So whatever learns from posts has the wildcard `part`: that folder, or nothing for the whole experiment.

FOLDS = [f"folds/{number}/" for number in range(1, (DATA.folds or 0) + 1)]
SHARES = {f"shares/{share}/": share for share in sorted(DATA.learning_curve)}
PART = "{part}" if FOLDS or SHARES else ""


def in_part(path, part=PART):
    """Where a part keeps its own copy of a result."""
    return path.replace(f"{OUT}/", f"{OUT}/{part}", 1)


def in_parts(path, parts):
    return [in_part(path, part) for part in parts]


def part_of(wildcards):
    return wildcards.get("part", "")


# Reruns. See isogloss.jobs.reruns.


def unless_finished(name):
    """An input that makes a job of the named rule run again, unless its outputs are as it left them.

    It is a note for that job alone: written anew when the job must run, and else `ancient`.
    """

    def note(wildcards):
        lasting = [str(path) for path in getattr(rules, name).output if path != NEW_MODEL]
        outputs = [path.format(**wildcards) for path in lasting]
        # In a folder of its own: Snakemake would miss a new file in one that it has listed already.
        path = STATE / "unfinished" / outputs[0] / "job.note"
        if all(map(is_whole if outputs[0].startswith(f"{DOWNLOADS}/") else is_as_written, outputs)):
            return [ancient(str(path))] if path.exists() else []
        save_text(path, str(time.time()))
        return [str(path)]

    return note


def content_of(files):
    """A param that follows the user's files. Snakemake misses one that is replaced by an older one.

    Not for files that the run makes: on a cluster, params are recorded as they were before it began.
    """
    return lambda wildcards: [
        content_hash(path) for path in files(wildcards) if not path.startswith(f"{OUT}/")
    ]


def code_with_model(script):
    return lambda wildcards: code_hash(
        script, *(module_of(kind.name) for kind in EXPERIMENT.kinds_in(method_of(wildcards)))
    )


# Resources. See docs/cluster.md.

memory_mb = minutes = growing

# Set here because `--resources` on the command line would drop a profile's limits.
for resource, limit in {"isogloss_downloads": 2, "isogloss_local_gpu": 1}.items():
    if resource not in workflow.global_resources:
        workflow.register_resource(resource, limit)


def as_declared(need):
    """The memory or time that a method's kind declares for training."""

    def amount(wildcards, input, attempt):
        return growing(*getattr(EXPERIMENT.kind_of(wildcards.method), need))(wildcards, input, attempt)

    return amount


def uses_gpu(wildcards):
    if "encoder" in wildcards.keys():
        return True
    return any(kind.uses_gpu for kind in EXPERIMENT.kinds_in(method_of(wildcards)))


def model_threads(wildcards):
    return EXPERIMENT.threads if uses_gpu(wildcards) else 1


def if_on_gpu(amount):
    return lambda wildcards: amount if uses_gpu(wildcards) else None


def local_gpu(wildcards):
    """Transformers take this machine's first GPU unasked, so they run one at a time where it has one."""
    return int(workflow.local_exec and uses_gpu(wildcards) and has_gpu())


CARD = card_request(EXPERIMENT.gpus, EXPERIMENT.gpu_model)
GPU = {"isogloss_local_gpu": local_gpu} | {name: if_on_gpu(amount) for name, amount in CARD.items()}

# The user's files and addresses.


def slug(source):
    """A readable file name that no other source shares."""
    name = re.sub(r"[^\w.-]+", "_", Path(urlsplit(source).path).name)
    return f"{digest(source)[:8]}-{name[-100:]}"


def on_disk(sources):
    return [f"{DOWNLOADS}/{slug(source)}" if is_url(source) else source for source in sources]


def url_of(wildcards):
    texts = [text for encoder in EXPERIMENT.encoders.values() for text in encoder.text]
    sources = [
        *DATA.train,
        *DATA.dev,
        *DATA.test,
        *DATA.unlabelled,
        *EXPERIMENT.locate.files.values(),
        *texts,
        *OUTSIDE.values(),
    ]
    return next(source for source in sources if slug(source) == wildcards.file)


def files_in(folder):
    return sorted(str(path) for path in Path(folder).glob("[!.]*") if path.is_file())


def boundary_files(wildcards):
    """The boundary and, for a shapefile, the files beside it that hold its names and CRS."""
    path = boundary_path(EXPERIMENT.area)
    if path.is_dir():
        return files_in(path)
    endings = (".dbf", ".prj", ".cpg") if path.suffix.lower() == ".shp" else ()
    parts = [path.with_suffix(spelling) for ending in endings for spelling in (ending, ending.upper())]
    return [str(part) for part in (path, *parts) if part.exists()]


def split_files(wildcards):
    return LEARNED_SPLITS[wildcards.split]


def own_file(wildcards):
    return [OWN_FILES[wildcards.key].path]


def dump_of(wildcards):
    return [LEXICON.wikipedia.local.get(wildcards.edition, DUMP.format(edition=wildcards.edition))]


def outside_answers(wildcards):
    return on_disk([OUTSIDE[wildcards.method, wildcards.split]])


def corpus_file(wildcards):
    return on_disk([EXPERIMENT.locate.files[wildcards.corpus]])


def located_shards(wildcards):
    folder = checkpoints.shard.get(corpus=wildcards.corpus).output[0]
    shards = [Path(path).stem for path in files_in(folder)]
    return expand(rules.locate_shard.output[0], corpus=wildcards.corpus, shard=shards)


# What a method's job is given, as the declaration of its kind has it.


def of_kind(*kinds):
    return [name for name, recipe in METHODS.items() if recipe.kind in kinds]


def method_of(wildcards):
    """A job without a method of its own locates a corpus."""
    return wildcards.get("method", EXPERIMENT.locate.method)


def recipe_of(wildcards):
    return EXPERIMENT.methods[method_of(wildcards)]


def recipe_json(wildcards):
    return recipe_of(wildcards).model_dump_json()


def needs_of(wildcards):
    return EXPERIMENT.needs_of(method_of(wildcards))


def members(wildcards):
    return expand(in_part(MODEL, part_of(wildcards)), method=needs_of(wildcards).members)


def shipped_files(wildcards):
    return [str(path) for path in needs_of(wildcards).shipped]


def training_tables(wildcards):
    """By their names in `TrainingInputs`. Every model reads dev, for the scores on its card."""
    needs, tables = needs_of(wildcards), {"posts": in_part(TRAIN), "dev": in_part(DEV)}
    if needs.vocabulary:
        tables["vocabulary"] = rules.vocabulary.output[0]
    if needs.word_counts and DIALECT_TEXT:
        tables["word_counts"] = rules.count_words.output[0]
    if needs.unlabelled and DATA.unlabelled:
        tables["unlabelled"] = UNLABELLED
    return tables


def training_settings(wildcards):
    """Only those that the recipe reads, so that a change in another does not train it again."""
    needs = needs_of(wildcards)
    settings = {"model_written": has_model_written_words(EXPERIMENT, wildcards.method)}
    if needs.metric:
        settings["metric"] = EXPERIMENT.metric
    if Output.MAPS in EXPERIMENT.outputs_of(wildcards.method):
        settings["balanced"] = EXPERIMENT.balanced
    if needs.seed:
        settings["seed"] = getattr(recipe_of(wildcards), "seed", EXPERIMENT.seed)
    return settings


# Where each stage of a transformer's training starts from.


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


# The report.


def report_item(section):
    """For `snakemake --report`, which takes a caption only from a file."""
    text = f"**{section.title}**\n\n{section.caption}\n"
    caption = (STATE / "captions" / digest(text)).resolve()
    if not caption.exists():
        save_text(caption, text)
    category = "Tables" if isinstance(section, TableSection) else "Figures"
    return report(f"{OUT}/{section.path}", str(caption), category, labels={"name": section.name})
