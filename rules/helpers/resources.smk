# How jobs share a machine or a cluster. See docs/cluster.md.

import os

from isogloss.jobs.job import RUNNER
from isogloss.jobs.needs import growing, has_gpu

memory_mb = minutes = growing

os.environ[RUNNER] = str(os.getpid())

# Set here because `--resources` on the command line would drop a profile's limits.
for resource, limit in {"connections": 2, "local_gpu": 1}.items():
    if resource not in workflow.global_resources:
        workflow.register_resource(resource, limit)

# SLURM names the cards that it gives a job. On some nodes, a job without any could still reach them.
if workflow.remote_exec and "SLURM_JOB_ID" in os.environ:
    os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")


def runs_transformer(wildcards):
    return "encoder" in wildcards.keys() or "transformer" in kinds_in(recipe_of(wildcards))


def model_threads(wildcards):
    return EXPERIMENT.threads if runs_transformer(wildcards) else 1


def cluster_gpu(wildcards):
    return EXPERIMENT.gpus if runs_transformer(wildcards) else 0


def local_gpu(wildcards):
    """Transformers take this machine's first GPU unasked, so they run one at a time where it has one."""
    return int(workflow.local_exec and runs_transformer(wildcards) and has_gpu())
