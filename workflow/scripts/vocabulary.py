import pandas as pd

from isogloss.config.lexicon import Lexicon
from isogloss.jobs.job import job
from isogloss.lexicon.vocabulary import build_vocabulary
from isogloss.posts.write import write_table

with job(snakemake) as (inputs, outputs, params):
    train = pd.read_parquet(inputs.train[0]) if inputs.train else None
    settings = Lexicon.model_validate_json(params.settings)
    write_table(build_vocabulary(pd.read_parquet(inputs.counts), train, settings), outputs[0])
