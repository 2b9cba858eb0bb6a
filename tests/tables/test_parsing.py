"""Files that are read piece by piece give what the standard library finds in the whole."""

import csv
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isogloss.errors import InputError
from isogloss.posts.read import read_posts
from isogloss.posts.stream import stream_rows
from isogloss.tables.delimited import quoted_rows
from isogloss.tables.table import Block

CELLS = st.sampled_from(["", "è", " a", '"a,b"', '"a""b"', 'a"b', '"a"b', '""', '"a\rb"', "NA", "007"])
VALUES = st.recursive(st.none() | st.integers() | st.text(max_size=9), st.lists, max_leaves=5)


@given(st.lists(st.tuples(CELLS, CELLS, st.sampled_from(["\n", "\r\n"])), min_size=1, max_size=4))
def test_rows_are_those_of_the_standard_library(rows):
    lines = [f"{left},{right}{end}" for left, right, end in rows]
    try:
        expected = list(csv.reader(lines, strict=True))
    except csv.Error:
        expected = None
    try:
        parts = quoted_rows([Block(1, "".join(lines))], ",", 2, "p")
        found = [row for cells, _ in parts for row in cells.to_pylist()]
    except InputError:
        found = None
    assert found == expected


@pytest.mark.parametrize(
    ("last", "text"), [('"a ""b"""', 'a "b"'), ('"Ciao" disse', '"Ciao" disse'), ('"opens', '"opens')]
)
def test_the_first_quotation_mark_may_come_late(last, text, tmp_path, monkeypatch):
    monkeypatch.setattr("isogloss.tables.read._BLOCK_BYTES", 64)
    (tmp_path / "p.tsv").write_text("id\ttext\n" + "".join(f"{n}\ta\n" for n in range(99)) + f"x\t{last}\n")
    assert read_posts(tmp_path / "p.tsv")["text"].tolist() == ["a"] * 99 + [text]


@settings(max_examples=20)
@given(
    items=st.lists(st.fixed_dictionaries({"text": st.text(max_size=9), "other": VALUES})),
    step=st.integers(1, 9),
    indent=st.sampled_from([None, 1]),
)
def test_a_list_gives_its_items_wherever_the_reads_end(items, step, indent, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "list.json"
    path.write_text(json.dumps(items, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("isogloss.tables.json._READ_CHARACTERS", step)
        patch.setattr("isogloss.tables.json._LOOK_AHEAD", 1)
        assert pd.concat(stream_rows(path))["text"].tolist() == [item["text"] for item in items]


def test_a_list_as_python_writes_it_with_a_cut_emoji(tmp_path):
    (tmp_path / "p.json").write_text(json.dumps([{"text": "ciao \ud83d…", "region": float("nan")}]))
    posts = read_posts(tmp_path / "p.json")
    assert posts["text"].tolist() == ["ciao ?…"]
    assert posts["region"].isna().all()


@pytest.mark.parametrize("rest", ["", ",", ', {"text": "b', '{"text": "b"}]'])
@pytest.mark.parametrize("before", [0, 2000])
def test_a_broken_list_is_refused_with_its_line(before, rest, tmp_path, monkeypatch):
    monkeypatch.setattr("isogloss.tables.json._READ_CHARACTERS", 100)
    (tmp_path / "p.json").write_text("[\n" + '{"text": "a"},\n' * before + '{"text": "a"}' + rest)
    with pytest.raises(InputError, match=f"line {before + 2}: not valid JSON"):
        read_posts(tmp_path / "p.json")
