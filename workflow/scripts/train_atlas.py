import pandas as pd

from isogloss.config.recipes import AtlasRecipe
from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.models.atlas.training import train_atlas
from isogloss.models.folder import save

with job(snakemake) as (inputs, outputs, params):
    train, dev = pd.read_parquet(inputs.train), pd.read_parquet(inputs.dev)
    words = pd.read_parquet(inputs.words[0]) if inputs.words else None
    recipe = AtlasRecipe.model_validate_json(params.recipe)
    save(
        train_atlas(train, dev, Area.load(inputs.area), recipe, params.metric, words, params.seed), outputs[0]
    )
