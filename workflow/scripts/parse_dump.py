from pathlib import Path

from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.lexicon.dialect_text import spelled
from isogloss.lexicon.wikipedia import parse_dump

with job(snakemake) as (inputs, outputs, params):
    edition = snakemake.wildcards.edition
    regions = spelled(params.regions, Area.load(inputs.area).regions, f"the Wikipedia edition {edition}")
    parse_dump(Path(inputs.dump[0]), edition, regions, Path(outputs[0]))
