"""A stricter rule than Snakemake's for which results still stand.

Snakemake lets a result stand when a file behind it is gone, or when it has no record of how it was made. As
it also records a failed job's new settings, the run after a failure would pass the old results off as new.
No option changes this, so we add to the step in which it picks the jobs to run.
"""

from pathlib import Path
from typing import Any

from snakemake.dag import DAG


def distrust_gaps(downloads: str) -> None:
    """Also run each job that lacks an output or a record. What is under `downloads` needs no record."""
    pick_jobs = DAG.update_needrun

    async def update_needrun(dag: Any, *arguments: Any, **options: Any) -> None:
        for job in (job for job in dag.jobs if job.output and not dag.finished(job)):
            if missing := [output for output in job.output if not Path(output).exists()]:
                dag.reason(job).missing_output.update(missing)
            elif not (job.output[0].startswith(downloads) or dag.workflow.persistence.has_metadata(job)):
                dag.reason(job).forced = True
        await pick_jobs(dag, *arguments, **options)

    DAG.update_needrun = update_needrun
