from isogloss.files import atomic
from isogloss.jobs.job import job
from isogloss.posts.columns import ColumnNames
from isogloss.posts.read import read_corpus, split_of, strays_table, tell_of_placing
from isogloss.tables.parquet import write_parquet

with job(snakemake) as (_, outputs, params):
    names = ColumnNames(**params.columns)
    placed = read_corpus(params.files, None, names, outside_km=params.outside_km)
    with atomic(outputs.area) as draft:
        placed.area.save(draft)
    for split, path in zip(params.files, outputs.posts, strict=True):
        write_parquet(split_of(placed, split), path)
    write_parquet(strays_table(placed), outputs.strays)
    tell_of_placing(placed, params.listed_in)
