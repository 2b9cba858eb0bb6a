rule entropy_ensemble:
    """Let a second model answer where the first is unsure, at a threshold chosen on dev."""
    input:
        members=members,
        dev=DEV,
    output:
        directory(MODEL),
    log:
        f"{OUT}/logs/train/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/train/{{method}}.tsv"
    wildcard_constraints:
        method=one_of(of_kind("entropy_ensemble")),
    conda:
        "../envs/isogloss.yaml"
    threads: model_threads
    resources:
        mem_mb=memory_mb(4000, 20, 3),
        runtime=minutes(30, 10, 0.1),
        gpu=cluster_gpu,
        local_gpu=local_gpu,
    params:
        members=members,  # Snakemake does not see the order of inputs
        thresholds=lambda wildcards: recipe_of(wildcards).thresholds,
        code=code_with_model("entropy_ensemble"),
    script:
        "../workflow/scripts/entropy_ensemble.py"


rule stack:
    """Mix the members' maps, with weights fitted on dev."""
    input:
        members=members,
        train=TRAIN,
        dev=DEV,
    output:
        directory(MODEL),
    log:
        f"{OUT}/logs/train/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/train/{{method}}.tsv"
    wildcard_constraints:
        method=one_of(of_kind("stack")),
    conda:
        "../envs/isogloss.yaml"
    threads: model_threads
    resources:
        mem_mb=memory_mb(4000, 20, 3),
        runtime=minutes(30, 10, 0.1),
        gpu=cluster_gpu,
        local_gpu=local_gpu,
    params:
        members=members,
        metric=EXPERIMENT.metric,
        seed=EXPERIMENT.seed,
        code=code_with_model("stack"),
    script:
        "../workflow/scripts/stack.py"
