"""CSV and TSV. Arrow and the `csv` module parse the rows. We find the header, and whether cells are quoted.

The libraries that guess for themselves lose posts without a word. Given the three TSV rows `1 "opens`,
`2 plain` and `3 closes"`, DuckDB 2.0 and Arrow 27 both make one row. DuckDB reads `id,text`, `1,a`, `2,b,c`
as no rows at all, and Arrow lets an unclosed quotation mark swallow the rest of a file.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from isogloss.config.limits import MAX_LINE_BYTES
from isogloss.errors import InputError
from isogloss.tables.table import (
    HEADER_WITHIN_ROWS,
    Block,
    Layout,
    Tables,
    column_names,
    header_position,
    table_of_rows,
)

Rows = tuple[pa.ListArray, pd.Index]  # each row's cells, and the line on which it starts

TABLE_ENDINGS = (".csv", ".tsv")
# The start of a cell that a spreadsheet would run. Writing puts an apostrophe before it, and reading takes
# that off. Cells that already start with apostrophes get one more, so that every cell reads back as it was.
FORMULA = r"'*(\s*[=+\-@]|[\t\r])"

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"
_WRAPPED_OR_STRAY = re.compile(r'"(?:(?<![^\t\n]")((?:[^"]++|"")*+)"(?![^\t\r\n]))?')
_ID_OR_NUMBER = re.compile(r"\s*[\w.,:+-]*\d[\w.,:+-]*\s*")


def delimited_tables(blocks: Iterator[Block], source: str, ending: str, layout: Layout) -> Tables:
    """A text file with no header is left to the caller's layout."""
    head = next(blocks, Block(1, ""))
    top = [line.rstrip("\r") for line in head.text.split("\n", HEADER_WITHIN_ROWS)[:-1]]
    if layout.given_header and not _starts_with_header(top, layout):
        yield from _tables_with_given_header(head, blocks, top, source, ending, layout)
        return
    header = _find_header(top, ending, layout)
    if header is None:
        yield from layout.headerless(head, blocks, source, ending)
        return
    separator, position = header
    names = column_names([_cells(line, separator) for line in top], position, source, layout)
    names = unguard_formulas(pa.array(names)).to_pylist()
    body = chain([Block(position + 2, head.text.split("\n", position + 1)[-1])], blocks)
    if len(_cells(top[position], separator)) == 1 and ending == ".csv":
        separator = _NO_SEPARATOR
    if _has_row_names(top[position : position + 2], separator):
        names = ["row.names", *names]
    yield from _body_tables(body, names, separator, top[position], source)


def _has_row_names(lines: list[str], separator: str) -> bool:
    """R's `write.table` starts each row with its quoted number, for which the header has no cell."""
    if len(lines) < 2 or not lines[0].startswith('"') or not re.match(r'"\d+"', lines[1]):
        return False
    header, row = (_cells(line.replace('\\"', ""), separator) for line in lines)
    return len(row) == len(header) + 1 and bool(row[-1])


def _starts_with_header(top: list[str], layout: Layout) -> bool:
    """Of files that are read together, some may have a header and some not."""
    rows = [_cells(line, separator) for line in top[:1] for separator in _SEPARATORS]
    return any(layout.has_main_column(row) and len(layout.known(row)) >= min(len(row), 2) for row in rows)


def _tables_with_given_header(
    head: Block, blocks: Iterator[Block], top: list[str], source: str, ending: str, layout: Layout
) -> Tables:
    names = column_names([list(layout.given_header)], 0, source, layout)
    lines = [line for line in top if line.strip()]
    fitting = {mark: sum(len(_cells(line, mark)) == len(names) for line in lines) for mark in _SEPARATORS}
    tabbed = 2 * sum("\t" in line for line in lines) > len(lines)  # whatever else the texts hold
    separator = "\t" if tabbed else max(fitting, key=fitting.__getitem__)
    if len(names) == 1:
        separator = _NO_SEPARATOR if ending == ".csv" else "\t"
    elif not tabbed and ending != ".csv" and 2 * fitting[separator] <= len(lines):
        return layout.headerless(head, blocks, source, ending)  # such as a blind test, with one post a line
    return _body_tables(chain([head], blocks), names, separator, "", source)


