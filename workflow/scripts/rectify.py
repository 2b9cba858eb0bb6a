from isogloss.jobs.job import job
from isogloss.models.ensembles import Rectified
from isogloss.models.folder import load, save

with job(snakemake) as (inputs, outputs, _):
    save(Rectified(load(inputs[0])), outputs[0])
