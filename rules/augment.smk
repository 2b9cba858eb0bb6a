# Training posts, rewritten with the vocabulary's words.


rule augment:
    """Add copies of the training posts, rewritten with their own region's words."""
    input:
        train=in_part(TRAIN),
        reader=in_part(READER),
        vocabulary=rules.vocabulary.output[0],
        rerun=unless_finished("augment"),
    output:
        f"{OUT}/{PART}augmented/train.parquet",
    log:
        f"{OUT}/logs/{PART}augment.log",
    benchmark:
        f"{BENCHMARKS}/{PART}augment.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(1000, 60),
        runtime=minutes(10, 0.5),
    params:
        settings=EXPERIMENT.augmentation.model_dump_json(),
        seed=EXPERIMENT.seed,
        code=code_hash("augment"),
    script:
        "../workflow/scripts/augment.py"


rule triples:
    """Give each training post a positive and a negative rewriting."""
    input:
        train=in_part(TRAIN),
        reader=in_part(READER),
        vocabulary=rules.vocabulary.output[0],
        rerun=unless_finished("triples"),
    output:
        f"{OUT}/{PART}augmented/triples.parquet",
    log:
        f"{OUT}/logs/{PART}triples.log",
    benchmark:
        f"{BENCHMARKS}/{PART}triples.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(1000, 60),
        runtime=minutes(10, 0.5),
    params:
        settings=EXPERIMENT.augmentation.model_dump_json(),
        seed=EXPERIMENT.seed,
        code=code_hash("triples"),
    script:
        "../workflow/scripts/triples.py"
