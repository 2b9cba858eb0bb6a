rule train_baseline:
    """The most frequent region, the centroid, or the nearest neighbours."""
    input:
        train=TRAIN,
        area=rules.area.output[0],
    output:
        directory(MODEL),
    log:
        f"{OUT}/logs/train/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/train/{{method}}.tsv"
    wildcard_constraints:
        method=one_of(of_kind("most_frequent", "centroid", "knn")),
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(1000, 30),
        runtime=minutes(10, 0.2),
    params:
        kind=lambda wildcards: recipe_of(wildcards).kind,
        code=code_with_model("train_baseline"),
    script:
        "../workflow/scripts/train_baseline.py"


rule train_logreg:
    """Logistic regression on words, with or without vocabulary counts."""
    input:
        train=TRAIN,
        area=rules.area.output[0],
        vocabulary=lambda wildcards: rules.vocabulary.output if recipe_of(wildcards).lexicon else [],
    output:
        directory(MODEL),
    log:
        f"{OUT}/logs/train/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/train/{{method}}.tsv"
    wildcard_constraints:
        method=one_of(of_kind("logreg")),
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(1500, 150),
        runtime=minutes(20, 2),
    params:
        code=code_hash("train_logreg"),
    script:
        "../workflow/scripts/train_logreg.py"


rule train_atlas:
    """Learn a map for every word and word piece."""
    input:
        train=TRAIN,
        dev=DEV,
        area=rules.area.output[0],
        words=rules.count_words.output if DIALECT_TEXT else [],
        shipped=shipped_with_atlas,
    output:
        directory(MODEL),
    log:
        f"{OUT}/logs/train/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/train/{{method}}.tsv"
    wildcard_constraints:
        method=one_of(of_kind("atlas")),
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(2500, 80),
        runtime=minutes(10, 0.5),
    params:
        recipe=recipe_json,
        metric=EXPERIMENT.metric,
        seed=EXPERIMENT.seed,
        content=content_of(shipped_with_atlas),
        code=code_hash("train_atlas"),
    script:
        "../workflow/scripts/train_atlas.py"


rule search:
    """Search for a transformer's learning rate and batch size."""
    input:
        unpack(fine_tuning_inputs),
    output:
        f"{OUT}/search/{{method}}.json",
    log:
        f"{OUT}/logs/search/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/search/{{method}}.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: EXPERIMENT.threads
    resources:
        mem_mb=memory_mb(8000, 50, 6),
        runtime=minutes(240, 30, 0.5),
        gpu=cluster_gpu,
        local_gpu=local_gpu,
    params:
        recipe=recipe_json,
        checkpoints=checkpoint_folder("search"),
        metric=fine_tuning_metric,
        code=code_hash("search"),
    script:
        "../workflow/scripts/search.py"


rule train_transformer:
    """Fine-tune an encoder, and keep the epoch that is best on dev."""
    input:
        unpack(fine_tuning_inputs),
        searched=searched_settings,
    output:
        directory(MODEL),
    log:
        f"{OUT}/logs/train/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/train/{{method}}.tsv"
    wildcard_constraints:
        method=one_of(of_kind("transformer")),
    conda:
        "../envs/isogloss.yaml"
    threads: EXPERIMENT.threads
    resources:
        mem_mb=memory_mb(8000, 50, 6),
        runtime=minutes(240, 30, 0.5),
        gpu=cluster_gpu,
        local_gpu=local_gpu,
    params:
        recipe=recipe_json,
        checkpoints=checkpoint_folder("train"),
        metric=fine_tuning_metric,
        code=code_hash("train_transformer"),
    script:
        "../workflow/scripts/train_transformer.py"
