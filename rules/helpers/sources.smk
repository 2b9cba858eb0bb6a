# The user's files and addresses.

from pathlib import Path
from urllib.parse import urlsplit

from isogloss.config.experiment import is_url
from isogloss.config.areas import boundary_path
from isogloss.files import digest
from isogloss.jobs.state import content_hash

# How politely we fetch has no bearing on what we get, so these are no params: a change would fetch all again.
config["manners"] = {"contact": EXPERIMENT.contact, "delay": LEXICON.dialettando.delay}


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


def content_of(files):
    """A param that follows the user's files. Snakemake misses one that is replaced by an older one.

    Not for files that the run makes: on a cluster, params are recorded as they were before it began.
    """
    return lambda wildcards: [
        content_hash(path) for path in files(wildcards) if not path.startswith(f"{OUT}/")
    ]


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


# Without a dev file, `whole` is cut into train and dev.
LEARNED_SPLITS = (
    {"train": on_disk(DATA.train), "dev": on_disk(DATA.dev)} if DATA.dev else {"whole": on_disk(DATA.train)}
)
COLUMN_NAMES = {"text_column": DATA.text_column, "author_column": DATA.author_column}
HOW_TO_READ = COLUMN_NAMES | {"outside_km": DATA.outside_km}


def split_files(wildcards):
    return LEARNED_SPLITS[wildcards.split]


def learned_files(wildcards):
    return [path for paths in LEARNED_SPLITS.values() for path in paths]


def data_files(key):
    return lambda wildcards: on_disk(getattr(DATA, key))


# Another system's answers for the training files are out of fold, and join the folds' pooled ones.
DATA_KEYS = {"dev": "dev", paths.POOLED: "train", "test": "test"}
OUTSIDE = {
    (name, split): getattr(files, key)
    for name, files in EXPERIMENT.outside.items()
    for split, key in DATA_KEYS.items()
    if getattr(files, key)
}


def outside_answers(wildcards):
    return on_disk([OUTSIDE[wildcards.method, wildcards.split]])


def answered_files(wildcards):
    return on_disk(getattr(DATA, DATA_KEYS[wildcards.split]))


def corpus_file(wildcards):
    return on_disk([EXPERIMENT.locate.files[wildcards.corpus]])


def located_shards(wildcards):
    folder = checkpoints.shard.get(corpus=wildcards.corpus).output[0]
    shards = [Path(path).stem for path in files_in(folder)]
    return expand(rules.locate_shard.output[0], corpus=wildcards.corpus, shard=shards)


# A download's name tells its settings, so that other settings never delete it or pass it off as theirs.
DUMP_SETTINGS = LEXICON.wikipedia.model_dump_json(include={"base_url", "layout", "date"})
CRAWL_SETTINGS = LEXICON.dialettando.model_dump_json(exclude={"delay"})
DUMP = f"{DOWNLOADS}/wikipedia-{digest(DUMP_SETTINGS)[:8]}/{{edition}}"
CRAWL = f"{DOWNLOADS}/dialettando-{digest(CRAWL_SETTINGS)[:8]}"
OWN_FILES = {digest(source.model_dump_json())[:8]: source for source in LEXICON.files}
WIKIPEDIA_TEXT = f"{OUT}/lexicon/wikipedia/{{edition}}.parquet"
OWN_TEXT = f"{OUT}/lexicon/files/{{key}}.parquet"
DIALETTANDO_TEXT = f"{OUT}/lexicon/dialettando.parquet"
DIALECT_TEXT = [
    *[WIKIPEDIA_TEXT.format(edition=edition) for edition in sorted(LEXICON.wikipedia.editions)],
    *[OWN_TEXT.format(key=key) for key in sorted(OWN_FILES)],
    *([DIALETTANDO_TEXT] if LEXICON.dialettando.start else []),
]


def own_file(wildcards):
    return [OWN_FILES[wildcards.key].path]


def dump_of(wildcards):
    return [LEXICON.wikipedia.local.get(wildcards.edition, DUMP.format(edition=wildcards.edition))]
