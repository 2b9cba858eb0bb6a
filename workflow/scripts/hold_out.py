import pandas as pd

from isogloss.jobs.job import job
from isogloss.posts.groups import hold_out
from isogloss.tables.parquet import write_parquet

with job(snakemake) as (inputs, outputs, params):
    train, dev = hold_out(pd.read_parquet(inputs[0]), params.share, params.seed)
    write_parquet(train, outputs.train)
    write_parquet(dev, outputs.dev)
