from pathlib import Path

from isogloss.evaluation.result_paths import STEPS
from isogloss.files import save_text
from isogloss.jobs.job import job
from isogloss.jobs.reruns import logs_behind
from isogloss.models.catalogue import ExperimentWithKinds
from isogloss.report.results import Results, resolved_config
from isogloss.report.write import write_report

with job(snakemake) as (inputs, outputs, params):
    page, experiment = Path(outputs.page), ExperimentWithKinds.model_validate_json(params.experiment)
    save_text(outputs.config, resolved_config(experiment))
    # A job's benchmark is named after its log.
    steps = [Path(log).relative_to(page.parent / "logs").with_suffix(".tsv") for log in logs_behind(inputs)]
    save_text(page.parent / STEPS, "\n".join(sorted(map(str, steps))))
    write_report(Results(page.parent, experiment, params.sources))
