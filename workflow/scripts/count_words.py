from pathlib import Path

from isogloss.jobs.job import job
from isogloss.lexicon.words import count_words
from isogloss.posts.write import write_table

with job(snakemake) as (inputs, outputs, _):
    write_table(count_words(map(Path, inputs)), outputs[0])
