import os
import shutil

from isogloss.files import atomic
from isogloss.jobs.job import job

# Not moved: if this job is stopped, Snakemake deletes its output, and the new model must outlast that.
with job(snakemake) as (inputs, outputs, _), atomic(outputs[0]) as draft:
    try:
        shutil.copytree(inputs.model, draft, copy_function=os.link)
    except shutil.Error:  # a file system without hard links
        shutil.rmtree(draft)
        shutil.copytree(inputs.model, draft)
