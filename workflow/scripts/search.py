from pathlib import Path

import pandas as pd

from isogloss.config.neural import TransformerRecipe
from isogloss.files import save_text
from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.models.neural.finetune import search
from isogloss.models.neural.loop import discard_state
from isogloss.models.targets import as_read
from isogloss.text.reader import Reader

with job(snakemake) as (inputs, outputs, params):
    recipe = TransformerRecipe.model_validate_json(params.recipe)
    area, reading = Area.load(inputs.area), Reader.read(Path(inputs.reader)).published_reading
    posts = [as_read(pd.read_parquet(path), area, reading) for path in (inputs.train, inputs.dev)]
    best = search(*posts, area, recipe, Path(inputs.encoder), params.metric, Path(params.checkpoints))
    save_text(outputs[0], best.model_dump_json(indent=1))
    discard_state(Path(params.checkpoints))
