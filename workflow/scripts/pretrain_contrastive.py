from pathlib import Path

import pandas as pd

from isogloss.config.neural import Contrastive
from isogloss.jobs.job import job
from isogloss.models.neural.contrastive import pretrain_contrastive

with job(snakemake) as (inputs, outputs, params):
    settings = Contrastive.model_validate_json(params.settings)
    folders = map(Path, (inputs.encoder, outputs[0], params.checkpoints))
    pretrain_contrastive(pd.read_parquet(inputs.triples), settings, *folders, params.seed)
