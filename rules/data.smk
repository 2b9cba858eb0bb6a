# From the user's files to an area, tables of posts and the rules by which they are read.

STRAYS = f"{OUT}/posts/strays/{{split}}.parquet"
STRAYS_LIST = f"{OUT}/strays.tsv"

# Without a dev file, `whole` is cut into train and dev.
LEARNED_SPLITS = (
    {"train": on_disk(DATA.train), "dev": on_disk(DATA.dev)} if DATA.dev else {"whole": on_disk(DATA.train)}
)
LEARNED_FILES = [path for files in LEARNED_SPLITS.values() for path in files]
TEST_FILES, UNLABELLED_FILES = on_disk(DATA.test), on_disk(DATA.unlabelled)

# No param of the job that checks this: another choice of methods would run it again, and all that follows.
config["label_needs"] = {
    "points": [name for name in METHODS if EXPERIMENT.needs_of(name).points],
    "a_map": [name for name in METHODS if EXPERIMENT.needs_map(name)],
}


if EXPERIMENT.area:

    rule area:
        """Read the boundary, rasterise it at 1.5 km and find its towns."""
        input:
            boundary_files,
            rerun=unless_finished("area"),
        output:
            directory(AREA),
        log:
            f"{OUT}/logs/area.log",
        conda:
            "../envs/isogloss.yaml"
        resources:
            mem_mb=memory_mb(2000, 20, 3),
            runtime=minutes(10, 0.1),
        params:
            area=EXPERIMENT.area,
            region_column=EXPERIMENT.region_column,
            content=content_of(boundary_files),
            code=code_hash("area"),
        script:
            "../workflow/scripts/area.py"

    rule posts:
        """Read the training or dev files into the posts table, and set strays aside."""
        input:
            files=split_files,
            area=AREA,
            rerun=unless_finished("posts"),
        output:
            posts=POSTS,
            strays=STRAYS,
        log:
            f"{OUT}/logs/posts/{{split}}.log",
        benchmark:
            f"{BENCHMARKS}/posts/{{split}}.tsv"
        wildcard_constraints:
            split=one_of(LEARNED_SPLITS),
        conda:
            "../envs/isogloss.yaml"
        threads: 1
        resources:
            mem_mb=memory_mb(1000, 20),
            runtime=minutes(10, 0.1),
        params:
            order=split_files,
            columns=DATA.column_names(),
            outside_km=DATA.outside_km,
            content=content_of(split_files),
            listed_in=STRAYS_LIST,
            code=code_hash("posts"),
        script:
            "../workflow/scripts/posts.py"

else:

    rule choose_area:
        """With no area given, read the training and dev files together, and take the area from them."""
        input:
            LEARNED_FILES,
            rerun=unless_finished("choose_area"),
        output:
            area=directory(AREA),
            posts=expand(POSTS, split=LEARNED_SPLITS),
            strays=STRAYS.format(split="all"),
        log:
            f"{OUT}/logs/choose_area.log",
        benchmark:
            f"{BENCHMARKS}/choose_area.tsv"
        conda:
            "../envs/isogloss.yaml"
        threads: 1
        resources:
            mem_mb=memory_mb(2000, 20),
            runtime=minutes(10, 0.1),
        params:
            files=LEARNED_SPLITS,
            columns=DATA.column_names(),
            outside_km=DATA.outside_km,
            content=content_of(lambda wildcards: LEARNED_FILES),
            listed_in=STRAYS_LIST,
            code=code_hash("choose_area"),
        script:
            "../workflow/scripts/choose_area.py"


rule download:
    """Fetch a file that the config gives as a URL."""
    input:
        rerun=unless_finished("download"),
    output:
        f"{DOWNLOADS}/{{file}}",
    log:
        f"{OUT}/logs/download/{{file}}.log",
    wildcard_constraints:
        file="[0-9a-f]{8}-[^/]*",
    localrule: True
    conda:
        "../envs/isogloss.yaml"
    resources:
        isogloss_downloads=1,
    params:
        url=url_of,
    script:
        "../workflow/scripts/download.py"


