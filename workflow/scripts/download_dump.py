from pathlib import Path

from isogloss.config.lexicon import Wikipedia
from isogloss.jobs.job import job
from isogloss.lexicon.wikipedia import fetch_dump

with job(snakemake) as (_, outputs, params):
    settings = Wikipedia.model_validate_json(params.settings)
    fetch_dump(
        snakemake.wildcards.edition, settings, Path(outputs[0]), snakemake.config["manners"]["contact"]
    )
