"""JSON as tables: an object on each line, a list of objects, GeoJSON points, or a table saved by pandas."""

import io
import json
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO, Any

import pandas as pd

from isogloss.config.limits import (
    MAX_COLUMNS,
    MAX_JSON_OBJECT_BRACKETS,
    MAX_JSON_OBJECT_CHARACTERS,
    MAX_LINE_BYTES,
    MAX_SPARE_KEYS,
)
from isogloss.errors import InputError
from isogloss.tables.gis import to_degrees
from isogloss.tables.table import Block, Layout, Record, Tables, as_column, dig

RAGGED = "ragged"  # the key in a table's `attrs` which says that a later table may have other columns

_ENDINGS = (".jsonl", ".ndjson", ".json", ".geojson")
_ASSIGNMENT = r"(?:var |let |const )?[A-Za-z_][\w.]* *=\s*(?=[\[{])"  # `window.data.part0 = [...]`
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_START = re.compile(
    rf"\s*(?:{_ASSIGNMENT})?(?:(?:\[\s*)*+\{{\s*{_STRING}\s*:|(?:\[\s*)++{_STRING}\s*[,\]]|\[\s*\]\s*$)"
)
_SPACE = re.compile(r"[\s\ufeff]*")
_FEATURES = re.compile(r'"features"\s*:\s*(?=\[)')
_LOOK_AHEAD = 10_000  # characters, within which a GeoJSON collection's features must start
_READ_CHARACTERS = 2**20
_TABLE_ROWS, _TABLE_CHARACTERS = 5000, 2**22
_AS_LINES = "Save the table as JSON Lines, with one short object for each row."
_decode = json.JSONDecoder().raw_decode

Batch = list[tuple[int, Any]]  # rows, each after the number of its line or row


def is_json(start: str, ending: str) -> bool:
    return ending in _ENDINGS or bool(_START.match(start))


def is_json_lines(start: str) -> bool:
    first, _, rest = start.strip().partition("\n")
    try:
        record = json.loads(first) if rest else None
    except (ValueError, RecursionError):
        return False
    return isinstance(record, dict) and record.get("type") != "FeatureCollection"


def json_lines_tables(blocks: Iterable[Block], source: str, layout: Layout) -> Tables:
    def batch_of(block: Block) -> Batch:
        batch: Batch = []
        for number, line in enumerate(block.lines(), block.first_line):
            if not line.strip():
                continue
            try:
                value = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{source}, line {number}: {_invalid(error)}") from None
            for row in _rows(value, layout, source, number):
                batch.append((number, row))
        return batch

    return _tables(map(batch_of, blocks), "line", source, layout)


def json_tables(file: IO[bytes], source: str, layout: Layout) -> Tables:
    def batches() -> Iterator[Batch]:
        text, batch = _JsonText(file, source), Batch()
        number = batch_start = 0
        for value, crs in _values(text, layout):
            for row in _rows(value, layout, source, number + 1, crs):
                number += 1
                batch.append((number, row))
            if len(batch) >= _TABLE_ROWS or text.characters_read > batch_start + _TABLE_CHARACTERS:
                yield batch
                batch, batch_start = [], text.characters_read
        yield batch

    return _tables(batches(), "row", source, layout)


def _tables(batches: Iterable[Batch], unit: str, source: str, layout: Layout) -> Tables:
    keys: set[str] = set()
    fullest = 0
    for batch in batches:
        for number, record in batch:
            if not isinstance(record, dict):
                example = f'{{"{layout.main_column}": "..."}}'
                raise InputError(f"{source}, {unit} {number}: expected an object such as {example}.")
            fullest = max(fullest, len(record))
            keys.update(record)
            if len(keys) > min(fullest + MAX_SPARE_KEYS, MAX_COLUMNS):
                raise InputError(
                    f"{source}, {unit} {number}: the rows so far have {len(keys):,} different keys, "
                    "which is past the limit. Give every row the same few keys."
                )
        for first in range(0, len(batch), _TABLE_ROWS):
            numbers, records = zip(*batch[first : first + _TABLE_ROWS], strict=True)
            names = dict.fromkeys(name for record in records for name in record)
            rows = pd.RangeIndex(len(records))
            columns = {name: as_column([record.get(name) for record in records], rows) for name in names}
            table = pd.DataFrame(columns, rows).set_axis(pd.Index(numbers, name=unit))
            table.attrs[RAGGED] = True
            yield table


