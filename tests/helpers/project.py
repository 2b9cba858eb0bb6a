"""A user's folder, in which the tests run Snakemake as a user would."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import yaml

from isogloss.files import ROOT

_JOB = re.compile(r"^(?:local)?(?:rule|checkpoint) (\w+):\n((?: .*\n)+)", re.MULTILINE)


def copy_checkout(folder):
    """The code, for a test to edit."""
    for name in ("config", "envs", "profiles", "resources", "rules", "src", "workflow"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    return folder


def merged(base, changes):
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}


def jobs_in(output):
    """What Snakemake prints of each job, under the name `rule` or `rule:wildcard`."""
    jobs = {}
    for rule, block in _JOB.findall(output):
        lines = dict(re.findall(r"^ +(\w+): (.*)", block, re.MULTILINE))
        name = ":".join([rule, *re.findall(r"=([^,]+)", lines.get("wildcards", ""))])
        resources = dict(re.findall(r"(\w+)=([^,]+)", lines.get("resources", "")))
        jobs[name] = {"threads": "1"} | lines | resources
    return jobs


@dataclass
class Run:
    process: subprocess.Popen
    output: Path

    def ended(self):
        return self.process.poll() is not None

    def finish(self, fails=False):
        """What it printed."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1800)
        printed = self.output.read_text(encoding="utf-8")
        assert self.process.returncode == int(fails), printed
        return printed


@dataclass
class Project:
    folder: Path
    settings: dict = field(default_factory=dict)
    checkout: Path = ROOT
    environment: dict = field(default_factory=dict)

    @property
    def results(self):
        return self.folder / "results" / self.settings.get("name", "sample")

    def scores(self):
        return pd.read_csv(self.results / "scores.tsv", sep="\t")

    @contextmanager
    def started(self, *arguments, **changes):
        """Snakemake, with `changes` to the settings. It and its jobs are killed when the block ends."""
        config = self.folder / "experiment.yaml"
        config.write_text(yaml.safe_dump(merged(self.settings, changes)), encoding="utf-8")
        command = [sys.executable, "-m", "snakemake", *arguments, "--configfile", config]
        ours = {"PYTHONPATH": str(self.checkout / "src"), "HF_HUB_OFFLINE": "1", "no_proxy": "127.0.0.1"}
        with tempfile.NamedTemporaryFile("a") as output:
            process = subprocess.Popen(
                [*command, "--snakefile", self.checkout / "Snakefile"],
                cwd=self.folder,
                env=os.environ | ours | self.environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
                # Tests that run in a shell's background would pass on that Ctrl+C is ignored.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            try:
                yield Run(process, Path(output.name))
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def run(self, *arguments, fails=False, **changes):
        with self.started(*arguments, **changes) as run:
            return run.finish(fails)

    def rules(self):
        """Without the targets that only name a stage."""
        return set(re.findall(r"(?m)^(\w+)(?: \(.*)?$", self.run("--list-rules"))) - {"lexicon", "models"}

    def drafts(self):
        return list(self.results.rglob(".*.partial"))

    def plan(self, *arguments, **changes):
        """The jobs that a run would start."""
        return jobs_in(self.run("--dry-run", *arguments, **changes))
