from pathlib import Path

import pandas as pd

from isogloss.config.neural import TransformerRecipe
from isogloss.files import save_text
from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.models.neural.checkpoints import discard_state
from isogloss.models.neural.search import search

with job(snakemake) as (inputs, outputs, params):
    recipe = TransformerRecipe.model_validate_json(params.recipe)
    posts = pd.read_parquet(inputs.train), pd.read_parquet(inputs.dev)
    best = search(
        *posts, Area.load(inputs.area), recipe, Path(inputs.encoder), params.metric, Path(params.checkpoints)
    )
    save_text(outputs[0], best.model_dump_json(indent=1))
    discard_state(Path(params.checkpoints))
