"""The areas that come with the package."""

from pathlib import Path

from isogloss.errors import InputError, suggestion
from isogloss.files import RESOURCES

SHIPPED_AREAS = ("italy", "switzerland", "germany-austria", "bcms")


def boundary_path(area: str | Path) -> Path:
    """The boundary file of a shipped area, or the user's own."""
    if area in SHIPPED_AREAS:
        return RESOURCES / "areas" / f"{area}.geojson"
    if not Path(area).exists():
        raise InputError(
            f"The area '{area}' is neither a boundary file nor one of ours. "
            + suggestion(str(area), SHIPPED_AREAS)
        )
    return Path(area)
