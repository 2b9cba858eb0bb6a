"""What the workflow needs beside the work itself. Start at `job.job`, which every script runs inside.

`reruns` tells which results still stand, `resources` what a job asks for, and `run` what surrounds a whole
run. Nothing here imports Snakemake.
"""