rule list_strays:
    """List the posts that were set aside. A job of its own, so that no model depends on how TSV is written."""
    input:
        strays=expand(STRAYS, split=LEARNED_SPLITS if EXPERIMENT.area else ["all"]),
        rerun=unless_finished("list_strays"),
    output:
        STRAYS_LIST,
    log:
        f"{OUT}/logs/list_strays.log",
    priority: 1
    conda:
        "../envs/isogloss.yaml"
    resources:
        mem_mb=memory_mb(1000, 20),
        runtime=minutes(10, 0.1),
    params:
        code=code_hash("list_strays"),
    script:
        "../workflow/scripts/list_strays.py"


rule test_posts:
    """Read the test files into the posts table. No test post is set aside."""
    input:
        files=TEST_FILES,
        area=AREA,
        rerun=unless_finished("test_posts"),
    output:
        POSTS.format(split="test"),
    log:
        f"{OUT}/logs/posts/test.log",
    benchmark:
        f"{BENCHMARKS}/posts/test.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(1000, 20),
        runtime=minutes(10, 0.1),
    params:
        order=TEST_FILES,
        columns=DATA.column_names(),
        outside_km=DATA.outside_km,
        area_was_named=bool(EXPERIMENT.area),
        content=content_of(lambda wildcards: TEST_FILES),
        code=code_hash("read_test"),
    script:
        "../workflow/scripts/read_test.py"


rule unlabelled:
    """Read the unlabelled files' texts and authors, and nothing else."""
    input:
        files=UNLABELLED_FILES,
        rerun=unless_finished("unlabelled"),
    output:
        UNLABELLED,
    log:
        f"{OUT}/logs/posts/unlabelled.log",
    conda:
        "../envs/isogloss.yaml"
    resources:
        mem_mb=memory_mb(1000, 20),
        runtime=minutes(10, 0.1),
    params:
        order=UNLABELLED_FILES,
        columns=DATA.column_names(),
        content=content_of(lambda wildcards: UNLABELLED_FILES),
        code=code_hash("read_unlabelled"),
    script:
        "../workflow/scripts/read_unlabelled.py"


if not DATA.dev:

    rule hold_out:
        """Without a dev file, set a seeded part of the training posts aside."""
        input:
            POSTS.format(split="whole"),
            rerun=unless_finished("hold_out"),
        output:
            train=TRAIN,
            dev=DEV,
        log:
            f"{OUT}/logs/hold_out.log",
        conda:
            "../envs/isogloss.yaml"
        resources:
            mem_mb=memory_mb(2000, 20, 3),
            runtime=minutes(10, 0.1),
        params:
            share=DATA.dev_share,
            seed=EXPERIMENT.seed,
            code=code_hash("hold_out"),
        script:
            "../workflow/scripts/hold_out.py"


rule reader:
    """Learn the reading rules and languages that all of the experiment's models share."""
    input:
        train=in_part(TRAIN),
        area=AREA,
        rerun=unless_finished("reader"),
    output:
        directory(in_part(READER)),
    log:
        f"{OUT}/logs/{PART}reader.log",
    benchmark:
        f"{BENCHMARKS}/{PART}reader.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(2000, 20),
        runtime=minutes(10, 0.1),
    params:
        handles=EXPERIMENT.handles,
        place_names=EXPERIMENT.place_names,
        standard=LEXICON.standard,
        code=code_hash("learn_reader"),
    script:
        "../workflow/scripts/learn_reader.py"


rule overlap:
    """Count the dev and test posts whose text is also in train."""
    input:
        train=TRAIN,
        others=expand(POSTS, split=SPLITS),
        rerun=unless_finished("overlap"),
    output:
        f"{OUT}/{paths.OVERLAP}",
    log:
        f"{OUT}/logs/overlap.log",
    conda:
        "../envs/isogloss.yaml"
    resources:
        mem_mb=memory_mb(2000, 20, 3),
        runtime=minutes(10, 0.1),
    params:
        code=code_hash("overlap"),
    script:
        "../workflow/scripts/overlap.py"
