import pandas as pd

from isogloss.jobs.job import job
from isogloss.posts.write import write_geolingit, write_smg

with job(snakemake) as (inputs, outputs, _):
    posts, predictions = pd.read_parquet(inputs.posts), pd.read_parquet(inputs.predictions)
    write_geolingit(posts, predictions, "a", outputs.a)
    write_geolingit(posts, predictions, "b", outputs.b)
    write_smg(predictions, outputs.smg)
