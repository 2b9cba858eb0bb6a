# The paths that stages share, and what a run makes.

import re
from pathlib import Path

from isogloss.config.experiment import needed_methods
from isogloss.evaluation import result_paths as paths
from isogloss.files import save_text
from isogloss.posts.sample import sample_note

OUT = f"results/{EXPERIMENT.name}"
DATA, LEXICON = EXPERIMENT.data, EXPERIMENT.lexicon
METHODS = {name: EXPERIMENT.methods[name] for name in needed_methods(EXPERIMENT)}
SPLITS = ["dev", "test"] if DATA.test else ["dev"]
SCORED_SPLITS = [*SPLITS, paths.POOLED] if DATA.folds else SPLITS

POSTS = f"{OUT}/{paths.POSTS}"
TRAIN, DEV = POSTS.format(split="train"), POSTS.format(split="dev")
UNLABELLED = POSTS.format(split="unlabelled")
AREA = f"{OUT}/{paths.AREA}"
STRAYS = f"{OUT}/posts/strays/{{split}}.parquet"
STRAYS_LIST = f"{OUT}/strays.tsv"
READER = f"{OUT}/reader"
VOCABULARY = f"{OUT}/lexicon/vocabulary.parquet"
MODEL = f"{OUT}/{paths.MODEL}"
PREDICTIONS = f"{OUT}/{paths.PREDICTIONS}"
ENCODER = f"{OUT}/{paths.ENCODER}"
CONTRASTIVE = f"{OUT}/{paths.CONTRASTIVE}"
TOKENIZER = f"{OUT}/tokenizers/{{encoder}}"
SEARCH = f"{OUT}/search/{{method}}.json"
DOWNLOADS = f"{OUT}/downloads"
BENCHMARKS = f"{OUT}/{paths.BENCHMARKS}"


include: "helpers/parts.smk"
include: "helpers/sources.smk"
include: "helpers/methods.smk"
include: "helpers/encoders.smk"
include: "helpers/resources.smk"


wildcard_constraints:
    method="[^/]+",
    encoder="[^/]+",
    corpus="[^/]+",
    edition="[^/]+",
    part="((folds|shares)/[^/]+/)?",


def one_of(names):
    """A wildcard constraint that matches just these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def scored_predictions():
    """Our methods' first, then other systems'."""
    ours = expand(PREDICTIONS, method=EXPERIMENT.run, split=SCORED_SPLITS)
    return ours + [PREDICTIONS.format(method=name, split=split) for name, split in OUTSIDE]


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
        files = [job.benchmark for job in dag.bfs(dag.dependencies, *dag.dependencies[page]) if job.benchmark]
        names = sorted(path.removeprefix(f"{BENCHMARKS}/") for path in files)
        save_text(f"{OUT}/{paths.STEPS}", "\n".join(names))


def print_summary():
    from isogloss.evaluation.run_tables import summary

    print(
        summary(
            Path(OUT), {Path(output) for job in workflow.dag.jobs for output in job.output}, EXPERIMENT.metric
        )
    )
