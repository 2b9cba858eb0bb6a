from pathlib import Path

import pandas as pd

from isogloss.config.lexicon import Lexicon
from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.lexicon.vocabulary import build_vocabulary
from isogloss.posts.reader_learning import cleaned_posts
from isogloss.tables.parquet import write_parquet
from isogloss.text.reader import Reader

with job(snakemake) as (inputs, outputs, params):
    train = cleaned_posts(inputs.train[0], inputs.reader) if inputs.train else None
    settings, regions = Lexicon.model_validate_json(params.settings), Area.load(inputs.area).regions
    counts, language = pd.read_parquet(inputs.counts), Reader.read(Path(inputs.reader)).standard or ""
    write_parquet(build_vocabulary(counts, train, settings, language, regions), outputs[0])
