"""Transformers: the only package that imports torch. It needs neither geopandas nor Snakemake.

Start at `finetune.fine_tune`. It puts `heads` on one of the `encoders`, trains them in the `loop` that
`masked` and `contrastive` pre-training use too, and gives a `prediction.Transformer`.
"""
