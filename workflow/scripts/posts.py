from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.posts.columns import ColumnNames
from isogloss.posts.read import read_corpus, split_of, strays_table, tell_of_placing
from isogloss.tables.parquet import write_parquet

with job(snakemake) as (inputs, outputs, params):
    names = ColumnNames(**params.columns)
    split = snakemake.wildcards.split
    placed = read_corpus(
        {split: list(inputs.files)}, Area.load(inputs.area), names, outside_km=params.outside_km
    )
    write_parquet(split_of(placed, split), outputs.posts)
    write_parquet(strays_table(placed), outputs.strays)
    tell_of_placing(placed, params.listed_in)
