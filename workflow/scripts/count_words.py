from pathlib import Path

from isogloss.jobs.job import job
from isogloss.lexicon.dialect_text import count_words
from isogloss.tables.parquet import write_parquet

with job(snakemake) as (inputs, outputs, _):
    write_parquet(count_words(map(Path, inputs.text)), outputs[0])
