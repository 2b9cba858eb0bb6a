"""A fingerprint of the library code behind a rule. Snakemake itself watches only the script."""

import ast
import hashlib
from functools import cache
from pathlib import Path

from isogloss.files import ROOT

_SOURCE = Path(__file__).resolve().parents[2]


@cache
def code_hash(script: str, *modules: str) -> str:
    """Covers what the script imports from the library, however indirectly, and `modules` likewise."""
    waiting = [*_parse(ROOT / "workflow" / "scripts" / f"{script}.py")[1], *map(_file, modules)]
    digests: dict[Path, str] = {}
    while waiting:
        path = waiting.pop()
        if path not in digests:
            digests[path], imported = _parse(path)
            waiting += imported
    return hashlib.sha256("".join(sorted(digests.values())).encode()).hexdigest()[:16]


def _file(module: str) -> Path:
    return _SOURCE / f"{module.replace('.', '/')}.py"


@cache
def _parse(path: Path) -> tuple[str, list[Path]]:
    """A digest that comments and layout do not change, and the library files that `path` imports."""
    tree = ast.parse(path.read_bytes())
    modules = [
        name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("isogloss.")
        for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    ]
    files = [file for file in map(_file, modules) if file.is_file()]
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest(), files