def _rows(value: Any, layout: Layout, source: str, number: int, crs: Any = None) -> list[Any]:
    if not isinstance(value, dict):
        return [value]
    if "geometry" in value and "properties" in value:
        return [_feature_cells(value, crs, layout, f"{source}, row {number}")]
    if value.get("type") == "FeatureCollection" and isinstance(features := value.get("features"), list):
        crs = value.get("crs")
        return [
            row for at, each in enumerate(features, number) for row in _rows(each, layout, source, at, crs)
        ]
    return layout.unwrap(value)


def _feature_cells(feature: Record, crs: Any, layout: Layout, place: str) -> Record:
    cells = feature["properties"] if isinstance(feature["properties"], dict) else {}
    if feature.get("id") is not None and "id" not in layout.known(cells):
        cells = {"id": feature["id"]} | cells
    match feature["geometry"]:
        case {"type": "Point", "coordinates": [east, north, *_]} | {
            "type": "MultiPoint",
            "coordinates": [[east, north, *_]],
        }:
            if (name := dig(crs, "properties.name")) and not str(name).endswith(("CRS84", ":4326")):
                east, north = to_degrees(east, north, str(name), place)
            return cells | {"latitude": north, "longitude": east}
        case None | {"coordinates": []}:
            return cells
    if "latitude" in layout.known(cells):
        return cells
    raise InputError(f"{place}: this feature is not a point.")


def _pandas_rows(saved: Any, layout: Layout) -> Iterator[Any] | None:
    """The rows of what `DataFrame.to_json` writes as one object, or of a list for each column. Else None."""
    match saved:
        case {"columns": list(names), "data": list(rows)} if all(
            isinstance(row, list) and len(row) == len(names) for row in rows
        ):
            return (dict(zip(map(str, names), row, strict=True)) for row in rows)
        case {"schema": {"fields": _}, "data": list(rows)}:
            return iter(rows)
        case dict() if layout.has_main_column(saved) and _are_columns(list(saved.values())):
            return (dict(zip(saved, row, strict=True)) for row in zip(*saved.values(), strict=True))
        case dict() if saved and all(isinstance(part, dict) for part in saved.values()):
            inner = next(iter(saved.values())).keys()
            if any(part.keys() != inner for part in saved.values()):
                return None
            by_row = not layout.has_main_column(saved) and layout.has_main_column(inner)
            if len(saved) == 1 and not all(map(str.isdigit, saved if by_row else inner)):
                return None  # one row, with one nested field
            if by_row:
                return iter(saved.values())
            return ({name: column[row] for name, column in saved.items()} for row in inner)
    return None


def _are_columns(values: list[Any]) -> bool:
    return all(isinstance(cells, list) and len(cells) == len(values[0]) for cells in values)


def _values(text: "_JsonText", layout: Layout) -> Iterator[tuple[Any, Any]]:
    """A file's values, each with its GeoJSON `crs`. A list gives its items, so that it may be of any size."""
    for place in count():
        if not text.next_character():
            return
        text.skip(_ASSIGNMENT)
        if text.next_character() == "[":
            yield from ((item, None) for item in text.items())
        elif collection := text.enter_features():
            yield from _features(text, collection.get("crs"))
        else:
            value = text.value(MAX_JSON_OBJECT_CHARACTERS)
            is_whole_file = place == 0 and not text.next_character()
            saved = _pandas_rows(value, layout) if is_whole_file else None
            yield from ((row, None) for row in ([value] if saved is None else saved))
        text.skip(";")


def _features(text: "_JsonText", crs: Any) -> Iterator[tuple[Any, Any]]:
    """A collection may name its `crs` after its features, so they wait on disk."""
    with tempfile.TemporaryFile() as kept:
        waiting = 0
        for feature in text.items():
            pickle.dump((feature, text.characters_read), kept)
            waiting += 1
        crs = text.leave_features().get("crs", crs)
        kept.seek(0)
        for _ in range(waiting):
            feature, text.characters_read = pickle.load(kept)  # by which the tables are kept small
            yield feature, crs


