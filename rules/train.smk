# A model for each method, ensembles and rectified ones too.

SEARCH = f"{OUT}/search/{{method}}.json"

# Snakemake deletes a job's outputs before it starts. So training writes a new model beside the last good
# one, and `keep_model` exchanges them. As the new one is temporary, a flag tells that training has ended well.
NEW_MODEL = in_part(f"{OUT}/new_models/{{method}}")
TRAINED = f"{NEW_MODEL}.trained"


rule models:
    """Target: every method's model, with no predictions."""
    input:
        expand(MODEL, method=METHODS),


rule train:
    """Train a method of any kind but the transformer, on what its kind says that it needs."""
    input:
        unpack(training_tables),
        area=AREA,
        reader=in_part(READER),
        members=members,
        shipped=shipped_files,
        rerun=unless_finished("train"),
    output:
        flag=TRAINED,
        model=temp(directory(NEW_MODEL)),
    log:
        f"{OUT}/logs/{PART}train/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/{PART}train/{{method}}.tsv"
    wildcard_constraints:
        method=one_of(name for name in METHODS if name not in of_kind("transformer")),
    conda:
        "../envs/isogloss.yaml"
    threads: model_threads
    resources:
        **GPU,
        mem_mb=as_declared("memory_mb"),
        runtime=as_declared("minutes"),
    params:
        kind=lambda wildcards: recipe_of(wildcards).kind,
        recipe=recipe_json,
        tables=lambda wildcards: list(training_tables(wildcards)),
        members=members,  # Snakemake does not see the order of inputs
        settings=training_settings,
        content=content_of(shipped_files),
        code=code_with_model("train"),
    script:
        "../workflow/scripts/train.py"


rule search:
    """Search for a transformer's learning rate and batch size."""
    input:
        unpack(fine_tuning_inputs),
        rerun=unless_finished("search"),
    output:
        in_part(SEARCH),
    log:
        f"{OUT}/logs/{PART}search/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/{PART}search/{{method}}.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: EXPERIMENT.threads
    resources:
        **GPU,
        mem_mb=as_declared("memory_mb"),
        runtime=as_declared("minutes"),
    params:
        recipe=recipe_json,
        checkpoints=checkpoint_folder("search"),
        metric=lambda wildcards: training_settings(wildcards).get("metric", "mean_km"),
        code=code_hash("search"),
    script:
        "../workflow/scripts/search.py"


rule train_transformer:
    """Fine-tune an encoder, and keep the epoch that is best on dev."""
    input:
        unpack(fine_tuning_inputs),
        searched=searched_settings,
        rerun=unless_finished("train_transformer"),
    output:
        flag=TRAINED,
        model=temp(directory(NEW_MODEL)),
    log:
        f"{OUT}/logs/{PART}train/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/{PART}train/{{method}}.tsv"
    wildcard_constraints:
        method=one_of(of_kind("transformer")),
    conda:
        "../envs/isogloss.yaml"
    threads: EXPERIMENT.threads
    resources:
        **GPU,
        mem_mb=as_declared("memory_mb"),
        runtime=as_declared("minutes"),
    params:
        recipe=recipe_json,
        checkpoints=checkpoint_folder("train"),
        settings=training_settings,
        code=code_with_model("train_transformer"),
    script:
        "../workflow/scripts/train_transformer.py"


rule keep_model:
    """Put a new model, once it is whole, in the place of the last good one."""
    input:
        flag=TRAINED,
        model=NEW_MODEL,
        rerun=unless_finished("keep_model"),
    output:
        directory(in_part(MODEL)),
    log:
        f"{OUT}/logs/{PART}keep_model/{{method}}.log",
    wildcard_constraints:
        method=one_of(METHODS),
    priority: 1
    localrule: True
    conda:
        "../envs/isogloss.yaml"
    script:
        "../workflow/scripts/keep_model.py"
