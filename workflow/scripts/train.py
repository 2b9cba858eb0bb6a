import time
from pathlib import Path

import pandas as pd

from isogloss.files import save_text
from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.models.declaration import TrainingInputs
from isogloss.models.folder import load, save
from isogloss.models.kinds import kind_named
from isogloss.models.trainer import train
from isogloss.text.reader import Reader

with job(snakemake) as (inputs, outputs, params):
    given = TrainingInputs(
        recipe=kind_named(params.kind).recipe_class().model_validate_json(params.recipe),
        area=Area.load(inputs.area),
        reader=Reader.read(Path(inputs.reader)),
        members=[load(member) for member in params.members],
        **{name: pd.read_parquet(inputs[name]) for name in params.tables},
        **params.settings,
    )
    save(train(given), outputs.model)
    save_text(outputs.flag, time.ctime())
