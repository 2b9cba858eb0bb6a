from isogloss.jobs.job import job
from isogloss.models.folder import load
from isogloss.tables.write import write_table

with job(snakemake) as (inputs, outputs, _):
    write_table(load(inputs[0]).strongest_features(), outputs[0])