def _body_tables(body: Iterator[Block], names: list[str], separator: str, header: str, source: str) -> Tables:
    """The `header` line shows how the file quotes and pads its cells."""
    all_quoted = all(re.fullmatch(r'"[^"]*"', name) for name in header.split(separator))
    if all_quoted:
        body = (_without_r_escapes(block, separator) for block in body)
    if separator == "\t" and not all_quoted:
        parts = _tab_rows(body, len(names), source)
    else:
        parts = quoted_rows(body, separator, len(names), source, padded=f"{separator} " in header)
    for rows, lines in parts:
        cells = pa.ListArray.from_arrays(rows.offsets, unguard_formulas(rows.values))
        table = table_of_rows(cells, lines, names, source)
        if len(names) > 1 and (table[names[-1]] == names[-1]).any():  # files joined with cat repeat it
            table = table[(table != names).any(axis=1)]
        yield table


def _without_r_escapes(block: Block, separator: str) -> Block:
    """R's `write.table` puts a backslash before a quotation mark in a text, where all others double it."""
    ends = re.escape(separator) + r"\r\n"
    escaped, doubled = rf'\\"[^{ends}]', rf'[^\\{ends}]""|\\""[^{ends}]'
    if not re.search(escaped, block.text) or re.search(doubled, block.text):
        return block
    # R leaves backslashes as they are, so one may also stand before the mark that ends a cell.
    return block._replace(text=re.sub(r'\\"(?!\t|\r?\n(?:"|\Z))', '""', block.text))


def unguard_formulas(cells: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    guarded = pc.match_substring_regex(cells, f"^'{FORMULA}")
    return pc.if_else(guarded, pc.utf8_replace_slice(cells, 0, 1, ""), cells)


def _find_header(top: list[str], ending: str, layout: Layout) -> tuple[str, int] | None:
    """The separator and the line that give the most known names, and then the most columns."""
    ranks = {}
    for separator in _SEPARATORS:
        rows = [_cells(line, separator) for line in top]
        position = header_position(rows, layout)
        if position is not None and _is_header(top, rows, position, ending, layout):
            ranks[separator, position] = len(layout.known(rows[position])), len(rows[position])
    return max(ranks, key=ranks.__getitem__, default=None)


def _is_header(top: list[str], rows: list[list[str]], position: int, ending: str, layout: Layout) -> bool:
    """Tell a header from a line that happens to hold the name of a column."""
    header = rows[position]
    if len(layout.known(header)) > 1:
        return True
    if position and len(header) == 2 and all("\t" in line.strip() for line in top[:position]):
        return False
    if ending in TABLE_ENDINGS:
        return True
    if any(line.strip() for line in top[:position]) or re.search("[,;|] ", top[position]):
        return False
    if len(header) == 1:  # with no ending, as on standard input, a table is likelier than plain lines
        return header[0].strip().lower() == layout.main_column or (
            not ending and layout.has_main_column(header)
        )
    second = next((row for row in rows[position + 1 :] if row), header)
    return len(second) == len(header) or layout.main_column in header


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000].replace("\r", " ")], delimiter=separator, skipinitialspace=True))


def unquoted_rows(block: Block, most_cells: int | None = None) -> Rows:
    """Every line is a row of tab-separated cells, and quotation marks mean nothing."""
    lines = pa.array(block.lines(), pa.string())
    rows = pc.split_pattern(lines, "\t", max_splits=most_cells and most_cells - 1)
    return rows, block.line_numbers(len(rows))


