"""What a job asks the scheduler for."""

import os
import platform
import shutil
import subprocess
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

_PACKED = (".gz", ".bz2", ".xz", ".zip", ".xlsx")
_UNPACKING = 4


def growing(base: float, per_file_mb: float = 0, per_folder_mb: float = 0) -> Callable[..., int]:
    """A resource that follows the size of a job's files (posts) and folders (models), and its attempt."""

    def amount(wildcards: Any, input: Iterable[str], attempt: int) -> int:
        paths = [Path(path) for path in input]
        inside = [part for path in paths for part in path.rglob("*")]
        return int(attempt * (base + per_file_mb * _megabytes(paths) + per_folder_mb * _megabytes(inside)))

    return amount


def _megabytes(paths: list[Path]) -> float:
    """Inputs that are not made yet count for nothing: Snakemake asks again when the job is ready."""
    files = [path for path in paths if path.is_file()]
    return sum(file.stat().st_size * (_UNPACKING if file.suffix in _PACKED else 1) for file in files) / 1e6


def card_request(gpus: int, gpu_model: str | None) -> dict[str, int | str]:
    """The config's `gpus` and `gpu_model`, as the resources that Snakemake's SLURM plugin reads."""
    if gpu_model is None:
        return {"gpu": gpus} if gpus else {}
    return {"gres": gpu_model} if gpu_model.startswith("gpu:") else {"gpu": 1, "gpu_model": gpu_model}


@cache
def has_gpu() -> bool:
    """Whether transformers will train on a GPU here. Asking torch would add seconds to every run."""
    if platform.system() == "Darwin":
        return platform.machine() == "arm64"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    if shutil.which("nvidia-smi"):
        return subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True).stdout.startswith(b"GPU")
    return Path("/dev/kfd").exists()  # AMD's driver
