from isogloss.jobs.job import job
from isogloss.posts.stream import stream_rows
from isogloss.tables.write import write_chunks

with job(snakemake) as (inputs, outputs, _):
    write_chunks((table for shard in inputs.located for table in stream_rows(shard)), outputs[0])
