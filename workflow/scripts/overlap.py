from pathlib import Path

import pandas as pd

from isogloss.evaluation.run_tables import overlap_table
from isogloss.jobs.job import job
from isogloss.tables.write import write_table

with job(snakemake) as (inputs, outputs, _):
    others = {Path(path).stem: pd.read_parquet(path) for path in inputs.others}
    write_table(overlap_table(pd.read_parquet(inputs.train), others), outputs[0])
