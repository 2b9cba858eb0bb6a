"""Which of a file's columns is which: by their names or, in a file with no header, by their look."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from isogloss.errors import InputError
from isogloss.tables.delimited import TABLE_ENDINGS, quoted_rows, unquoted_rows
from isogloss.tables.table import HEADER_WITHIN_ROWS, Block, Tables, table_of_rows

COLUMNS = ["id", "text", "region", "latitude", "longitude", "author"]
# What people and programs write, in any case, for a region, a coordinate or an author that is not known.
MISSING = ["", "-", "na", "n/a", "#n/a", "nan", "none", "null", "\\n"]

_NAMES = {
    "id": ["id", "idstr", "postid", "tweetid"],
    "text": ["text", "fulltext", "tweettext", "tweet", "testo", "body", "content", "message", "sentence"],
    "region": ["region", "regione"],
    "latitude": ["latitude", "lat", "latitudine"],
    "longitude": ["longitude", "lon", "lng", "long", "longitudine"],
    "author": [
        *["author", "authorid", "userid", "username", "screenname", "user", "authorname", "handle"],
        *["speaker", "speakerid", "informant", "informantid", "participant", "participantid"],
        *["autore", "utente"],
    ],
    "label": ["dialect", "variety", "label"],  # stands in for a region
}
_KNOWN = {name: column for column, names in _NAMES.items() for name in names}

_SMG_COLUMNS = ["latitude", "longitude", "text"]
_SMG_START = re.compile(r"( *[-+−]?\d[\d.,eE+-]* *(\t|$)){2}")
_RESAVED_SMG_START = re.compile(r'"?-?\d+[.,]\d+"?([\t,;|]) ?"?-?\d+[.,]\d+"?\1')
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s?")
_FASTTEXT_LINE = re.compile(r"^\s*__label__|\s__label__\S+\s*$")
_LONGEST_LABEL = 60
_LINES_THAT_REPEAT_A_LABEL = 30  # in fewer, each line may have its own


class ColumnNames(NamedTuple):
    """What the user says of a file's columns. The fields are named as the options and the config's keys."""

    text_column: str | None = None
    author_column: str | None = None
    label_column: str | None = None
    latitude_column: str | None = None
    longitude_column: str | None = None
    id_column: str | None = None
    columns: Sequence[str] = ()  # of a file with no header: names, or one text with commas between them

    def given(self) -> dict[str, str]:
        """The file's name for each of our columns that the user named."""
        names = {
            "id": self.id_column,
            "text": self.text_column,
            "region": self.label_column,
            "latitude": self.latitude_column,
            "longitude": self.longitude_column,
            "author": self.author_column,
        }
        return {column: name for column, name in names.items() if name}

    def header(self) -> list[str]:
        parts = [self.columns] if isinstance(self.columns, str) else self.columns
        return [name.strip() or "column" for part in parts if part for name in part.split(",")]


USUAL_NAMES = ColumnNames()


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    return re.sub(r'[\s_"\-\ufeff\u200b]', "", name).lower()


def meaning(name: str) -> str | None:
    """Which of our columns a file's name stands for."""
    return _KNOWN.get(name_key(name))


def known_columns(names: Iterable[str]) -> set[str]:
    return {column for column in map(meaning, names) if column}


def find_columns(column: str, names: Iterable[str]) -> list[str]:
    """The file's names for one of our columns. The exact name comes first, then the likeliest other one."""
    matches = [name for name in names if meaning(name) == column]
    return sorted(matches, key=lambda name: (_NAMES[column].index(name_key(name)), name != column))


def find_column(column: str, names: Iterable[str]) -> str | None:
    return next(iter(find_columns(column, names)), None)


def find_named(given: str, names: Iterable[str]) -> str | None:
    """The file's spelling of a column that the user named."""
    matches = [name for name in names if name_key(name) == name_key(given)]
    return given if given in matches else next(iter(matches), None)


