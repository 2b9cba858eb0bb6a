from pathlib import Path

from isogloss.jobs.job import job
from isogloss.lexicon.download import download

with job(snakemake) as (_, outputs, params):
    download(params.url, Path(outputs[0]), contact=snakemake.config["manners"]["contact"])
