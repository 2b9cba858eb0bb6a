from pathlib import Path

from isogloss.jobs.job import job
from isogloss.models.neural.encoders import fetch_encoder

with job(snakemake) as (_, outputs, params):
    fetch_encoder(params.name, Path(outputs[0]))
