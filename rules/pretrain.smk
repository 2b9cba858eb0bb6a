# The encoders that transformers start from: fetched, or pre-trained here.

ENCODER = f"{OUT}/{paths.ENCODER}"
CONTRASTIVE = f"{OUT}/{paths.CONTRASTIVE}"
TOKENIZER = f"{OUT}/tokenizers/{{encoder}}"
FETCHED_ENCODERS = {
    slug(name): name
    for name in [METHODS[method].encoder for method in of_kind("transformer")]
    + [encoder.start for encoder in EXPERIMENT.encoders.values()]
    if name and name not in EXPERIMENT.encoders
}


rule fetch_encoder:
    """Copy an encoder from the hub or a folder, so that later jobs need no network."""
    input:
        encoder_files,
        rerun=unless_finished("fetch_encoder"),
    output:
        directory(ENCODER),
    log:
        f"{OUT}/logs/fetch_encoder/{{encoder}}.log",
    wildcard_constraints:
        encoder=one_of(FETCHED_ENCODERS),
    localrule: True
    conda:
        "../envs/isogloss.yaml"
    resources:
        isogloss_downloads=1,
    params:
        name=lambda wildcards: FETCHED_ENCODERS[wildcards.encoder],
        content=content_of(encoder_files),
        code=code_hash("fetch_encoder"),
    script:
        "../workflow/scripts/fetch_encoder.py"


rule tokenizer:
    """Train a WordPiece tokenizer for an encoder built from scratch."""
    input:
        text=unlabelled_text,
        reader=in_part(READER),
        rerun=unless_finished("tokenizer"),
    output:
        directory(in_part(TOKENIZER)),
    log:
        f"{OUT}/logs/{PART}tokenizer/{{encoder}}.log",
    benchmark:
        f"{BENCHMARKS}/{PART}tokenizer/{{encoder}}.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(2000, 30),
        runtime=minutes(20, 1),
    params:
        train=in_part(TRAIN),
        vocabulary=lambda wildcards: pretraining_of(wildcards).vocabulary,
        content=content_of(unlabelled_text),
        code=code_hash("tokenizer"),
    script:
        "../workflow/scripts/tokenizer.py"


rule pretrain_masked:
    """Masked-language pre-training, from scratch or continued."""
    input:
        text=unlabelled_text,
        start=pretraining_start,
        reader=in_part(READER),
        rerun=unless_finished("pretrain_masked"),
    output:
        directory(in_part(ENCODER)),
    log:
        f"{OUT}/logs/{PART}pretrain_masked/{{encoder}}.log",
    benchmark:
        f"{BENCHMARKS}/{PART}pretrain_masked/{{encoder}}.tsv"
    wildcard_constraints:
        encoder=one_of(EXPERIMENT.encoders),
    conda:
        "../envs/isogloss.yaml"
    threads: EXPERIMENT.threads
    resources:
        **GPU,
        mem_mb=memory_mb(8000, 50, 6),
        runtime=minutes(240, 30, 0.5),
    params:
        settings=lambda wildcards: pretraining_of(wildcards).model_dump_json(),
        checkpoints=checkpoint_folder("pretrain_masked", "encoder"),
        seed=EXPERIMENT.seed,
        content=content_of(unlabelled_text),
        code=code_hash("pretrain_masked"),
    script:
        "../workflow/scripts/pretrain_masked.py"


rule pretrain_contrastive:
    """Contrastive pre-training, which draws a region's posts together."""
    input:
        triples=rules.triples.output[0],
        encoder=lambda wildcards: encoder_folder(recipe_of(wildcards).encoder),
        rerun=unless_finished("pretrain_contrastive"),
    output:
        directory(in_part(CONTRASTIVE)),
    log:
        f"{OUT}/logs/{PART}pretrain_contrastive/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/{PART}pretrain_contrastive/{{method}}.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: EXPERIMENT.threads
    resources:
        **GPU,
        mem_mb=memory_mb(8000, 50, 6),
        runtime=minutes(240, 30, 0.5),
    params:
        settings=lambda wildcards: recipe_of(wildcards).contrastive.model_dump_json(),
        checkpoints=checkpoint_folder("pretrain_contrastive"),
        seed=lambda wildcards: recipe_of(wildcards).seed,
        code=code_hash("pretrain_contrastive"),
    script:
        "../workflow/scripts/pretrain_contrastive.py"
