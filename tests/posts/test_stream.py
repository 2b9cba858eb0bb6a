import io
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from isogloss.posts import write
from isogloss.posts.stream import stream_rows


def pipe(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))


def test_other_columns_come_unchanged_and_unchecked(tmp_path):
    path = tmp_path / "p.csv"
    path.write_text("Lat,Text,code\n" + "".join(f"north,post {n},00{n}\n" for n in range(5)))
    chunks = list(stream_rows(path, rows=2))
    assert [len(chunk) for chunk in chunks] == [2, 2, 1]
    assert chunks[2].to_dict("records") == [{"id": "5", "text": "post 4", "Lat": "north", "code": "004"}]
    assert list(chunks[0]) == ["id", "text", "Lat", "code"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("ciao, text\n\nbella\n", ["ciao, text", "", "bella"]),
        ("id\ttext\n1\tciao\n", ["ciao"]),
        ('text,user\n"ciao,\nbella",me\n', ["ciao,\nbella"]),
        ('{"text": "ciao", "n": 1}\n', ["ciao"]),
        ("id,text\n", []),
        ("", []),
    ],
)
def test_standard_input(content, texts, monkeypatch):
    pipe(monkeypatch, content)
    [chunk] = stream_rows("-")
    assert chunk["text"].tolist() == texts
    assert chunk.dtypes.iloc[:2].tolist() == ["str", "str"]


def test_a_key_that_appears_late(tmp_path, monkeypatch):
    monkeypatch.setattr("isogloss.tables.read._BLOCK_BYTES", 32)
    content = '{"text": "a"}\n' * 9 + '{"text": "b", "tags": ["x"]}\n'
    (tmp_path / "p.jsonl").write_text(content)
    first, last = stream_rows(tmp_path / "p.jsonl", rows=5)
    assert first.dtypes.equals(last.dtypes)
    assert last["tags"].iloc[-1] == '["x"]'
    pipe(monkeypatch, content)
    pd.testing.assert_frame_equal(list(stream_rows("-", rows=5))[-1], last)


@pytest.mark.parametrize("rows", [0, 3])
def test_parquet_types_pass_through(rows, tmp_path):
    columns = {
        "id": [1, 2, 3],
        "text": ["a", None, "c"],
        "n": [2**60 + 1, None, 3],
        "tags": [["x"], None, []],
    }
    table = pa.table(columns).slice(0, rows)
    pq.write_table(table, tmp_path / "in.parquet")
    write.write_chunks(stream_rows(tmp_path / "in.parquet", rows=1), tmp_path / "out.parquet")
    expected = table.to_pydict() | {"id": ["1", "2", "3"][:rows], "text": ["a", "", "c"][:rows]}
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == expected


def test_long_texts_make_shorter_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr("isogloss.posts.stream.MAX_CHUNK_BYTES", 10_000)
    (tmp_path / "p.txt").write_text(("x" * 1000 + "\n") * 100)
    chunks = list(stream_rows(tmp_path / "p.txt"))
    assert max(map(len, chunks)) == 10
    assert pd.concat(chunks)["id"].tolist() == [str(n) for n in range(1, 101)]


def test_the_import_is_light():
    code = "import sys, isogloss.posts.stream, isogloss.posts.write; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"scipy", "shapely", "sklearn", "torch", "python_calamine"} & set(loaded.split())
