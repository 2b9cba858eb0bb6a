# snakemake --profile profiles/slurm. Name your partitions in partitions.yaml. See docs/cluster.md.
executor: slurm
slurm-partition-config: partitions.yaml
# If your cluster needs an account:
# default-resources: {slurm_account: my-account}
# Those reach every job. So choose a card with `gpu_model` in your experiment's config, not here.

jobs: 50
local-cores: 2
latency-wait: 60

# Each attempt asks for more memory and time, and training goes on from its checkpoint.
retries: 2
slurm-requeue: true # after preemption or a node's failure
resources:
  runtime: 1440 # the most minutes that a job asks for

# With sacct, Snakemake waits for ever for a job that was cancelled.
slurm-status-command: squeue
