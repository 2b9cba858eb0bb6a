import pandas as pd

from isogloss.jobs.job import job
from isogloss.models.ensembles import EntropyEnsemble
from isogloss.models.folder import load, save

with job(snakemake) as (inputs, outputs, params):
    save(
        EntropyEnsemble.fit(*map(load, inputs.members), pd.read_parquet(inputs.dev), params.thresholds),
        outputs[0],
    )
