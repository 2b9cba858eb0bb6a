"""The model folder: model.json, the area, and the model's own files. Nothing in it is pickled."""

import json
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
    if folder.is_file():
        raise InputError(f"{folder} is a file. A model is a folder: choose another name.")
    held = {path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file()}
    ours = {MANIFEST, *_manifest(folder)["crc32"]} if MANIFEST in held else set()
    if foreign := sorted(held - ours):
        raise InputError(f"{folder} holds {foreign[0]}, which is not part of a model. Choose another folder.")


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
        fault = f"it has no {MANIFEST}" if folder.exists() else "it does not exist"
        raise InputError(f"{folder} is not a model folder: {fault}.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        newer = manifest["format"] > FORMAT or manifest["kind"] not in MODEL_CLASSES
        checksums = {} if newer else dict(manifest["crc32"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The model in {folder} is damaged: {MANIFEST} cannot be read.") from error
    if newer:
        raise InputError(
            f"The model in {folder} was written by a newer isogloss (format {manifest['format']}; "
            f"this one reads format {FORMAT}). Upgrade isogloss."
        )
    return {"kind": manifest["kind"], "crc32": checksums}


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
