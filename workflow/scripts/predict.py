import pandas as pd

from isogloss.jobs.job import job
from isogloss.models.folder import load
from isogloss.posts.write import write_table

with job(snakemake) as (inputs, outputs, _):
    model = load(inputs.model)
    for source, target in zip(inputs.posts, outputs, strict=True):
        posts = pd.read_parquet(source)
        write_table(posts[["id"]].join(model.predict(posts["text"])), target)
