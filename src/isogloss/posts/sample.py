"""The model-written sample that comes with the package."""

from collections.abc import Iterable
from pathlib import Path

from isogloss.files import RESOURCES

SAMPLE = RESOURCES / "sample"
MODEL_WRITTEN = "model-written sample"
SAMPLE_CAUTION = (
    "The sample is model-written: its scores show that the workflow works, not how accurate it is."
)


def sample_note(paths: Iterable[str | Path]) -> str:
    """The label for scores on these files, if any is part of the sample."""
    return MODEL_WRITTEN if any(Path(path).resolve().parent == SAMPLE for path in paths) else ""
