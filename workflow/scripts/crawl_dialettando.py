import json
from pathlib import Path

from isogloss.config.lexicon import Dialettando
from isogloss.jobs.job import job
from isogloss.lexicon.dialettando import crawl

with job(snakemake) as (_, outputs, params):
    manners = snakemake.config["manners"]
    settings = Dialettando(**json.loads(params.settings), delay=manners["delay"])
    crawl(settings, Path(outputs[0]), manners["contact"])
