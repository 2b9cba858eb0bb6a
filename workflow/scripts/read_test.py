from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.posts.columns import ColumnNames
from isogloss.posts.read import read_test_posts
from isogloss.tables.parquet import write_parquet

with job(snakemake) as (inputs, outputs, params):
    names = ColumnNames(**params.columns)
    area = Area.load(inputs.area)
    posts = read_test_posts(
        list(inputs.files), area, names, area_was_named=params.area_was_named, outside_km=params.outside_km
    )
    write_parquet(posts, outputs[0])
