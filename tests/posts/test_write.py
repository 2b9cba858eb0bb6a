import csv
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isogloss.errors import InputError
from isogloss.posts.read import read_predictions
from isogloss.posts.write import write_geolingit, write_smg
from isogloss.tables.write import write_chunks, write_table

TABLE = pd.DataFrame(
    {
        "id": ["-5", "@a"],
        "text": ['=HYPERLINK("x")', "ciao"],
        "region": ["Lazio", None],
        "latitude": [41.123456789, np.nan],
        "longitude": [-12.5, np.nan],
    }
)
AWKWARD = st.text("\"'\t\r\n,;=-+@ aè1\\😀\u2028", max_size=8) | st.text(max_size=8)


@pytest.mark.parametrize("ending", ["tsv", "csv", "jsonl.gz", "parquet", "geojson"])
@settings(max_examples=25)
@given(texts=st.lists(AWKWARD, min_size=2, max_size=2))
def test_what_is_written_reads_back(ending, texts, tmp_path_factory):
    path, table = tmp_path_factory.getbasetemp() / f"back.{ending}", TABLE.assign(text=texts)
    write_chunks([table[:0], table[:1], table[1:]], path)
    pd.testing.assert_frame_equal(read_predictions(path), table, rtol=0, atol=1e-6)


def test_formulas_stay_text(tmp_path):
    cells = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " =1", "a;=1", "-1.5", "'o sole"]
    write_table(pd.DataFrame({"=head": cells}), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        written = [cell for (cell,) in csv.reader(file)]
    assert written == ["'=head", *("'" + cell for cell in cells[:6]), *cells[6:]]
    assert '"a;=1"' in (tmp_path / "out.csv").read_text()


def test_floats_are_short_on_standard_output(capsys):
    values = [45.123456789, 0.000123456789, 1 / 3, np.float32(0.1), 0, np.nan, 1234567.25]
    write_table(pd.DataFrame({"x": values, "ok": True}), None)
    cells = ["45.123457", "0.000123457", "0.333333", "0.1", "0", "", "1234567.25"]
    assert capsys.readouterr().out == "x\tok\n" + "".join(f"{cell}\ttrue\n" for cell in cells)


def test_geojson_has_longitude_first(tmp_path):
    write_table(TABLE.assign(tags=[["x"], []], far=np.inf), tmp_path / "out.geojson")
    first, second = json.loads((tmp_path / "out.geojson").read_text())["features"]
    assert first["geometry"] == {"type": "Point", "coordinates": [-12.5, 41.123457]}
    assert second["geometry"] is None
    assert second["properties"] == {"id": "@a", "text": "ciao", "region": None, "tags": [], "far": None}


def test_a_failure_leaves_the_earlier_file(tmp_path):
    def chunks():
        yield TABLE
        raise InputError("half-way")

    (tmp_path / "out.tsv").write_text("earlier")
    with pytest.raises(InputError, match="half-way"):
        write_chunks(chunks(), tmp_path / "out.tsv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_an_unknown_ending_is_refused_before_any_work(tmp_path):
    chunks = iter([TABLE])
    with pytest.raises(InputError, match=r"\.tsv, \.csv"):
        write_chunks(chunks, tmp_path / "out.xlsx")
    assert next(chunks) is TABLE


def test_submissions(tmp_path):
    posts = pd.DataFrame({"id": ["1", "2"], "text": ['a "b"', "@c"]})
    predictions = pd.DataFrame(
        {"region": ["Veneto", "Lazio"], "latitude": [45.25, 41.5], "longitude": [11.0, 12.5]}
    )
    path = tmp_path / "TEAM.standard.a.1"
    write_geolingit(posts, predictions, "a", path)
    assert path.read_text() == 'id\ttext\tregion\n1\t"a ""b"""\tVeneto\n2\t@c\tLazio\n'
    assert read_predictions(path)["region"].tolist() == ["Veneto", "Lazio"]
    write_geolingit(posts, predictions, "b", path)
    assert path.read_text() == 'id\ttext\tlatitude\tlongitude\n1\t"a ""b"""\t45.25\t11\n2\t@c\t41.5\t12.5\n'
    write_smg(predictions, path)
    assert path.read_text() == "45.25\t11\n41.5\t12.5\n"
