from isogloss.jobs.job import job
from isogloss.posts.columns import ColumnNames
from isogloss.posts.read import read_unlabelled
from isogloss.tables.parquet import write_parquet

with job(snakemake) as (inputs, outputs, params):
    names = ColumnNames(**params.columns)
    write_parquet(read_unlabelled(inputs.files, names), outputs[0])
