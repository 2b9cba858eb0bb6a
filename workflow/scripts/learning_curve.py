from pathlib import Path

from isogloss.evaluation.run_tables import learning_curve
from isogloss.jobs.job import job
from isogloss.tables.write import write_table

with job(snakemake) as (_, outputs, params):
    folders = {share: Path(folder) for share, folder in params.folders.items()}
    write_table(learning_curve(Path(params.whole), folders, params.order, params.seed), outputs[0])
