"""A fingerprint of the code behind a result. Snakemake itself watches only the date of the script."""

import ast
from functools import cache
from pathlib import Path

from isogloss.files import ROOT, digest

_SOURCE = Path(__file__).resolve().parents[1]
_PLUMBING = "isogloss.jobs."  # how a job is run has no bearing on its result


@cache
def code_hash(script: str, *modules: str) -> str:
    """Of a rule's script, and of the `modules` that it loads by name."""
    return source_hash(ROOT / "workflow" / "scripts" / f"{script}.py", *map(_file, modules))


def source_hash(*files: Path) -> str:
    """Covers the files and what they import from the library, however indirectly."""
    waiting = list(files)
    digests: dict[Path, str] = {}
    while waiting:
        path = waiting.pop()
        if path not in digests:
            digests[path], imported = _parse(path)
            waiting += imported
    return digest("".join(sorted(digests.values())))[:16]


def _file(module: str) -> Path:
    return _SOURCE / f"{module.replace('.', '/')}.py"


@cache
def _parse(path: Path) -> tuple[str, list[Path]]:
    """A digest that comments, docstrings and layout do not change, and the library files that it imports."""
    tree, modules = ast.parse(path.read_bytes()), []
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                modules += [alias.name for alias in names]
            case ast.ImportFrom(str(module), names):
                modules += [module, *(f"{module}.{alias.name}" for alias in names)]
            case ast.Module() | ast.ClassDef() | ast.FunctionDef():
                node.body = [line for line in node.body if not _is_docstring(line)]
    ours = [name for name in modules if name.startswith("isogloss.") and not name.startswith(_PLUMBING)]
    return digest(ast.unparse(tree)), [file for file in map(_file, ours) if file.is_file()]


def _is_docstring(line: ast.stmt) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
