from pathlib import Path

import pandas as pd

from isogloss.jobs.job import job
from isogloss.models.neural.tokenizer import train_tokenizer
from isogloss.posts.groups import Groups
from isogloss.posts.read import read_texts
from isogloss.text.reader import Reader

with job(snakemake) as (inputs, outputs, params):
    # The training posts come with their labels, which tell whether their authors are too few to go by.
    tables = [pd.read_parquet(path) if path == params.train else read_texts(path) for path in inputs.text]
    posts = pd.concat(tables, ignore_index=True)
    groups = Groups.of(posts)
    texts = Reader.read(Path(inputs.reader)).published_reading.clean(posts["text"][groups.vouches].tolist())
    people = map(str, groups.witnesses[groups.vouches, 1:].tolist())
    train_tokenizer(texts, params.vocabulary, Path(outputs[0]), people)
