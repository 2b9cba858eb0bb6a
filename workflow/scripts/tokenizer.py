from pathlib import Path

from isogloss.jobs.job import job
from isogloss.models.neural.tokenizer import train_tokenizer
from isogloss.posts.stream import stream_texts

with job(snakemake) as (inputs, outputs, params):
    train_tokenizer(stream_texts(inputs), params.vocabulary, Path(outputs[0]))
