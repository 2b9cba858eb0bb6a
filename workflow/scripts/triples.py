import pandas as pd

from isogloss.config.lexicon import Augmentation
from isogloss.jobs.job import job
from isogloss.lexicon.augment import contrastive_triples
from isogloss.posts.reader_learning import cleaned_posts
from isogloss.tables.parquet import write_parquet

with job(snakemake) as (inputs, outputs, params):
    train, vocabulary = cleaned_posts(inputs.train, inputs.reader), pd.read_parquet(inputs.vocabulary)
    settings = Augmentation.model_validate_json(params.settings)
    write_parquet(contrastive_triples(train, vocabulary, settings, params.seed), outputs[0])
