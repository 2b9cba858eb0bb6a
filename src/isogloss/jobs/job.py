"""What every workflow script runs inside."""

import atexit
import gc
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isogloss.errors import InputError
from isogloss.files import remove_drafts
from isogloss.jobs.reruns import write_manifest
from isogloss.jobs.run import lock_of

_WATCH_SECONDS = 0.5

# Searching torch and transformers for garbage, as they load and again at exit, takes two seconds of each job.
gc.set_threshold(100_000)
atexit.register(gc.freeze)


@contextmanager
def job(snakemake: Any, *, aloud: bool = False) -> Iterator[tuple[Any, Any, Any]]:
    """Yield the rule's input, output and params. Log to its log, and tell bad input in one line.

    The terminal shows warnings and, if `aloud`, all else that the library logs.
    """
    runner = snakemake.config["runner"]
    threading.Thread(target=_end_with, args=(runner["process"],), daemon=True).start()
    if runner["on_node"] and "SLURM_JOB_ID" in os.environ:
        # SLURM names the cards that it gives a job. On some nodes, a job without any could still reach them.
        os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")
        signal.signal(signal.SIGTERM, _requeue_if_preempted)
    logger = _logger(snakemake.log[0], aloud)
    logger.info("Starting %s", snakemake.rule)
    try:
        # A cluster job of a killed run may still be at work on the same outputs.
        with lock_of(snakemake.output[0]):
            for output in snakemake.output:
                remove_drafts(Path(output), even_in_use=False)  # this puts back what a kill moved aside
                remove_drafts(Path(output))
            yield snakemake.input, snakemake.output, snakemake.params
            for output in snakemake.output:
                write_manifest(output, snakemake.input, snakemake.log[0])
    except InputError as error:
        logger.error("Error: %s", error)
        sys.exit(1)
    except Exception:
        logger.exception("%s failed", snakemake.rule)
        sys.exit(1)
    logger.info("Done")


def _logger(path: str, aloud: bool) -> logging.Logger:
    def is_shown(record: logging.LogRecord) -> bool:
        is_warning = record.levelno >= logging.WARNING and record.name != "py.warnings"
        return is_warning or (aloud and record.name.startswith("isogloss."))

    log, terminal = logging.FileHandler(path, encoding="utf-8"), logging.StreamHandler()
    log.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    terminal.addFilter(is_shown)
    logging.basicConfig(handlers=[log, terminal], format="%(message)s", force=True)
    logging.captureWarnings(True)
    logger = logging.getLogger("isogloss")
    logger.setLevel(logging.INFO)
    return logger


def _end_with(runner: int) -> None:
    """A job that outlived Snakemake would hold its cores and GPU for a result that nobody records."""
    while True:
        try:
            os.kill(runner, 0)
        except OSError:
            os._exit(1)
        time.sleep(_WATCH_SECONDS)


def _requeue_if_preempted(number: int, _frame: object) -> None:
    """Snakemake waits for a preempted job to run again, for ever on a cluster that cancels it instead."""
    try:
        job_id = os.environ["SLURM_JOB_ID"]
        question = ["squeue", "--noheader", "--states=all", "--Format=PreemptTime", "--jobs", job_id]
        if subprocess.run(question, capture_output=True).stdout[:1].isdigit():  # a date, or else N/A
            subprocess.run(["scontrol", "requeue", job_id])
    finally:
        os._exit(128 + number)
