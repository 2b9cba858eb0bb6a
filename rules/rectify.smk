rule rectify:
    """Make the model that moves each of another's points that is off the mask to the nearest land."""
    input:
        members,
    output:
        directory(MODEL),
    log:
        f"{OUT}/logs/train/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/train/{{method}}.tsv"
    wildcard_constraints:
        method=one_of(of_kind("rectified")),
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(2000, 0, 3),
        runtime=minutes(10, 0, 0.01),
    params:
        code=code_with_model("rectify"),
    script:
        "../workflow/scripts/rectify.py"
