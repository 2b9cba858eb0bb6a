"""What surrounds a run of isogloss's own Snakefile: its lock, its terminal and the scores at its end."""

import logging
import os
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from isogloss.config import Metric
from isogloss.evaluation import result_paths as paths
from isogloss.files import digest
from isogloss.jobs.reruns import STATE

_BRIEF = "ISOGLOSS_BRIEF"  # the variable that asks for a brief terminal
_PROGRESS_LINES = 10


def lock_of(path: str) -> FileLock:
    """A lock that ends with its process, however that dies. Snakemake's own outlives a kill."""
    return FileLock(STATE / "locks" / digest(path))


class Run:
    def __init__(self, results: str, metric: Metric) -> None:
        self._results, self._metric = Path(results), metric
        self._lock = lock_of(results)
        self._dates_before = self._dates()
        if os.environ.get(_BRIEF):
            _keep_terminal_brief()

    def start(self) -> None:
        """Keep other runs out of the results folder, for as long as this process lives."""
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            sys.exit(f"Error: Another run is writing {self._results}. Wait for it, or stop it.")

    def print_summary(self) -> None:
        """Only of what this run vouches for: it may have had another target than the scores."""
        from isogloss.evaluation.run_tables import summary  # planning a run does without pandas

        current = {path for path, date in self._dates().items() if date != self._dates_before.get(path)}
        if self._results / paths.PAGE in current:
            current.add(self._results / paths.SCORES)
        print(summary(self._results, current, self._metric))

    def _dates(self) -> dict[Path, int]:
        shown = (self._results / paths.SCORES, self._results / paths.PAGE)
        return {path: path.stat().st_mtime_ns for path in shown if path.exists()}


def _keep_terminal_brief() -> None:
    """Show progress, warnings and errors. Snakemake's log file still holds everything.

    `--quiet rules` would hide a failed job's name too, and still print four lines for each job.
    """
    for handler in logging.getLogger("snakemake.logging").handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(_is_worth_showing)


def _is_worth_showing(record: logging.LogRecord) -> bool:
    done, total = getattr(record, "done", 0), getattr(record, "total", 0)
    if not total:
        return record.levelno >= logging.WARNING
    return done * _PROGRESS_LINES // total > (done - 1) * _PROGRESS_LINES // total
