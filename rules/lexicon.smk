# From Wikipedia, Dialettando and the user's word lists to each region's vocabulary.

VOCABULARY = f"{OUT}/lexicon/vocabulary.parquet"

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


rule download_dump:
    """Fetch one Wikipedia edition, and verify it."""
    input:
        rerun=unless_finished("download_dump"),
    output:
        directory(DUMP),
    log:
        f"{OUT}/logs/download_dump/{{edition}}.log",
    localrule: True
    conda:
        "../envs/isogloss.yaml"
    resources:
        isogloss_downloads=1,
    params:
        settings=DUMP_SETTINGS,
    script:
        "../workflow/scripts/download_dump.py"


rule parse_dump:
    """Turn an edition's articles into plain text."""
    input:
        dump=dump_of,
        area=AREA,
        rerun=unless_finished("parse_dump"),
    output:
        WIKIPEDIA_TEXT,
    log:
        f"{OUT}/logs/parse_dump/{{edition}}.log",
    benchmark:
        f"{BENCHMARKS}/parse_dump/{{edition}}.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(2000),
        runtime=minutes(30, 1, 1),
    params:
        regions=lambda wildcards: LEXICON.wikipedia.regions[wildcards.edition],
        content=content_of(dump_of),
        code=code_hash("parse_dump"),
    script:
        "../workflow/scripts/parse_dump.py"


rule crawl_dialettando:
    """Fetch Dialettando's pages, and keep them."""
    input:
        rerun=unless_finished("crawl_dialettando"),
    output:
        directory(CRAWL),
    log:
        f"{OUT}/logs/crawl_dialettando.log",
    localrule: True
    conda:
        "../envs/isogloss.yaml"
    resources:
        isogloss_downloads=1,
    params:
        settings=CRAWL_SETTINGS,
    script:
        "../workflow/scripts/crawl_dialettando.py"


rule parse_dialettando:
    """Take each region's text from the kept pages."""
    input:
        pages=rules.crawl_dialettando.output[0],
        area=AREA,
        rerun=unless_finished("parse_dialettando"),
    output:
        DIALETTANDO_TEXT,
    log:
        f"{OUT}/logs/parse_dialettando.log",
    conda:
        "../envs/isogloss.yaml"
    resources:
        mem_mb=memory_mb(2000, 20, 3),
        runtime=minutes(10, 0.1),
    params:
        code=code_hash("parse_dialettando"),
    script:
        "../workflow/scripts/parse_dialettando.py"


rule own_words:
    """Read one of the user's word lists or dialect texts."""
    input:
        file=own_file,
        area=AREA,
        rerun=unless_finished("own_words"),
    output:
        OWN_TEXT,
    log:
        f"{OUT}/logs/own_words/{{key}}.log",
    conda:
        "../envs/isogloss.yaml"
    resources:
        mem_mb=memory_mb(2000, 20, 3),
        runtime=minutes(10, 0.1),
    params:
        source=lambda wildcards: OWN_FILES[wildcards.key].model_dump_json(),
        content=content_of(own_file),
        code=code_hash("own_words"),
    script:
        "../workflow/scripts/own_words.py"


rule count_words:
    """Count each region's words in all the dialect text."""
    input:
        text=DIALECT_TEXT,
        rerun=unless_finished("count_words"),
    output:
        f"{OUT}/lexicon/counts.parquet",
    log:
        f"{OUT}/logs/count_words.log",
    benchmark:
        f"{BENCHMARKS}/count_words.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(1000, 20),
        runtime=minutes(10, 0.5),
    params:
        code=code_hash("count_words"),
    script:
        "../workflow/scripts/count_words.py"


rule vocabulary:
    """Keep each region's own words. Of the posts, only the training posts feed it."""
    input:
        counts=rules.count_words.output[0],
        area=AREA,
        reader=in_part(READER),
        train=[in_part(TRAIN)] if LEXICON.from_posts else [],
        rerun=unless_finished("vocabulary"),
    output:
        in_part(VOCABULARY),
    log:
        f"{OUT}/logs/{PART}vocabulary.log",
    benchmark:
        f"{BENCHMARKS}/{PART}vocabulary.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(1500, 30),
        runtime=minutes(10, 0.5),
    params:
        settings=LEXICON.model_dump_json(exclude={"wikipedia", "dialettando", "files", "standard"}),
        code=code_hash("vocabulary"),
    script:
        "../workflow/scripts/vocabulary.py"


rule lexicon:
    """Target: the word counts and each region's vocabulary."""
    input:
        rules.count_words.output,
        VOCABULARY,
