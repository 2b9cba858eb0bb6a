from pathlib import Path

from isogloss.evaluation.run_tables import training_table
from isogloss.jobs.job import job
from isogloss.tables.write import write_table

with job(snakemake) as (inputs, outputs, _):
    write_table(training_table([*map(Path, inputs.models)]), outputs[0])
