import pandas as pd

from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.models.folder import model_class, save

with job(snakemake) as (inputs, outputs, params):
    save(model_class(params.kind).fit(pd.read_parquet(inputs.train), Area.load(inputs.area)), outputs[0])
