"""Measure the sample's pinned scores, and show each that has moved. With --write, pin the new ones."""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from figures import figures_of, moved, pin
from helpers.project import Project


def sample_scores(folder, methods=None):
    """The sample's experiment, through the workflow."""
    project = Project(folder, {"run": methods} if methods else {"seed": 0})
    project.run("--cores", "2", "results/sample/scores.tsv")
    rows = []
    for path in sorted(project.results.glob("predictions/*/*.parquet")):
        gold = pd.read_parquet(project.results / "posts" / path.name)
        key = {"corpus": "sample", "system": path.parent.name, "split": path.stem}
        rows.append(key | figures_of(gold, pd.read_parquet(path)))
    return pd.DataFrame(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measured = sample_scores(Path(scratch))
    changes = moved(measured)
    print("\n".join(changes) or "No figure has moved.")
    if "--write" in sys.argv:
        pin(measured)
    elif changes:
        sys.exit(1)
