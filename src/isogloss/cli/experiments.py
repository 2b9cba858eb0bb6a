"""init and run."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from platformdirs import user_cache_path

from isogloss.errors import InputError
from isogloss.files import ROOT, atomic

CONFIG = "isogloss.yaml"
_CONFIG_NAMES = (CONFIG, "isogloss.yml")
_ELSEWHERE = ("-d", "--directory", "-h", "--help", "--version")  # with these, nothing is written here


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")] = Path()) -> None:
    """Write a short config to fill in."""
    target = folder / CONFIG
    if found := _configs_in(folder):
        raise InputError(f"{found[0]} exists already, and is left as it is.")
    with atomic(target) as draft:
        draft.write_bytes((ROOT / "config" / "template.yaml").read_bytes())
    print(f"Wrote {target}. Name your files in it, then call `isogloss run` in its folder.")


def run(
    arguments: Annotated[list[str] | None, typer.Argument(help="Passed on to Snakemake.")] = None,
) -> None:
    """Run the workflow here: on isogloss.yaml or isogloss.yml if there is one, and else on the sample."""
    given = [_shipped(word) for word in arguments or []]
    own = [] if any(word.startswith("--configfile") for word in given) else _configs_in(Path())
    if len(own) > 1:
        raise InputError(f"Both {own[0]} and {own[1]} are here. Remove one, or name one with --configfile.")
    if not os.access(".", os.W_OK) and not any(word.startswith(_ELSEWHERE) for word in given):
        raise InputError(f"Cannot write results in {Path.cwd()}. Run in a folder that you may write to.")
    _check_snakemake_cache()
    config = ["--configfile", str(own[0])] if own else []
    snakemake = [sys.executable, "-m", "snakemake", *config, "--snakefile", str(ROOT / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *given])


def _check_snakemake_cache() -> None:
    """Snakemake copies every script there, and would end in a traceback."""
    folder = user_cache_path("snakemake")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.write(b"room")
    except OSError as error:
        raise InputError(
            f"Snakemake cannot write its cache in {folder}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder that you may write to."
        ) from None


def _configs_in(folder: Path) -> list[Path]:
    return [folder / name for name in _CONFIG_NAMES if (folder / name).exists()]


def _shipped(word: str) -> str:
    """The shipped configs and profiles go by the same relative paths as in a checkout."""
    option, equals, path = word.rpartition("=")
    ours = path.startswith(("config/", "profiles/")) and not Path(path).exists() and (ROOT / path).exists()
    return f"{option}{equals}{ROOT / path}" if ours else word
