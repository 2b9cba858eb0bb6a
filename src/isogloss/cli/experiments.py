"""init and run."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from isogloss.errors import InputError
from isogloss.files import ROOT, atomic

CONFIG = "isogloss.yaml"


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")] = Path()) -> None:
    """Write a short config to fill in."""
    target = folder / CONFIG
    if target.exists():
        raise InputError(f"{target} exists already, and is left as it is.")
    with atomic(target) as draft:
        draft.write_bytes((ROOT / "config" / "template.yaml").read_bytes())
    print(f"Wrote {target}. Name your area and files in it, then call `isogloss run` in its folder.")


def run(
    arguments: Annotated[list[str] | None, typer.Argument(help="Passed on to Snakemake.")] = None,
) -> None:
    """Run the workflow here: on isogloss.yaml if there is one, and else on the sample."""
    given = [_shipped(word) for word in arguments or []]
    own = Path(CONFIG).is_file() and not any(word.startswith("--configfile") for word in given)
    config = ["--configfile", CONFIG] if own else []
    snakemake = [sys.executable, "-m", "snakemake", *config, "--snakefile", str(ROOT / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *given])


def _shipped(word: str) -> str:
    """The shipped configs and profiles go by the same relative paths as in a checkout."""
    option, equals, path = word.rpartition("=")
    ours = path.startswith(("config/", "profiles/")) and not Path(path).exists() and (ROOT / path).exists()
    return f"{option}{equals}{ROOT / path}" if ours else word
