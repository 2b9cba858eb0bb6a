"""Says where the dialect of a social-media post is from."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from isogloss.errors import InputError

if TYPE_CHECKING:
    from isogloss.models.atlas.estimator import Atlas
    from isogloss.models.folder import load

__all__ = ["Atlas", "InputError", "load"]
__version__ = "0.1.0"

# Imported on first use: scikit-learn alone would double the command line's start-up time.
_HOMES = {"Atlas": "isogloss.models.atlas.estimator", "load": "isogloss.models.folder"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'isogloss' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
