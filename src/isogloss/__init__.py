"""Says where the dialect of a social-media post is from."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from isogloss.errors import InputError

if TYPE_CHECKING:
    from isogloss.dialects.areas import dialect_areas
    from isogloss.dialects.explanation import explain
    from isogloss.dialects.post_map import draw_map
    from isogloss.dialects.variants import variant_map
    from isogloss.dialects.words import regional_words
    from isogloss.models.atlas.estimator import Atlas
    from isogloss.models.folder import load

__all__ = [
    "Atlas",
    "InputError",
    "dialect_areas",
    "draw_map",
    "explain",
    "load",
    "regional_words",
    "variant_map",
]
__version__ = "0.1.0"

# Imported on first use: scikit-learn alone would double the command line's start-up time.
_HOMES = {
    "Atlas": "isogloss.models.atlas.estimator",
    "load": "isogloss.models.folder",
    "explain": "isogloss.dialects.explanation",
    "draw_map": "isogloss.dialects.post_map",
    "variant_map": "isogloss.dialects.variants",
    "regional_words": "isogloss.dialects.words",
    "dialect_areas": "isogloss.dialects.areas",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'isogloss' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
