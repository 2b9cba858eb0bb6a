import io
import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import geopandas
import pandas as pd
import pytest
import shapely

from isogloss import load
from isogloss.cli import predict

SENTENCES = {
    "Aò, ma che stai a dì? Mo vado a magnà 'na cosa e poi se beccamo sotto casa de mi' nonna": "Lazio",
    "Nun me va de uscì stasera, so' stanco morto e domani me tocca arzamme presto": "Lazio",
    "Guagliò, aggio aspettato n'ora 'o pullman e nun è passato, mo me ne vaco a père": "Campania",
    "Stammatina tengo nu suonno ca nun ce veco, facìteme nu cafè": "Campania",
    "Ancuo go da ndar dal dotor, ma no ghe xe gnanca un posto par la machina": "Veneto",
    "Tosi, stasera no vegno parché no go pi schei": "Veneto",
    "Talè chi cauru ca c'è, stasira mi nni vaju a mari cu i picciotti": "Sicilia",
    "Unni si? Avi du uri ca t'aspettu e u picciriddu chianci": "Sicilia",
}
COLUMNS = ["id", "text", "region", "latitude", "longitude", "town", "confidence", "radius_km", "evidence"]
COLUMNS += ["dialect_score"]
POSTS = pd.DataFrame({"id": ["007", "008", "009"], "text": ['daje "regà"\tannamo\nva', "NA", "uè guagliò"]})
AS_WRITTEN = {"dtype": "str", "keep_default_na": False}


def printed(result):
    assert not result.failed, result.err
    return pd.read_csv(io.StringIO(result.out), sep="\t", **AS_WRITTEN)


def test_new_sentences_land_in_their_regions(isogloss, model):
    table = printed(isogloss("predict", model, *(word for text in SENTENCES for word in ("--text", text))))
    assert list(table) == COLUMNS
    assert dict(zip(table["text"], table["region"], strict=True)) == SENTENCES


READERS = {
    "out.tsv": lambda path: pd.read_csv(path, sep="\t", **AS_WRITTEN),
    "out.CSV": lambda path: pd.read_csv(path, **AS_WRITTEN),
    "new/out.csv.gz": lambda path: pd.read_csv(path, **AS_WRITTEN),
    "out.jsonl": lambda path: pd.read_json(path, lines=True, dtype=False),
    "out.parquet": pd.read_parquet,
    "out.geojson": lambda path: (table := geopandas.read_file(path)).assign(latitude=table.geometry.y),
}


@pytest.mark.parametrize("name", READERS)
def test_every_output_holds_the_library_s_answers(isogloss, model, name):
    POSTS.to_csv("posts.csv", index=False)
    result = isogloss("predict", model, "posts.csv", "-o", name, "--metric", "median_km")
    assert not result.failed and not result.out
    table, expected = READERS[name](name), load(model).predict(POSTS["text"], "median_km")
    assert table[["id", "text"]].to_numpy().tolist() == POSTS.to_numpy().tolist()
    assert table["region"].tolist() == expected["region"].tolist()
    assert table["latitude"].astype(float).tolist() == pytest.approx(expected["latitude"].tolist(), abs=1e-4)


def test_input_columns_are_kept(isogloss, model):
    more = {"Region": "mine", "input_Region": "taken", "latitude": "n/a", "zip": "00100", "area": "51"}
    POSTS.assign(**more).to_csv("posts.csv", index=False)
    table = printed(isogloss("predict", model, "posts.csv"))
    assert list(table) == [*COLUMNS, "input_input_Region", "input_Region", "input_latitude", "zip", "area"]
    assert table.iloc[0, len(COLUMNS) :].tolist() == list(more.values())


def test_areas_and_probabilities_are_added_on_request(isogloss, model):
    row = printed(isogloss("predict", model, "--text", "uè guagliò", "--areas", "--probabilities")).iloc[0]
    assert row.filter(regex="^p_").astype(float).sum() == pytest.approx(1, abs=1e-3)
    assert shapely.from_geojson(row["area"]).contains(shapely.Point(14.25, 40.88))


