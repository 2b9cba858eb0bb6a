"""Kill sample runs at random moments, give the same command again, and compare the results.

PYTHONPATH=tests python tests/workflow/random_kills.py [--kills 20] [--cores all]
"""

import argparse
import os
import random
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from helpers.project import Project, jobs_in

from isogloss.posts.sample import SAMPLE

# The sample's run, with a corpus to locate, and with checkpoints often enough for its short training.
SETTINGS = {"locate": {"files": {"corpus": str(SAMPLE / "dev.tsv")}, "shard_posts": 150}}
ENVIRONMENT = {"ISOGLOSS_CHECKPOINT_SECONDS": "2"}
KILLS_IN_A_RUN = 10  # about


def outcome(cores, delays):
    """The results of one run. It is killed after each of `delays` that it lasts, which uses that delay up."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), SETTINGS, environment=ENVIRONMENT)
        while is_killed(project, cores, delays):
            delays.pop()
        assert not project.drafts()
        assert project.plan() == {}
        return [(project.results / name).read_bytes() for name in ("scores.tsv", "located/corpus.parquet")]


def is_killed(project, cores, delays):
    with project.started("--cores", cores) as run:
        while run.process.poll() is None:
            if delays and cpu_seconds(run.process.pid) > delays[-1]:
                alone = len(delays) % 2
                if alone:
                    run.process.kill()
                    run.process.wait()
                    time.sleep(3)  # about as long as the next run takes to start its first job
                stage = [*jobs_in(run.output.read_text(encoding="utf-8"))] or ["start-up"]
                print(f"Killed Snakemake {'alone' if alone else 'and its jobs'} in {stage[-1]}", flush=True)
                return True
            time.sleep(0.3)
        run.finish()
        return False


def cpu_seconds(pid):
    """The clock for delays, so that kills spread over a run however busy the machine is."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        return sum(sum(each.cpu_times()[:4]) for each in [process, *process.children(recursive=True)])
    return 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--cores", default="all")
    options, chance = parser.parse_args(), random.Random(0)
    expected = outcome(options.cores, [])
    longest = 2 * sum(os.times()[2:4]) / KILLS_IN_A_RUN
    delays = [chance.uniform(0, longest) for _ in range(options.kills)]
    while delays:
        assert outcome(options.cores, delays) == expected
        print(f"The same scores and located corpus; {len(delays)} kills to go", flush=True)


if __name__ == "__main__":
    main()
