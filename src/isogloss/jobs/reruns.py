"""Which results still stand: three things that Snakemake does not watch by itself.

It misses a change to the code that a script imports, and a file that is replaced by an older one. So rules
have hashes of both among their params. It also lets a result stand when a file behind it is gone, or when it
has no record of how it was made. So each job ends by writing manifests, which the next run checks.
"""

import ast
import json
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from isogloss.files import ROOT, code_digest, digest, file_hash, save_text

STATE = Path(".snakemake", "isogloss")  # beside Snakemake's own records, so that both are lost together
_SOURCE = Path(__file__).resolve().parents[2]
# How a job is run has no bearing on its result. The top package only names others, and loads none unasked.
_PLUMBING = ("isogloss/jobs/", "isogloss/__init__.py")
_COPYING_SECONDS = 2  # archives and some file systems round dates


@cache
def code_hash(script: str, *modules: str) -> str:
    """Of a rule's script, and of the `modules` that it loads by name."""
    for module in modules:
        if not any(_files_named(module.split("."), _SOURCE)):
            raise ModuleNotFoundError(f"The script {script} loads {module}, which does not exist.")
    named = [file for module in modules for file in _files_run_by(module, _SOURCE)]
    return source_hash([ROOT / "workflow" / "scripts" / f"{script}.py", *named])


def source_hash(files: list[Path], source: Path = _SOURCE) -> str:
    """Covers the files and what they import from the packages in `source`, however indirectly."""
    waiting, digests = list(files), {}
    while waiting:
        if (path := waiting.pop()) not in digests:
            digests[path], imported = _digest_and_imports(path, source)
            waiting += imported
    return digest("".join(sorted(digests.values())))[:16]


@cache
def _digest_and_imports(path: Path, source: Path) -> tuple[str, set[Path]]:
    """Parsing all the code would take a third of every plan, so a note is kept for each file's content."""
    package = ".".join(path.relative_to(source).parent.parts) if path.is_relative_to(source) else ""
    note = STATE / "code" / digest(f"{package} {file_hash(path)}")
    if not note.exists():
        save_text(note, json.dumps([code_digest(path), _imported_modules(path, package)]))
    own, modules = json.loads(note.read_bytes())
    return own, {file for module in modules for file in _files_run_by(module, source)}


def _imported_modules(path: Path, package: str) -> list[str]:
    modules = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            modules += [f"{base}.{alias.name}" for alias in node.names]  # a name may be a module too
    return [module for module in modules if module.startswith("isogloss.")]


def _files_run_by(module: str, source: Path) -> Iterator[Path]:
    """Importing a.b.c runs the `__init__.py` of a and of a.b too, which is where packages export names."""
    parts = module.split(".")
    for depth in range(1, len(parts) + 1):
        yield from _files_named(parts[:depth], source)


def _files_named(parts: list[str], source: Path) -> Iterator[Path]:
    stem = "/".join(parts)
    for name in (f"{stem}.py", f"{stem}/__init__.py"):
        if (source / name).is_file() and not name.startswith(_PLUMBING):
            yield source / name


def content_hash(path: str) -> str:
    """A file's hash, read again only when the file has been written to or replaced."""
    stat = Path(path).stat()
    note = STATE / "hashes" / digest(f"{path} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}")
    if not note.exists():
        save_text(note, file_hash(path))
    return note.read_text(encoding="utf-8")


def write_manifest(output: str, inputs: Iterable[str], log: str) -> None:
    """Record a finished output: the date of each of its files, and the job that made it."""
    dates = {str(path): path.stat().st_mtime for path in (Path(output), *Path(output).rglob("*"))}
    save_text(_manifest_path(output), json.dumps({"dates": dates, "inputs": [*inputs], "log": log}))


def is_as_written(output: str) -> bool:
    """A file that is older than its manifest says was restored from a copy. A newer one is a user's edit."""
    dates = _manifest(output).get("dates", {})
    return bool(dates) and all(
        Path(path).exists() and Path(path).stat().st_mtime > date - _COPYING_SECONDS
        for path, date in dates.items()
    )


def is_whole(output: str) -> bool:
    """Enough for a download: its name tells how it was made, so it needs no manifest and may be any age."""
    return all(Path(path).exists() for path in (output, *_manifest(output).get("dates", {})))


def logs_behind(paths: Iterable[str]) -> set[str]:
    """The logs of the jobs that made these files, and of all that led up to them."""
    waiting, manifests = list(paths), {}
    while waiting:
        if (path := waiting.pop()) not in manifests:
            manifests[path] = _manifest(path)
            waiting += manifests[path].get("inputs", [])
    return {manifest["log"] for manifest in manifests.values() if manifest}


def _manifest(output: str) -> dict[str, Any]:
    path = _manifest_path(output)
    return json.loads(path.read_bytes()) if path.exists() else {}


def _manifest_path(output: str) -> Path:
    return STATE / "manifests" / digest(output)
