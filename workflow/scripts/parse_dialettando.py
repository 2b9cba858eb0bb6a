from pathlib import Path

from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.lexicon.dialettando import parse_pages

with job(snakemake) as (inputs, outputs, _):
    parse_pages(Path(inputs.pages), Area.load(inputs.area).regions, Path(outputs[0]))
