import subprocess
import sys

import geopandas
import pandas as pd
import pytest
from typer.testing import CliRunner

from isogloss import InputError
from isogloss.cli.main import app
from isogloss.models.folder import save


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    save(model, path := tmp_path_factory.mktemp("saved") / "model")
    return path


@pytest.fixture
def run(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(line):
        command, *rest = line.split()
        return CliRunner().invoke(app, [command, str(folder), *rest], catch_exceptions=False).stdout

    return invoke


def test_map_writes_each_kind_of_file(run, tmp_path):
    printed = run("map ik|ick ich")
    run("map ik|ick ich -o m.tsv -o m.gpkg -o m.geojson -o m.svg --size 9x7cm --isoglosses lines.gpkg")
    assert (tmp_path / "m.tsv").read_text() == printed and 'width="255.1' in (tmp_path / "m.svg").read_text()
    for name in ("m.gpkg", "m.geojson"):
        layer = geopandas.read_file(name)
        assert layer["share"].tolist() == pd.read_csv("m.tsv", sep="\t")["share"].tolist()
        assert layer.is_valid.all() and layer.crs == 4326
    assert geopandas.read_file("lines.gpkg")["variant"].tolist() == ["ik|ick", "ich"]


def test_words_and_dialects_write_their_tables(run):
    run("words -o words.csv -o words.gpkg")
    assert geopandas.read_file("words.gpkg")["word"].tolist() == pd.read_csv("words.csv")["word"].tolist()
    run("dialects -k 2 -o d.csv --distances far.csv --borders b.geojson --words w.csv --continuum c.svg")
    cells = pd.read_csv("d.csv")["cell"]
    assert list(pd.read_csv("far.csv")) == ["cell", *cells.astype(str)]
    assert geopandas.read_file("b.geojson").geom_type.str.endswith("LineString").all()
    assert "wibble" in pd.read_csv("w.csv")["word"].tolist()


@pytest.mark.filterwarnings("error:A geometry of type")
def test_borders_are_a_layer_of_lines_in_a_geopackage(run):
    run("dialects -k 4 --borders b.gpkg")
    assert geopandas.read_file("b.gpkg").geom_type.str.endswith("LineString").all()


def test_explain_draws_one_word_from_the_counts(run, tmp_path):
    assert "the rest" in run("explain wibble --map w.svg")
    assert "Times as common as usual" in (tmp_path / "w.svg").read_text()
    assert "has no words" in run("explain !!!")


def test_words_and_tables_load_no_library_for_pictures(folder):
    code = f"""
import sys
from isogloss.cli.main import app
app(["explain", {str(folder)!r}, "ik wibble"], standalone_mode=False)
assert not {{"matplotlib", "shapely"}} & set(sys.modules)
app(["map", {str(folder)!r}, "ik", "ich"], standalone_mode=False)
assert not {{"matplotlib", "geopandas", "scipy.stats"}} & set(sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "the rest" in printed and "share" in printed


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("map ik -o m.tsv -o m.docx", "Cannot write m.docx"),
        ("map ik -o m.png.gz", "Cannot write"),
        ("map ik -o m.png --size big", "as 16 or 16x12"),
        ("dialects -o d.csv --words d.csv", "named twice"),
        ("words -o {folder}/area/towns.parquet", "part of the model"),
        ("explain wibbel --map w.png", "nearest spellings"),
    ],
)
def test_bad_requests_write_nothing(run, folder, tmp_path, line, cause):
    with pytest.raises(InputError, match=cause):
        run(line.format(folder=folder))
    assert not list(tmp_path.iterdir())
