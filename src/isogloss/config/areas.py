"""The areas that come with the package: four by name, and any countries by their codes."""

import re
from functools import cache
from pathlib import Path

from isogloss.errors import InputError, suggestion
from isogloss.files import RESOURCES

SHIPPED_AREAS = ("italy", "switzerland", "germany-austria", "bcms")
WORLD = RESOURCES / "areas" / "world.parquet"
_CODES = re.compile(r"[A-Za-z]{2,3}([,\s]+[A-Za-z]{2,3})*")


def boundary_path(area: str | Path) -> Path:
    """The file that an area rests on: a shipped area's, the world's for country codes, or the user's own."""
    if area in SHIPPED_AREAS:
        return RESOURCES / "areas" / f"{area}.geojson"
    if country_codes(area):
        return WORLD
    if not Path(area).exists():
        code = _countries().get(str(area).strip().upper())
        raise InputError(
            f"The area '{area}' is neither a boundary file nor one of ours. "
            + (
                f"Did you mean the country code '{code}'?"
                if code and str(area).lower() not in SHIPPED_AREAS
                else f"{suggestion(str(area), SHIPPED_AREAS)} Country codes work too, as in US or DE,AT,CH."
            )
        )
    return Path(area)


def country_codes(area: str | Path) -> list[str]:
    """The ISO alpha-2 codes of an area such as "US" or "deu, aut". Any other kind of area has none."""
    given = str(area).strip(", ")
    if not _CODES.fullmatch(given) or Path(area).is_file() or any(Path(area).glob("*.[sS][hH][pP]")):
        return []
    codes = re.split(r"[,\s]+", given.upper())
    if unknown := [code for code in codes if code not in _countries()]:
        raise InputError(
            f"The area '{area}' is no boundary file, and {unknown[0]} is no country's code. "
            "Use ISO 3166 codes of two or three letters, as in US or DE,AT,CH."
        )
    return list(dict.fromkeys(_countries()[code] for code in codes))


@cache
def _countries() -> dict[str, str]:
    """Each country's alpha-2 code, by that code, its alpha-3 code and its name in capitals."""
    from pyarrow.parquet import ParquetFile

    rows = ParquetFile(WORLD).read(["country", "alpha3", "country_name"]).to_pylist()
    return {name.upper(): row["country"] for row in rows for name in row.values()} | {"UK": "GB"}


def check_region_column(area: object, region_column: str | None) -> None:
    if region_column and area is None:
        raise InputError(
            "region_column (--region-column) names a column of a boundary file, and no area is given. "
            "Give the file as the area. The posts' own labels belong in their column `region`."
        )
