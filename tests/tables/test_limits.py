"""Small files that would take all the memory are refused, and large honest ones are read."""

import gzip
import json
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from isogloss.errors import InputError
from isogloss.posts.read import read_posts
from isogloss.posts.stream import stream_rows


def test_a_file_that_swells_is_refused_before_its_first_row(tmp_path, monkeypatch):
    monkeypatch.setattr("isogloss.tables.table.FREE_UNPACKED_BYTES", 10**6)
    (tmp_path / "p.json.gz").write_bytes(gzip.compress(b"[" + b'{"text":"a"},' * 10**6))
    with pytest.raises(InputError, match="over 100 times its size"):
        next(stream_rows(tmp_path / "p.json.gz", 1))


@pytest.mark.parametrize(
    ("size", "message"), [(90_000, "1,000 times its size"), (5_000_000, "may hold|times")]
)
@pytest.mark.parametrize("nested", [False, True])
def test_parquet_that_repeats_a_huge_text(size, message, nested, tmp_path):
    texts = pa.DictionaryArray.from_arrays(np.zeros(100_000, "int32"), ["a" * size])
    table = pa.table({"text": pa.StructArray.from_arrays([texts], ["a"]) if nested else texts})
    pq.write_table(table, tmp_path / "p.parquet", compression="zstd", store_schema=False)
    with pytest.raises(InputError, match=message):
        next(stream_rows(tmp_path / "p.parquet", 1))


def test_a_new_key_in_each_row(tmp_path):
    (tmp_path / "p.jsonl").write_text("".join(f'{{"text": "a", "k{n}": 1}}\n' for n in range(1000)))
    with pytest.raises(InputError, match="line 502: the rows so far have 503 different keys"):
        read_posts(tmp_path / "p.jsonl")


def test_a_stray_cell_far_from_the_table(tmp_path, monkeypatch):
    monkeypatch.setattr("isogloss.tables.workbook.MAX_SHEET_CELLS", 2000)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["B1000"] = "text", "ciao", " "
    book.save(tmp_path / "p.xlsx")
    assert read_posts(tmp_path / "p.xlsx")["text"].tolist() == ["ciao"]
    for cell in "C1", "XFD1048576":  # past our limit, and then past the library's
        book.active[cell] = "x"
        book.save(tmp_path / "p.xlsx")
        with pytest.raises(InputError, match="Delete any stray cell"):
            read_posts(tmp_path / "p.xlsx")


def test_a_workbook_that_repeats_a_long_text(tmp_path):
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 10_000))
    with zipfile.ZipFile(tmp_path / "p.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("[Content_Types].xml", "")
        book.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * 32_000}</t></si></sst>")
        book.writestr("xl/worksheets/sheet1.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")
    with pytest.raises(InputError, match="over 100 times its size"):
        read_posts(tmp_path / "p.xlsx")


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("MAX_LINE_BYTES", '[\n{"text": "%s"}]' % ("a" * 50_000), "line 2: .* 1,000 characters at most"),
        ("MAX_JSON_OBJECT_CHARACTERS", '{"text": "%s"}' % ("a" * 50_000), "1,000 characters at most"),
        ("MAX_JSON_OBJECT_BRACKETS", '{"data": [%s{}]}' % ("{}," * 20_000), "may hold 1,000 others"),
    ],
    ids=["item", "object", "brackets"],
)
def test_a_json_value_past_its_limit(limit, content, message, tmp_path, monkeypatch):
    monkeypatch.setattr(f"isogloss.tables.json.{limit}", 1000)
    monkeypatch.setattr("isogloss.tables.json._READ_CHARACTERS", 100)
    (tmp_path / "p.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read_posts(tmp_path / "p.json")


@pytest.mark.parametrize("wrapping", ["%s", '{"type":"FeatureCollection","features":%s,"name":"a"}'])
def test_a_list_on_one_line_may_be_longer_than_a_line(wrapping, tmp_path):
    texts = [f"{n} " + "è" * 5000 for n in range(200)]
    rows = [{"geometry": None, "properties": {"text": text}} for text in texts]
    (tmp_path / "p").write_text(wrapping % json.dumps(rows))
    assert read_posts(tmp_path / "p")["text"].tolist() == texts