def headerless_tables(head: Block, rest: Iterator[Block], source: str, ending: str) -> Tables:
    """SMG's coordinates and text, a label and a text, fastText's lines, or one post a line."""
    blocks, lines = chain([head], rest), [line for line in head.lines() if line.strip()]
    top = lines[:HEADER_WITHIN_ROWS]
    tabs = [line.rstrip().count("\t") for line in top]
    fewest_tabs = min(tabs) if len(top) > 1 else 0
    resaved = [match[1] for match in map(_RESAVED_SMG_START.match, top) if match]
    half = max(len(top), 1) / 2  # so that a bad row is named, and does not change the format
    if sum(bool(_FASTTEXT_LINE.search(line)) for line in top) >= half:
        yield from (_fasttext_lines(block, source) for block in blocks)
    elif sum(bool(_SMG_START.match(line)) for line in top) >= half and fewest_tabs <= 2:
        names = _SMG_COLUMNS if max(tabs) > 1 else _SMG_COLUMNS[:2]
        for block in blocks:
            table = table_of_rows(*unquoted_rows(block, 3), names, source)
            yield table.assign(text=table["text"].str.rstrip("\t")) if "text" in names else table
    elif len(resaved) >= half:
        for part in quoted_rows(blocks, resaved[0], 3, source):
            yield table_of_rows(*part, _SMG_COLUMNS, source)
    elif tabs.count(1) > half and (names := _label_and_text(lines)):
        if all(line.split("\t")[-names.index("region")].startswith('"') for line in top):  # even labels
            yield from (table_of_rows(*part, names, source) for part in quoted_rows(blocks, "\t", 2, source))
        else:
            yield from (_labelled_lines(block, names, source) for block in blocks)
    elif top and _looks_like_a_table(top, tabs, ending):
        raise InputError(
            f"{source} has no header that names a 'text' column. Its first line is {top[0][:80]!r}. "
            "Name the column that holds the posts 'text', or give its name with --text-column. "
            "If there is no header, name the columns in order, as in --columns author,lat,lon,text."
        )
    else:
        for block in blocks:
            texts = block.lines()
            yield pd.DataFrame({"text": texts}, block.line_numbers(len(texts)), dtype="str")


def _looks_like_a_table(top: list[str], tabs: list[int], ending: str) -> bool:
    """Shared tasks hand out their blind tests as `.tsv`, with one post a line and no header."""
    if ending == ".tsv" and not any(tabs):
        starts_with_a_name = re.fullmatch(r'[\w."-]+', top[0].strip(), re.ASCII)
        return bool(starts_with_a_name) or any(all(mark in line for line in top) for mark in ",;|")
    return ending in TABLE_ENDINGS or (len(top) > 1 and "\t" in top[0] and all(tabs[1:]))


def _fasttext_lines(block: Block, source: str) -> pd.DataFrame:
    rows = {}
    for number, line in enumerate(block.lines(), block.first_line):
        labels = _FASTTEXT_LABEL.findall(line)
        if len(labels) > 1:
            raise InputError(f"{source}, line {number}: this post has {len(labels)} labels. Give it one.")
        if line.strip():
            rows[number] = "".join(labels), _FASTTEXT_LABEL.sub("", line).strip()
    lines = pd.Index(list(rows), "int64", name="line")
    return pd.DataFrame(list(rows.values()), lines, ["region", "text"], dtype="str")


def _label_and_text(lines: list[str]) -> list[str]:
    """The names of two columns, if one holds labels: short, repeated, and not ids. Else no names."""
    pairs = [cells for line in lines if len(cells := line.strip().split("\t")) == 2]
    columns = list(zip(*pairs, strict=True))
    side = min((0, 1), key=lambda side: (len(set(columns[side])), sum(map(len, columns[side]))))
    counts = Counter(columns[side])
    if len(counts) <= len(pairs) / 2 or (len(counts) < len(pairs) < _LINES_THAT_REPEAT_A_LABEL):
        # A header in words that we do not know would pass for a post with a label of its own.
        fits = counts[pairs[0][side]] > 1 or not re.fullmatch(r"[a-zA-Z_]+", pairs[0][1 - side])
    else:
        fits = len(pairs) < _LINES_THAT_REPEAT_A_LABEL and not re.search(r"\d", "".join(counts))
        fits = fits and len(pairs[0][1 - side]) > 2 * len(pairs[0][side])
    is_title = "\t" in lines[0] and "\t" not in lines[0].strip()
    if not fits or is_title or max(map(len, counts)) > _LONGEST_LABEL:
        return []
    return ["text", "region"] if side else ["region", "text"]


def _labelled_lines(block: Block, names: list[str], source: str) -> pd.DataFrame:
    """Any further tab is part of the text."""
    lines = pc.replace_substring_regex(pa.array(block.lines(), pa.string()), r"(\t[^\t]+)\t+$", r"\1")
    rows = pc.split_pattern(lines, "\t", max_splits=1, reverse=names[0] == "text")
    return table_of_rows(rows, block.line_numbers(len(rows)), names, source)
