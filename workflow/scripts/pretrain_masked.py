from pathlib import Path

from isogloss.config.neural import Pretraining
from isogloss.jobs.job import job
from isogloss.models.neural.masked import pretrain_masked
from isogloss.posts.reader_learning import cleaned_texts

with job(snakemake) as (inputs, outputs, params):
    settings = Pretraining.model_validate_json(params.settings)
    folders = map(Path, (inputs.start, outputs[0], params.checkpoints))
    pretrain_masked(cleaned_texts(inputs.text, inputs.reader), settings, *folders, params.seed)
