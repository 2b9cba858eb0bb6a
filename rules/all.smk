# The experiment, the default target and the stages, in the order in which they run.

import os
import sys

from snakemake.utils import min_version

from isogloss.errors import InputError
from isogloss.models.catalogue import load_experiment

min_version("9.27")

# A workflow with settings of its own keeps ours under one key.
SETTINGS = config.get("isogloss", config)
if not isinstance(SETTINGS, dict):
    sys.exit("Error: The key `isogloss` must hold an experiment's keys, such as `name` and `data`.")

try:
    EXPERIMENT = load_experiment(SETTINGS)
except InputError as error:
    sys.exit(f"Error: {error}")

# What scripts need that has no bearing on their results. As params, a change in these would run them again.
config["runner"] = {"process": os.getpid(), "on_node": workflow.remote_exec}
config["manners"] = {"contact": EXPERIMENT.contact, "delay": EXPERIMENT.lexicon.dialettando.delay}

SUBMITTED = EXPERIMENT.run if EXPERIMENT.submission and EXPERIMENT.data.test else []


# First, and not marked as `default_target`, which would overrule the first rule of a workflow that uses ours.
rule all:
    input:
        lambda wildcards: [
            *rules.report_page.output,
            *expand(rules.submission.output, method=SUBMITTED),
            *expand(rules.gather.output, corpus=EXPERIMENT.locate.files),
        ],


include: "common.smk"
include: "data.smk"
include: "lexicon.smk"
include: "augment.smk"
include: "pretrain.smk"
include: "train.smk"
include: "predict.smk"
include: "evaluate.smk"
include: "report.smk"
