# The paths that stages share, and what a run makes.

import re
from pathlib import Path

from isogloss.config.check import needed_methods
from isogloss.files import save_text
from isogloss.posts.sample import sample_note
from isogloss.report.contents import STEPS

OUT = f"results/{EXPERIMENT.name}"
DATA, LEXICON = EXPERIMENT.data, EXPERIMENT.lexicon
METHODS = {name: EXPERIMENT.methods[name] for name in needed_methods(EXPERIMENT)}
SPLITS = ["dev", "test"] if DATA.test else ["dev"]

POSTS = f"{OUT}/posts/{{split}}.parquet"
TRAIN, DEV = POSTS.format(split="train"), POSTS.format(split="dev")
MODEL = f"{OUT}/models/{{method}}"
PREDICTIONS = f"{OUT}/predictions/{{method}}/{{split}}.parquet"
ENCODER = f"{OUT}/encoders/{{encoder}}"


include: "helpers/sources.smk"
include: "helpers/methods.smk"
include: "helpers/encoders.smk"
include: "helpers/resources.smk"


wildcard_constraints:
    method="[^/]+",
    encoder="[^/]+",
    corpus="[^/]+",
    edition="[^/]+",


def one_of(names):
    """A wildcard constraint that matches just these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def report_item(category, name, ending):
    path = f"{OUT}/report/{category.lower()}/{name}.{ending}"
    return report(path, f"../workflow/report/{name}.rst", category, labels={"name": name})


def final_outputs():
    submitted = EXPERIMENT.run if EXPERIMENT.submission and DATA.test else []
    return [
        *rules.report_page.output,
        *expand(rules.submission.output, method=submitted),
        *expand(rules.gather.output, corpus=EXPERIMENT.locate.files),
    ]


def note_steps():
    """List the benchmarks of the jobs that lead to the report. Only the main process knows them."""
    dag = workflow.dag
    for page in [job for job in dag.jobs if job.rule.name == "report_page"]:
        paths = [job.benchmark for job in dag.bfs(dag.dependencies, *dag.dependencies[page]) if job.benchmark]
        names = sorted(path.removeprefix(f"{OUT}/benchmarks/") for path in paths)
        save_text(f"{OUT}/{STEPS}", "\n".join(names))


def print_summary():
    from isogloss.evaluation.summary import summary

    print(summary(Path(OUT), {Path(output) for job in workflow.dag.jobs for output in job.output}))