def _invalid(error: Exception) -> str:
    return f"not valid JSON ({getattr(error, 'msg', error)})."


class _JsonText:
    r"""A window on a file, in which the `json` module parses one value at a time.

    The streaming libraries fail on a tweet that was cut in the middle of an emoji. ijson 3.6 reads
    "\ud83d\u2026" as a bird, and DuckDB 2.0 and json-stream refuse the file. ijson also refuses the NaN
    that Python writes for a missing number, and none of them names the line of a fault.
    """

    def __init__(self, file: IO[bytes], source: str) -> None:
        self._file, self._source = io.TextIOWrapper(file, "utf-8", newline=""), source
        self._text, self._at, self._first_line = "", 0, 1
        self.characters_read = 0

    def next_character(self) -> str:
        """The next that is not a space, or "" at the end of the file."""
        while True:
            if spaces := _SPACE.match(self._text, self._at):
                self._at = spaces.end()
            if len(self._text) - self._at > _LOOK_AHEAD or not self._read_more():
                return self._text[self._at : self._at + 1]

    def skip(self, pattern: str) -> None:
        """Move past the pattern, if it comes next."""
        self.next_character()
        if found := re.compile(pattern).match(self._text, self._at):
            self._at = found.end()

    def items(self) -> Iterator[Any]:
        self._at += 1
        while self.next_character() != "]":
            yield self.value(MAX_LINE_BYTES)
            following = self.next_character()
            if following not in (",", "]"):
                raise self._fault(self._at, "not valid JSON (Expecting ',' or ']').")
            self._at += following == ","
        self._at += 1

    def enter_features(self) -> Record | None:
        """If a GeoJSON collection comes next, move on to its features, and give its members so far."""
        found = _FEATURES.search(self._text, self._at, self._at + _LOOK_AHEAD)
        try:
            members = json.loads(self._text[self._at : found.end()] + "0}") if found else {}
        except (ValueError, RecursionError):
            return None
        if found and (members.get("type") == "FeatureCollection" or set(members) <= {"features", "crs"}):
            self._at = found.end()
            return members
        return None

    def leave_features(self) -> Any:
        """Parse the rest of the collection, as an object of its own."""
        self._slide('{"features":0' + self._text[self._at :])
        return self.value(MAX_LINE_BYTES)

    def value(self, limit: int) -> Any:
        """The window grows until it holds the whole value."""
        while True:
            try:
                value, self._at = _decode(self._text, self._at)
                return value
            except json.JSONDecodeError as error:
                invalid = self._fault(error.pos, _invalid(error))
                cut_off = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 20
            except (ValueError, RecursionError) as error:
                raise self._fault(self._at, _invalid(error)) from None
            size = len(self._text) - self._at
            if cut_off and size > limit:
                raise self._fault(
                    self._at, f"a JSON object may hold {limit:,} characters at most. {_AS_LINES}"
                )
            if not cut_off or not self._read_more(min(3 * size, limit + 1 - size)):
                raise invalid
            if self._text.count("{") + self._text.count("[") > MAX_JSON_OBJECT_BRACKETS:
                raise self._fault(
                    0, f"a JSON object may hold {MAX_JSON_OBJECT_BRACKETS:,} others. {_AS_LINES}"
                )

    def _read_more(self, characters: int = 0) -> bool:
        try:
            more = self._file.read(max(characters, _READ_CHARACTERS))
        except UnicodeDecodeError:
            raise InputError(f"{self._source} is not UTF-8 text. Save it as UTF-8.") from None
        if more:
            self._slide(self._text[self._at :] + more)
            self.characters_read += len(more)
        return bool(more)

    def _slide(self, unparsed: str) -> None:
        self._first_line += self._text.count("\n", 0, self._at)
        self._text, self._at = unparsed, 0

    def _fault(self, position: int, problem: str) -> InputError:
        line = self._first_line + self._text.count("\n", 0, position)
        return InputError(f"{self._source}, line {line}: {problem}")
