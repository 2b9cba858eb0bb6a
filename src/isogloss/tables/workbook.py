"""The sheet of an Excel workbook that holds the table, read by calamine."""

import re
import zipfile
from bisect import bisect_right
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from isogloss.config.limits import MAX_LINE_BYTES, MAX_SHEET_CELLS
from isogloss.errors import InputError
from isogloss.tables.table import (
    HEADER_WITHIN_ROWS,
    Layout,
    column_names,
    header_position,
    refuse_swollen,
    table_of_rows,
)

_SHARED_TEXT_USE = re.compile(rb't="s"[^<>]*><v>(\d{1,9})<')
_TOO_MANY_CELLS = (
    f"has a sheet of over {MAX_SHEET_CELLS:,} cells up to its last filled row and column, which is the "
    "limit. Delete any stray cell there (Ctrl+End leads to it), or save the sheet as CSV UTF-8."
)

Sheet = dict[int, list[str]]  # the rows that are not empty, by their number from 0


def workbook_table(path: Path, source: str, layout: Layout) -> pd.DataFrame:
    sheets = _visible_sheets(path, source)
    tops = {name: [rows.get(at, []) for at in range(HEADER_WITHIN_ROWS)] for name, rows in sheets.items()}
    positions = {name: at for name, top in tops.items() if (at := header_position(top, layout)) is not None}
    chosen = layout.choose({name: tops[name][at] for name, at in positions.items()}, "sheet", source)
    names = column_names(tops[chosen], positions[chosen], source, layout)
    body = {number + 1: row for number, row in sheets[chosen].items() if number > positions[chosen]}
    rows = pa.array(body.values(), pa.list_(pa.string()))
    return table_of_rows(rows, pd.Index(body, "int64", name="row"), names, source)


def _visible_sheets(path: Path, source: str) -> dict[str, Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if zipfile.is_zipfile(path):
        refuse_swollen(_shared_text_bytes(path), path.stat().st_size, source)
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        return {
            sheet.name: _rows(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True), source)
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except CalamineError as error:
        if "Cell limit" in str(error):  # calamine's own, which is five times ours
            raise InputError(f"{source} {_TOO_MANY_CELLS}") from None
        raise InputError(f"Cannot read {source} as a workbook: {error}") from None


def _shared_text_bytes(path: Path) -> int:
    """What the texts come to once calamine has copied each to every cell that uses it.

    It sets no limit to that: a workbook of 0.2 MB took 1.3 GB. openpyxl makes no copies, but is five times
    slower, and gives no merged cells when it streams.
    """
    with zipfile.ZipFile(path) as archive:
        if "xl/sharedStrings.xml" not in archive.namelist():
            return 0
        sizes = dict(enumerate(map(len, archive.read("xl/sharedStrings.xml").split(b"</si>"))))
        total = 0
        for name in archive.namelist():
            with archive.open(name) as file:
                while piece := file.read(MAX_LINE_BYTES):
                    total += sum(sizes.get(int(use), 0) for use in _SHARED_TEXT_USE.findall(piece))
        return total


def _rows(sheet: Any, source: str) -> Sheet:
    if sheet.start is None:
        return {}
    if (sheet.end[0] + 1) * (sheet.end[1] + 1) > MAX_SHEET_CELLS:
        raise InputError(f"{source} {_TOO_MANY_CELLS}")
    margin = [""] * sheet.start[1]  # the library leaves out the empty columns on the left
    rows = {
        number: margin + [_text(cell) for cell in row]
        for number, row in enumerate(sheet.iter_rows())
        if row.count("") < len(row)
    }
    numbers = list(rows)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:  # a cell beside many rows counts for each
        if top in rows:
            for number in numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]:
                rows[number][left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(cell: Any) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
