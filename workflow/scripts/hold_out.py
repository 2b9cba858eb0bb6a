import pandas as pd

from isogloss.jobs.job import job
from isogloss.posts.splits import hold_out
from isogloss.posts.write import write_table

with job(snakemake) as (inputs, outputs, params):
    train, dev = hold_out(pd.read_parquet(inputs[0]), params.share, params.seed)
    write_table(train, outputs.train)
    write_table(dev, outputs.dev)
