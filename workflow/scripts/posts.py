from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.posts.read import read_posts
from isogloss.posts.write import write_table

with job(snakemake) as (inputs, outputs, params):
    write_table(
        read_posts(list(inputs.files), Area.load(inputs.area), outside_km=params.outside_km), outputs[0]
    )
