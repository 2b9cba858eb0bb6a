from pathlib import Path

from isogloss.jobs.job import job
from isogloss.posts.write import write_shards

with job(snakemake) as (inputs, outputs, params):
    write_shards(Path(inputs[0]), params.posts, Path(outputs[0]), params.text_column)
