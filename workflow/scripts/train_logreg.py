import pandas as pd

from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.models.folder import save
from isogloss.models.logreg import WordRegression

with job(snakemake) as (inputs, outputs, _):
    vocabulary = pd.read_parquet(inputs.vocabulary[0]) if inputs.vocabulary else None
    save(WordRegression.fit(pd.read_parquet(inputs.train), Area.load(inputs.area), vocabulary), outputs[0])
