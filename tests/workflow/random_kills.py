"""Kill the sample run at random moments, run the same command again, and compare the scores.

PYTHONPATH=tests python tests/workflow/random_kills.py [--runs 3] [--kills 20] [--cores all]
"""

import argparse
import random
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from workflow.project import Project

from isogloss.posts.sample import SAMPLE

# The sample's run, with a corpus to locate and with checkpoints often enough for its short training.
SETTINGS = {"locate": {"files": {"corpus": str(SAMPLE / "dev.tsv")}, "shard_posts": 150}}
ENVIRONMENT = {"ISOGLOSS_CHECKPOINT_SECONDS": "1"}


def outcome(folder, cores, delays):
    """The results of a run that is killed after each delay, and how many kills found it at work."""
    folder.mkdir()
    project, hits = Project(folder, SETTINGS, environment=ENVIRONMENT), 0
    for number, delay in enumerate(delays):
        with project.started("--cores", cores) as run:
            with suppress(subprocess.TimeoutExpired):
                run.process.wait(delay)
                run.finish()
                break
            hits += 1
            if number % 2:  # Snakemake alone, and otherwise its jobs with it
                run.process.kill()
                run.process.wait()
                time.sleep(5)
    project.run("--cores", cores)
    assert not project.drafts()
    assert project.plan() == {}
    return [(project.results / name).read_bytes() for name in ("scores.tsv", "located/corpus.parquet")], hits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--cores", default="all")
    options, chance = parser.parse_args(), random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        start = time.monotonic()
        expected, _ = outcome(Path(scratch, "whole"), options.cores, [])
        seconds = time.monotonic() - start
        for number in range(options.runs):
            kills = len(range(number, options.kills, options.runs))
            moments = sorted(chance.uniform(0, seconds) for _ in range(kills))
            delays = [later - earlier for earlier, later in pairwise([0, *moments])]
            found, hits = outcome(Path(scratch, str(number)), options.cores, delays)
            assert found == expected
            print(f"Run {number + 1}: killed {hits} times, same scores and located corpus")


if __name__ == "__main__":
    main()