@pytest.mark.parametrize(
    "piped",
    [
        "daje regà\nuè guagliò\n",
        "text\r\ndaje regà\r\nuè guagliò",
        '{"text":"daje regà"}\n{"text":"uè guagliò"}',
    ],
)
def test_standard_input(isogloss, model, piped):
    table = printed(isogloss("predict", model, "-", stdin=piped.encode()))
    assert table[["id", "region"]].to_numpy().tolist() == [["1", "Lazio"], ["2", "Campania"]]


@pytest.mark.parametrize("piped", [b"", b"id\ttext\n"])
def test_empty_input_gives_empty_output(isogloss, model, piped):
    assert isogloss("predict", model, "-", stdin=piped).out == "\t".join(COLUMNS) + "\n"
    for name in ("out.parquet", "out.geojson"):
        assert not isogloss("predict", model, "-", "-o", name, "--areas", stdin=piped).failed
    assert list(pd.read_parquet("out.parquet")) == [*COLUMNS, "area"]
    assert json.loads(Path("out.geojson").read_text())["features"] == []


def test_an_empty_text_has_no_evidence(isogloss, model):
    row = printed(isogloss("predict", model, "--text", "")).iloc[0]
    assert (row["evidence"].lower(), float(row["confidence"])) == ("false", 0)


def test_a_pipe_into_head_ends_quietly(model, tmp_path):
    (tmp_path / "posts.txt").write_text("daje regà\n" * 5000)
    command = [sys.executable, "-m", "isogloss", "predict", model, "-"]
    with (
        (tmp_path / "posts.txt").open() as posts,
        subprocess.Popen(command, stdin=posts, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process,
    ):
        assert process.stdout.readline().startswith(b"id\ttext\tregion")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_a_bad_ending_is_refused_before_any_work(isogloss):
    result = isogloss("predict", "no-model", "no-posts.csv", "-o", "new/out.xyz")
    assert "End it in one of" in result.err and not list(Path().iterdir())


def test_neither_the_input_nor_the_model_nor_an_earlier_output_is_lost(isogloss, model):
    POSTS.to_csv("posts.csv", index=False)
    Path("link.csv").symlink_to("posts.csv")
    before = Path("posts.csv").read_bytes()
    assert "is the input" in isogloss("predict", model, "posts.csv", "-o", "link.csv").err
    assert (
        "part of the model" in isogloss("predict", model, "posts.csv", "-o", model / "area/towns.parquet").err
    )
    assert isogloss("predict", model, "missing.csv", "-o", "posts.csv").failed
    assert Path("posts.csv").read_bytes() == before


def test_progress_is_told_only_on_long_jobs(monkeypatch, caplog):
    caplog.set_level("INFO", "isogloss")
    assert list(predict.counted(["ab", "c"], live=False)) == ["ab", "c"] and not caplog.messages
    monkeypatch.setattr(predict, "time", SimpleNamespace(monotonic=iter([0, 1, 20, 20]).__next__))
    list(predict.counted(["a" * 1000, "a" * 3000], live=False))
    assert caplog.messages == ["4,000 posts, 200 a second", "Located 4,000 posts in 20.0 s"]


def test_standard_input_is_not_overwritten(model, tmp_path):
    (path := tmp_path / "in.csv").write_text("text\nciao\n")
    with path.open() as posts:
        command = [sys.executable, "-m", "isogloss", "predict", model, "-", "-o", path]
        assert b"is the input" in subprocess.run(command, stdin=posts, capture_output=True).stderr
    assert path.read_text() == "text\nciao\n"


def test_areas_are_polygons_in_a_geopackage(isogloss, model):
    assert not isogloss("predict", model, "--text", "uè guagliò", "--areas", "-o", "out.gpkg").failed
    assert geopandas.read_file("out.gpkg").contains(shapely.Point(14.25, 40.88)).tolist() == [True]


def test_a_named_text_column_is_located_and_scored(isogloss, model):
    pd.DataFrame({"frase": list(SENTENCES), "dialect": list(SENTENCES.values())}).to_csv("posts.csv")
    assert not isogloss("predict", model, "posts.csv", "--text-column", "frase", "-o", "out.gpkg").failed
    scored = isogloss("evaluate", "posts.csv", "out.gpkg", "--text-column", "frase", "--json")
    assert json.loads(scored.out)["macro_f1"] == 1
