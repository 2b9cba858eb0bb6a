"""How a transformer's training went. It lies beside the weights, and is read without torch."""

import json
from pathlib import Path
from typing import Any

_NAME = "training.json"


def write_record(folder: Path, record: dict[str, Any]) -> None:
    (folder / _NAME).write_text(json.dumps(record, indent=1), encoding="utf-8")


def read_record(folder: Path) -> dict[str, Any]:
    return json.loads((folder / _NAME).read_bytes())
