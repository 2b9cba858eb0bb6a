# Predictions for dev and test, other systems' answers, and large corpora.


rule predict:
    """A method's predictions for dev and test."""
    input:
        model=in_part(MODEL),
        posts=expand(POSTS, split=SPLITS),
        rerun=unless_finished("predict"),
    output:
        expand(in_part(PREDICTIONS), split=SPLITS, allow_missing=True),
    log:
        f"{OUT}/logs/{PART}predict/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/{PART}predict/{{method}}.tsv"
    wildcard_constraints:
        method=one_of(METHODS),
    conda:
        "../envs/isogloss.yaml"
    threads: model_threads
    resources:
        **GPU,
        mem_mb=memory_mb(4000, 20, 3),
        runtime=minutes(30, 10, 0.1),
    params:
        code=code_with_model("predict"),
    script:
        "../workflow/scripts/predict.py"


if EXPERIMENT.outside:

    rule outside:
        """Pair another system's predictions with the posts."""
        input:
            answers=outside_answers,
            files=lambda wildcards: on_disk(getattr(DATA, DATA_KEYS[wildcards.split])),
            posts=POSTS,
            area=AREA,
            rerun=unless_finished("outside"),
        output:
            PREDICTIONS,
        log:
            f"{OUT}/logs/outside/{{method}}/{{split}}.log",
        wildcard_constraints:
            method=one_of(EXPERIMENT.outside),
        conda:
            "../envs/isogloss.yaml"
        resources:
            mem_mb=memory_mb(1000, 20),
            runtime=minutes(10, 0.1),
        params:
            columns=DATA.column_names(),
            content=content_of(outside_answers),
            code=code_hash("outside"),
        script:
            "../workflow/scripts/outside.py"


rule submission:
    """The test predictions in GeoLingIt's and SMG's formats."""
    input:
        posts=POSTS.format(split="test"),
        predictions=PREDICTIONS.format(method="{method}", split="test"),
        rerun=unless_finished("submission"),
    output:
        a=f"{OUT}/submissions/{{method}}/{EXPERIMENT.submission}.standard.a.1",
        b=f"{OUT}/submissions/{{method}}/{EXPERIMENT.submission}.standard.b.1",
        smg=f"{OUT}/submissions/{{method}}/{EXPERIMENT.submission}.smg.txt",
    log:
        f"{OUT}/logs/submission/{{method}}.log",
    conda:
        "../envs/isogloss.yaml"
    resources:
        mem_mb=memory_mb(2000, 20, 3),
        runtime=minutes(10, 0.1),
    params:
        code=code_hash("submission"),
    script:
        "../workflow/scripts/submission.py"


checkpoint shard:
    """Cut an unlabelled corpus into pieces for parallel jobs."""
    input:
        corpus_file,
        rerun=unless_finished("shard"),
    output:
        directory(f"{OUT}/shards/{{corpus}}/posts"),
    log:
        f"{OUT}/logs/shard/{{corpus}}.log",
    benchmark:
        f"{BENCHMARKS}/shard/{{corpus}}.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(2000),
        runtime=minutes(10, 0.05),
    params:
        posts=EXPERIMENT.locate.shard_posts,
        text_column=EXPERIMENT.locate.text_column,
        content=content_of(corpus_file),
        code=code_hash("shard"),
    script:
        "../workflow/scripts/shard.py"


rule locate_shard:
    """Locate one shard's posts."""
    input:
        model=MODEL.format(method=EXPERIMENT.locate.method),
        shard=f"{OUT}/shards/{{corpus}}/posts/{{shard}}.parquet",
        rerun=unless_finished("locate_shard"),
    output:
        f"{OUT}/shards/{{corpus}}/located/{{shard}}.parquet",
    log:
        f"{OUT}/logs/locate_shard/{{corpus}}/{{shard}}.log",
    benchmark:
        f"{BENCHMARKS}/locate_shard/{{corpus}}/{{shard}}.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: model_threads
    resources:
        **GPU,
        mem_mb=memory_mb(4000, 20, 3),
        runtime=minutes(30, 10, 0.1),
    params:
        code=code_with_model("locate_shard"),
    script:
        "../workflow/scripts/locate_shard.py"


rule gather:
    """Join the located shards in the input's order."""
    input:
        located=located_shards,
        cut=rules.shard.output,  # or Snakemake forgets that job once it has listed the shards
        rerun=unless_finished("gather"),
    output:
        f"{OUT}/located/{{corpus}}.parquet",
    log:
        f"{OUT}/logs/gather/{{corpus}}.log",
    benchmark:
        f"{BENCHMARKS}/gather/{{corpus}}.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(2000),
        runtime=minutes(10, 0.05),
    params:
        code=code_hash("gather"),
    script:
        "../workflow/scripts/gather.py"
