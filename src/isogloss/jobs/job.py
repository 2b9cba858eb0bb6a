"""What every workflow script runs inside."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from isogloss.errors import InputError


@contextmanager
def job(snakemake: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Yield the rule's input, output and params. Log to its log, and tell bad input in one line."""
    os.environ["RAYON_NUM_THREADS"] = str(snakemake.threads)  # Snakemake sets those of OpenMP and BLAS
    log, terminal = logging.FileHandler(snakemake.log[0], encoding="utf-8"), logging.StreamHandler()
    log.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    terminal.addFilter(lambda record: record.levelno >= logging.WARNING and record.name != "py.warnings")
    logging.basicConfig(handlers=[log, terminal], format="%(message)s", force=True)
    logging.captureWarnings(True)
    logger = logging.getLogger("isogloss")
    logger.setLevel(logging.INFO)
    logger.info("Starting %s", snakemake.rule)
    try:
        yield snakemake.input, snakemake.output, snakemake.params
    except InputError as error:
        logger.error("Error: %s", error)
        sys.exit(1)
    except Exception:
        logger.exception("%s failed", snakemake.rule)
        sys.exit(1)
    logger.info("Done")
