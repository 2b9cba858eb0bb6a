from isogloss.files import atomic
from isogloss.geo.boundaries import build_area
from isogloss.jobs.job import job

with job(snakemake) as (_, outputs, params), atomic(outputs[0]) as draft:
    build_area(params.area, params.region_column).save(draft)
