from pathlib import Path

import pandas as pd

from isogloss.config.neural import Training, TransformerRecipe
from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.models.folder import save
from isogloss.models.neural.checkpoints import discard_state
from isogloss.models.neural.finetune import fine_tune

with job(snakemake) as (inputs, outputs, params):
    recipe = TransformerRecipe.model_validate_json(params.recipe)
    for path in inputs.searched:
        recipe = recipe.model_copy(update={"training": Training.model_validate_json(Path(path).read_bytes())})
    posts = pd.read_parquet(inputs.train), pd.read_parquet(inputs.dev)
    model = fine_tune(
        *posts, Area.load(inputs.area), recipe, Path(inputs.encoder), params.metric, Path(params.checkpoints)
    )
    save(model, outputs[0])
    discard_state(Path(params.checkpoints))
