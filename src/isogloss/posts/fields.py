"""The field of a file that a user names, and the fields to suggest when labels or points are not found."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from isogloss.posts.columns import find_named, meaning
from isogloss.tables.table import as_text, nested_field, python_values

SAMPLE_ROWS = 500

_NUMBER = r"[+-]?\d+(?:\.\d+)?"
_PAIR = re.compile(rf"[A-Za-z\s(\[]*({_NUMBER})[\s,;]+({_NUMBER})[\s)\]]*")  # 7.5,47.5 or POINT (7.5 47.5)
_DEGREES = re.compile(r"[+-]?(1[0-7]\d|\d?\d)([.,]\d+)?")
_PLACE_NAME = re.compile(r"(^|[\W_])[xy]($|[\W_])|lat|lon|lng|coord|geo|point|wkt", re.IGNORECASE)
_MOST_SUGGESTIONS = 6
_LONGEST_LABEL = 60
_DEEPEST = 5


def named_cells(table: pd.DataFrame, given: str) -> "pd.Series | None":
    """A column, a nested field, or one of the two numbers in a text, as `long_lat.0`. None if it is none."""
    if name := find_named(given, table.columns):
        return table[name]
    whole, _, place = given.rpartition(".")
    cells = nested_field(table, given)
    if cells is None and place in ("0", "1") and (pairs := named_cells(table, whole)) is not None:
        values = python_values(pairs)  # a text that is no pair stays, to be refused with its line
        return as_text([(_pair(value) or [value or None] * 2)[int(place)] for value in values], table.index)
    return cells


def _pair(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value if len(value) == 2 else []
    match = _PAIR.fullmatch(value) if isinstance(value, str) else None
    return list(match.groups()) if match else []


def advice_on_points(sample: pd.DataFrame) -> str:
    """Nothing, unless two fields look like coordinates both by their names and by their values."""
    found = {name: values for name, values in _likely_points(sample).items() if _PLACE_NAME.search(name)}
    return _name_points(found) if len(found) > 1 else ""


def advice_on_labels(sample: pd.DataFrame) -> str:
    points = _likely_points(sample)
    labels = {
        name: values
        for name, values in _fields(sample).items()
        if name not in points and 1 < len(set(values)) < len(values)
        if max(map(len, values)) <= _LONGEST_LABEL
    }
    fewest_first = dict(sorted(labels.items(), key=lambda field: len(set(field[1]))))
    likely = f" Likely fields: {_listed(fewest_first)}." if labels else ""
    return (
        f"Its columns are: {', '.join(sample.columns)}. "
        f"Name the labels with --label-column (data.label_column in a config).{likely} {_name_points(points)}"
    )


def _name_points(fields: dict[str, list[str]]) -> str:
    return (
        "Name the coordinates with --latitude-column and --longitude-column "
        "(data.latitude_column and data.longitude_column in a config)."
    ) + (f" Likely fields: {_listed(fields)}." if fields else "")


def _listed(fields: dict[str, list[str]]) -> str:
    return ", ".join(f"{name} ({fields[name][0]!r})" for name in list(fields)[:_MOST_SUGGESTIONS])


def _likely_points(sample: pd.DataFrame) -> dict[str, list[str]]:
    return {
        name: values
        for name, values in _fields(sample).items()
        if all(map(_DEGREES.fullmatch, values)) and any(re.search("[.,]", value) for value in values)
    }


def _fields(sample: pd.DataFrame) -> dict[str, list[str]]:
    """The values in each field that we do not read already, by the name that `named_cells` takes."""
    fields: dict[str, list[str]] = {}
    for column in sample:
        if meaning(column) not in ("id", "text"):
            for cell in python_values(sample[column]):
                for name, value in _leaves(column, cell, _DEEPEST):
                    fields.setdefault(name, []).append(value)
    return {name: values for name, values in fields.items() if meaning(name) != "author"}


def _leaves(name: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    parts = value if isinstance(value, dict) else dict(enumerate(_pair(value)))
    for key, part in parts.items() if depth else ():
        yield from _leaves(f"{name}.{key}", part, depth - 1)
    if not parts and not isinstance(value, dict | list) and value not in (None, ""):
        yield name, str(value)
