import pandas as pd

from isogloss.files import atomic
from isogloss.geo.area import Area
from isogloss.jobs.job import job
from isogloss.models.trainer import check_label_needs
from isogloss.posts.reader_learning import learn_reader

with job(snakemake, aloud=True) as (inputs, outputs, params), atomic(outputs[0]) as draft:
    posts, area = pd.read_parquet(inputs.train), Area.load(inputs.area)
    check_label_needs(posts, area, **snakemake.config["label_needs"])  # all training waits for this job
    reader = learn_reader(
        posts, area, handles=params.handles, place_names=params.place_names, standard=params.standard
    )
    draft.mkdir()
    reader.write(draft)
