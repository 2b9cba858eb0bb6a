from isogloss.jobs.job import job
from isogloss.models.folder import load
from isogloss.models.locating import locate_rows
from isogloss.posts.stream import stream_rows
from isogloss.tables.write import write_chunks

with job(snakemake) as (inputs, outputs, _):
    write_chunks(locate_rows(load(inputs.model), stream_rows(inputs.shard)), outputs[0])
