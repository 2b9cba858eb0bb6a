from pathlib import Path

from isogloss.config.lexicon import Source
from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.lexicon.dialect_text import read_source

with job(snakemake) as (inputs, outputs, params):
    read_source(Source.model_validate_json(params.source), Area.load(inputs.area).regions, Path(outputs[0]))
