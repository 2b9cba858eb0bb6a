from pathlib import Path

from isogloss.config.lexicon import Dialettando
from isogloss.jobs.job import job
from isogloss.lexicon.dialettando import crawl

with job(snakemake) as (inputs, outputs, params):
    settings = Dialettando.model_validate_json(params.settings)
    crawl(settings, Path(outputs[0]), snakemake.config.get("contact", ""))
