import time
from pathlib import Path

import pandas as pd

from isogloss.config.neural import Training, TransformerRecipe
from isogloss.files import save_text
from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.models.declaration import TrainingInputs
from isogloss.models.folder import save
from isogloss.models.neural.loop import discard_state
from isogloss.models.trainer import train
from isogloss.text.reader import Reader

with job(snakemake) as (inputs, outputs, params):
    recipe = TransformerRecipe.model_validate_json(params.recipe)
    for path in inputs.searched:
        recipe = recipe.model_copy(update={"training": Training.model_validate_json(Path(path).read_bytes())})
    given = TrainingInputs(
        recipe=recipe,
        posts=pd.read_parquet(inputs.train),
        dev=pd.read_parquet(inputs.dev),
        area=Area.load(inputs.area),
        reader=Reader.read(Path(inputs.reader)),
        encoder=Path(inputs.encoder),
        checkpoints=Path(params.checkpoints),
        **params.settings,
    )
    save(train(given), outputs.model)
    save_text(outputs.flag, time.ctime())
    discard_state(Path(params.checkpoints))
