import pandas as pd

from isogloss.jobs.job import job
from isogloss.models.folder import load, save
from isogloss.models.stack import Stack

with job(snakemake) as (inputs, outputs, params):
    train, dev = pd.read_parquet(inputs.train), pd.read_parquet(inputs.dev)
    save(Stack.fit([*map(load, inputs.members)], train, dev, params.metric, params.seed), outputs[0])
