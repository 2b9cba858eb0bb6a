import pandas as pd

from isogloss.jobs.job import job
from isogloss.posts.write import write_chunks

with job(snakemake) as (inputs, outputs, _):
    write_chunks(map(pd.read_parquet, inputs), outputs[0])
