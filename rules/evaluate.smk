# Scores and tables, with folds and a learning curve where the config asks for them.

SCORED_SPLITS = [*SPLITS, paths.POOLED] if DATA.folds else SPLITS
# Our methods' first, then other systems'.
SCORED_PREDICTIONS = [
    *expand(PREDICTIONS, method=EXPERIMENT.run, split=SCORED_SPLITS),
    *[PREDICTIONS.format(method=name, split=split) for name, split in OUTSIDE],
]
# The posts that a fold is scored on, and its answers for them.
SCORED = POSTS.format(split="scored")
PREDICTED = PREDICTIONS.format(method="{method}", split="scored")


rule scores:
    """Score every method, with bootstrap intervals and a paired test against the best."""
    input:
        posts=expand(POSTS, split=SCORED_SPLITS),
        predictions=SCORED_PREDICTIONS,
        strays=STRAYS_LIST,  # not read, but part of what the scores mean
        unlabelled=[UNLABELLED] if DATA.unlabelled else [],
        rerun=unless_finished("scores"),
    output:
        scores=f"{OUT}/{paths.SCORES}",
        seeds=f"{OUT}/{paths.SEEDS}",
    log:
        f"{OUT}/logs/scores.log",
    benchmark:
        f"{BENCHMARKS}/scores.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(1000, 20),
        runtime=minutes(20, 2),
    params:
        order=[*EXPERIMENT.run, *EXPERIMENT.outside],
        notes=[sample_note(getattr(DATA, DATA_KEYS[split]) or DATA.train) for split in SCORED_SPLITS],
        read_unlabelled=[method for method in EXPERIMENT.run if EXPERIMENT.reads_unlabelled(method)],
        seed=EXPERIMENT.seed,
        code=code_hash("scores"),
    script:
        "../workflow/scripts/scores.py"


rule training_table:
    """Each transformer's kept epoch and, for places, its classes and reconstruction error."""
    input:
        models=expand(MODEL, method=of_kind("transformer")),
        rerun=unless_finished("training_table"),
    output:
        f"{OUT}/{paths.TRANSFORMERS}",
    log:
        f"{OUT}/logs/training_table.log",
    conda:
        "../envs/isogloss.yaml"
    resources:
        mem_mb=memory_mb(1000),
        runtime=minutes(10),
    params:
        order=of_kind("transformer"),
        code=code_hash("training_table"),
    script:
        "../workflow/scripts/training_table.py"


rule strongest_features:
    """A logistic regression's ten strongest features for each region."""
    input:
        MODEL,
        rerun=unless_finished("strongest_features"),
    output:
        f"{OUT}/{paths.FEATURES}",
    log:
        f"{OUT}/logs/strongest_features/{{method}}.log",
    conda:
        "../envs/isogloss.yaml"
    resources:
        mem_mb=memory_mb(2000, 20, 3),
        runtime=minutes(10, 0.1),
    params:
        code=code_with_model("strongest_features"),
    script:
        "../workflow/scripts/strongest_features.py"


if FOLDS:

    use rule predict as predict_fold with:
        input:
            model=in_part(MODEL),
            posts=[in_part(SCORED)],
            rerun=unless_finished("predict_fold"),
        output:
            in_part(PREDICTED),
        log:
            f"{OUT}/logs/{PART}predict/{{method}}.log",
        benchmark:
            f"{BENCHMARKS}/{PART}predict/{{method}}.tsv"
        wildcard_constraints:
            part=one_of(FOLDS),

    rule deal_folds:
        """Deal the training files' posts into folds. Each fold's dev comes from the other folds' posts."""
        input:
            TRAIN if DATA.dev else POSTS.format(split="whole"),
            rerun=unless_finished("deal_folds"),
        output:
            pooled=POSTS.format(split=paths.POOLED),
            train=in_parts(TRAIN, FOLDS),
            dev=in_parts(DEV, FOLDS),
            scored=in_parts(SCORED, FOLDS),
        log:
            f"{OUT}/logs/deal_folds.log",
        conda:
            "../envs/isogloss.yaml"
        resources:
            mem_mb=memory_mb(2000, 20),
            runtime=minutes(10, 0.5),
        params:
            folds=DATA.folds,
            dev_share=DATA.dev_share,
            seed=EXPERIMENT.seed,
            code=code_hash("deal_folds"),
        script:
            "../workflow/scripts/deal_folds.py"

    rule pool:
        """Join a method's predictions for the folds."""
        input:
            posts=rules.deal_folds.output.pooled,
            predictions=in_parts(PREDICTED, FOLDS),
            rerun=unless_finished("pool"),
        output:
            PREDICTIONS.format(method="{method}", split=paths.POOLED),
        log:
            f"{OUT}/logs/pool/{{method}}.log",
        wildcard_constraints:
            method=one_of(METHODS),
        conda:
            "../envs/isogloss.yaml"
        resources:
            mem_mb=memory_mb(1000, 20),
            runtime=minutes(10, 0.1),
        params:
            code=code_hash("pool"),
        script:
            "../workflow/scripts/pool.py"


if SHARES:

    rule take_share:
        """A share of the training posts, with the experiment's own dev posts."""
        input:
            train=TRAIN,
            dev=DEV,
            rerun=unless_finished("take_share"),
        output:
            train=in_part(TRAIN),
            dev=in_part(DEV),
        log:
            f"{OUT}/logs/{PART}take_share.log",
        wildcard_constraints:
            part=one_of(SHARES),
        conda:
            "../envs/isogloss.yaml"
        resources:
            mem_mb=memory_mb(2000, 20),
            runtime=minutes(10, 0.1),
        params:
            share=lambda wildcards: SHARES[wildcards.part],
            seed=EXPERIMENT.seed,
            code=code_hash("take_share"),
        script:
            "../workflow/scripts/take_share.py"

    rule learning_curve:
        """The scores with each share of the training posts, and with all."""
        input:
            scores=f"{OUT}/{paths.SCORES}",
            posts=expand(POSTS, split=SPLITS),
            train=in_parts(TRAIN, [*SHARES, ""]),
            predictions=expand(in_parts(PREDICTIONS, SHARES), method=EXPERIMENT.run, split=SPLITS),
            rerun=unless_finished("learning_curve"),
        output:
            f"{OUT}/{paths.LEARNING_CURVE}",
        log:
            f"{OUT}/logs/learning_curve.log",
        conda:
            "../envs/isogloss.yaml"
        resources:
            mem_mb=memory_mb(1000, 20),
            runtime=minutes(20, 2),
        params:
            folders={share: f"{OUT}/{part}" for part, share in SHARES.items()},
            whole=OUT,
            order=EXPERIMENT.run,
            seed=EXPERIMENT.seed,
            code=code_hash("learning_curve"),
        script:
            "../workflow/scripts/learning_curve.py"
