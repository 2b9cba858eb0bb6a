from isogloss.jobs.job import job
from isogloss.posts.read import read_unlabelled
from isogloss.tables.parquet import write_parquet

with job(snakemake) as (inputs, outputs, params):
    write_parquet(read_unlabelled(inputs.files, **params.columns), outputs[0])