def quoted_rows(
    blocks: Iterable[Block], separator: str, width: int, source: str, *, padded: bool = False
) -> Iterator[Rows]:
    """Rows as RFC 4180 has them. `padded` files have a space after each separator."""
    csv.field_size_limit(MAX_LINE_BYTES)
    lines: list[str] = []
    fault = ""
    for block in blocks:
        if not lines and not padded and (rows := _row_to_a_line(block, separator, width)) is not None:
            yield rows, block.line_numbers(len(rows))
            continue
        first_line = block.first_line - len(lines)
        lines += io.StringIO(block.text, newline="\n")
        reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=padded)
        cells, cell_ends, line_ends, fault = [], [0], [0], ""
        try:
            for row in reader:
                if reader.line_num > line_ends[-1] + 1:
                    _refuse_swallowed(lines[line_ends[-1] : reader.line_num], row, separator, width)
                cells += row
                cell_ends.append(len(cells))
                line_ends.append(reader.line_num)
        except csv.Error as error:
            fault = f"line {first_line + line_ends[-1]}: the quotation marks are broken ({error})"
            if reader.line_num < len(lines):  # else the next block may close them
                break
        rows = pa.ListArray.from_arrays(pa.array(cell_ends, pa.int32()), pa.array(cells, pa.string()))
        yield rows, pd.Index(line_ends[:-1], dtype="int64", name="line") + first_line
        lines = lines[line_ends[-1] :]
    if fault:
        raise InputError(
            f"{source}, {fault}. "
            'Wrap the text in quotation marks and double those inside it: "a ""quoted"" word". '
            "Or save the file as .xlsx or JSON Lines."
        )


def _row_to_a_line(block: Block, separator: str, width: int) -> pa.ListArray | None:
    """The usual block, in which each line is a sound row, by Arrow. None for any other.

    With the `csv` module alone, reading takes 1.8 times as long, and `isogloss predict` 9% longer.
    """
    mark = rf"\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"\n]|"")*"|[^"\r\n{mark}][^\r\n{mark}]*|)'
    data = block.text.encode()
    if not pc.match_substring_regex(pa.scalar(data), rf"^(?:{cell}(?:{mark}{cell})*\r?\n)+$").as_py():
        return None
    names = list(map(str, range(width)))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    cells = pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks])
    row_by_row = cells.take(np.arange(len(cells)).reshape(width, -1).T.ravel())
    return pa.ListArray.from_arrays(np.arange(0, len(cells) + 1, width, dtype="int32"), row_by_row)


def _tab_rows(blocks: Iterator[Block], width: int, source: str) -> Iterator[Rows]:
    """TSV comes quoted or not. The first block that holds a quotation mark tells which."""
    for block in blocks:
        if '"' in block.text:
            following = list(islice(blocks, 1))  # a quoted cell may end there
            text = "".join(each.text for each in [block, *following])
            rest = chain([block], following, blocks)
            if _is_quoted(text, len(block.text), width):
                yield from quoted_rows(rest, "\t", width, source)
            else:
                yield from map(unquoted_rows, rest)
            return
        yield unquoted_rows(block)


def _is_quoted(text: str, stop: int, width: int) -> bool:
    """Whether the quotation marks before `stop` wrap cells, rather than belong to the posts."""
    stray = doubled = 0
    for match in _WRAPPED_OR_STRAY.finditer(text):
        if match.start() >= stop:
            break
        if match[1] is None:
            stray += 1
        elif "\n" in match[1]:
            around = text[text.rfind("\n", 0, match.start()) + 1 : text.find("\n", match.end())]
            stray += bool(_alike_columns(around.split("\n"), "\t", width))
        else:
            doubled += '""' in match[1]
    return not stray or doubled > stray


def _refuse_swallowed(lines: list[str], row: list[str], separator: str, width: int) -> None:
    alike = _alike_columns(lines, separator, width)
    # Texts often hold commas and seldom tabs, so in TSV only a missing id shows that a line is no row.
    if alike or (alike == 0 and separator == "\t" and not row[0].isdigit()):
        raise csv.Error(f"they join {len(lines)} lines that each look like a row")


def _alike_columns(lines: list[str], separator: str, width: int) -> int | None:
    """How many columns hold an id or a number on every line; None unless each line could be a row."""
    rows = [line.split(separator) for line in lines if line.strip()]
    if len(rows) < 2 or any(len(row) != width for row in rows):
        return None
    return sum(all(map(_ID_OR_NUMBER.fullmatch, column)) for column in zip(*rows, strict=True))
