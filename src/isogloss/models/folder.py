"""The model folder: model.json, the area, and the model's own files. Nothing in it is pickled."""

import json
import os
import zlib
from importlib import import_module
from pathlib import Path
from typing import Any

from isogloss import __version__
from isogloss.errors import InputError
from isogloss.files import atomic
from isogloss.geo.area import Area
from isogloss.models.base import Model
from isogloss.models.kinds import MODEL_CLASSES

FORMAT = 1
MANIFEST = "model.json"
_LITTER = (".snakemake_timestamp", ".DS_Store", "Thumbs.db")  # what programs leave in any folder


def save(model: Model, folder: str | Path) -> None:
    """Write the folder whole or not at all."""
    check_replaceable(Path(folder))
    with atomic(folder) as draft:
        draft.mkdir()
        model.area.save(draft / "area")
        model.write(draft)
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        manifest = {
            "format": FORMAT,
            "kind": model.kind,
            "isogloss": __version__,
            "crc32": {path.relative_to(draft).as_posix(): _checksum(path) for path in files},
        }
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


def check_replaceable(folder: Path) -> None:
    """Only an earlier model may be overwritten, and never a file of the user's own."""
    for path in (folder, *folder.parents):
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file. A model is a folder: choose another name.")
    parent = next((path for path in folder.resolve().parents if path.exists()), folder)
    if not os.access(parent, os.W_OK):
        raise InputError(f"You may not write in {parent}. Choose another folder.")
    if folder.resolve() == Path.cwd():
        raise InputError("A model cannot take the place of the current folder. Name a new one.")
    try:
        ours = {MANIFEST, *_manifest(folder)["crc32"]}
    except InputError:
        ours = set()
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name not in ours and path.name not in _LITTER and (path.is_symlink() or not path.is_dir()):
            raise InputError(
                f"{folder} holds {name}, which is not part of a model that this isogloss can read. "
                "Choose another folder."
            )


def is_model_file(path: Path, folder: Path) -> bool:
    return any(path.resolve() == (folder / name).resolve() for name in _manifest(folder)["crc32"])


def load(folder: str | Path) -> Model:
    """Open a model folder, of any method."""
    folder = Path(folder)
    manifest = _manifest(folder)
    for name, checksum in manifest["crc32"].items():
        path = folder / name
        if not path.is_file() or _checksum(path) != checksum:
            fault = "has changed" if path.is_file() else "is missing"
            raise InputError(f"The model in {folder} is damaged: {name} {fault}. Copy or train it again.")
    return model_class(manifest["kind"]).read(folder, Area.load(folder / "area"))


def model_class(kind: str) -> type[Model]:
    module, name = MODEL_CLASSES[kind]
    return getattr(import_module(module), name)


def _manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        fault = "it is a file" if folder.is_file() else f"it has no {MANIFEST}"
        fault = fault if folder.exists() else "it does not exist"
        raise InputError(f"{folder} is not a model folder: {fault}.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            novelty = f"its format is {manifest['format']}, and this one reads format {FORMAT}"
        elif manifest["kind"] not in MODEL_CLASSES:
            novelty = f"this one has no models of the kind '{manifest['kind']}'"
        else:
            return {"kind": manifest["kind"], "crc32": {**manifest["crc32"]}}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The model in {folder} is damaged: {MANIFEST} cannot be read.") from error
    raise InputError(f"The model in {folder} was written by a newer isogloss: {novelty}. Upgrade isogloss.")


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
