import pandas as pd

from isogloss.evaluation.run_tables import outside_predictions
from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.posts.columns import ColumnNames
from isogloss.tables.parquet import write_parquet

with job(snakemake) as (inputs, outputs, params):
    names = ColumnNames(**params.columns)
    posts, area = pd.read_parquet(inputs.posts), Area.load(inputs.area)
    table = outside_predictions(inputs.answers[0], list(inputs.files), posts, area, names)
    write_parquet(table, outputs[0])
