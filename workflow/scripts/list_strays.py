import pandas as pd

from isogloss.jobs.job import job
from isogloss.tables.write import write_table

with job(snakemake) as (inputs, outputs, _):
    write_table(pd.concat(map(pd.read_parquet, inputs.strays), ignore_index=True), outputs[0])
