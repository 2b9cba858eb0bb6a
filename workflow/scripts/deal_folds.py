import pandas as pd

from isogloss.evaluation.parts import with_folds
from isogloss.jobs.job import job
from isogloss.posts.groups import hold_out
from isogloss.tables.parquet import write_parquet

with job(snakemake) as (inputs, outputs, params):
    posts = pd.read_parquet(inputs[0])
    dealt = with_folds(posts, params.folds, params.seed)
    write_parquet(dealt, outputs.pooled)
    for fold, paths in enumerate(zip(outputs.train, outputs.dev, outputs.scored, strict=True), 1):
        own = dealt["fold"] == fold
        train, dev = hold_out(posts[~own], params.dev_share, params.seed)
        for table, path in zip((train, dev, posts[own].reset_index(drop=True)), paths, strict=True):
            write_parquet(table, path)
