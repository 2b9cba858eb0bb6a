import json
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from helpers.oracles import paired_km
from sklearn.metrics import f1_score

from isogloss import Atlas, __version__, load
from isogloss.geo.distance import COORDINATES
from isogloss.models.folder import save
from isogloss.models.kinds.centroid_kind import Centroid
from isogloss.posts.sample import SAMPLE, SAMPLE_CAUTION

pytestmark = pytest.mark.usefixtures("few_languages")


def test_predictions_are_scored_as_scikit_learn_scores_them(isogloss, model):
    isogloss("predict", model, SAMPLE / "test.tsv", "-o", "out.csv")
    result = isogloss("evaluate", SAMPLE / "test.tsv", "out.csv", "--json")
    gold, found = pd.read_csv(SAMPLE / "test.tsv", sep="\t"), pd.read_csv("out.csv")
    km = paired_km(gold[COORDINATES], found[COORDINATES])
    f1 = f1_score(gold["region"], found["region"], average="macro")
    expected = {"n": len(gold), "macro_f1": f1, "mean_km": km.mean(), "median_km": np.median(km)}
    assert json.loads(result.out) == pytest.approx(expected)
    assert SAMPLE_CAUTION in result.err


@pytest.mark.parametrize("gold", ["gold.txt", "-"])
def test_an_area_gives_regions_to_points(isogloss, gold):
    posts = b'41.9\t12.5\t"uno\n45.4\t11.9\tdue\n'
    Path("gold.txt").write_bytes(posts)
    Path("found.csv").write_text("lat,lon\n42.0,12.5\n45.5,11.9\n")
    plain = isogloss("evaluate", gold, "found.csv", stdin=posts).out
    assert plain.split() == ["n", "2", "macro_f1", "-", "mean_km", "11.12", "median_km", "11.12"]
    with_area = isogloss("evaluate", gold, "found.csv", "--area", "italy", "--json", stdin=posts)
    assert json.loads(with_area.out)["macro_f1"] == 1


def test_training_on_a_boundary_of_one_s_own(isogloss):
    halves = [shapely.box(8, 47, 8.5, 47.5), shapely.box(8.5, 47, 9, 47.5)]
    names = {"half": ["West", "East"], "code": ["w", "e"]}
    geopandas.GeoDataFrame(names, geometry=halves, crs=4326).to_crs(2056).to_file("land.gpkg")
    others = [first + last for first in ("ha", "ge", "wi", "ko") for last in ("t", "nd", "ll", "sch", "ber")]
    Path("a.txt").write_text("".join(f"47.2\t8.2\tmiuch {word}\n" for word in others))
    Path("b.csv").write_text("text,region\n" + "".join(f"milch {word},east\n" for word in others))
    arguments = ["train", "a.txt", "b.csv", "--area", "land.gpkg", "-o", "model", "--metric", "median_km"]
    assert "--region-column" in isogloss(*arguments).err
    assert not isogloss(*arguments, "--region-column", "half").failed
    Path("land.gpkg").unlink()
    assert load("model").decoder.metric == "median_km"
    assert load("model").predict(["miuch", "milch"])["region"].tolist() == ["West", "East"]


def some_posts(count=200):
    return pd.read_csv(SAMPLE / "dev.tsv", sep="\t")[:count]


def test_points_alone_give_an_area_and_strays_are_listed_beside_the_model(isogloss):
    posts = some_posts()[["text", *COORDINATES]]
    posts.to_csv("clean.csv", index=False)
    posts.loc[3, COORDINATES], posts.loc[8, COORDINATES] = (0, 0), (40.7, -74.0)
    posts.to_csv("posts.csv", index=False)
    told = isogloss("train", "posts.csv", "-o", "model").err
    assert "Area: the land near the posts, in Italy" in told and "Standard language: it" in told
    assert "Set aside 2 of 200 posts" in told and "model.strays.tsv" in told
    strays = pd.read_csv("model.strays.tsv", sep="\t")
    assert strays[["file", "line"]].to_numpy().tolist() == [["posts.csv", 5], ["posts.csv", 10]]
    assert load("model").card.training_posts == 198

    isogloss("predict", "model", "posts.csv", "-o", "found.csv")
    for area in ([], ["--area", "IT"]):
        assert json.loads(isogloss("evaluate", "posts.csv", "found.csv", "--json", *area).out)["n"] == 200
    assert "would be lost" in isogloss("train", "clean.csv", "model.strays.tsv", "-o", "model").err
    assert not isogloss("train", "clean.csv", "--area", "IT", "-o", "model").failed
    assert not Path("model.strays.tsv").exists()


def test_labels_alone_give_a_model_with_no_map(isogloss):
    posts = some_posts()[["text", "region"]]
    posts.assign(region="of " + posts["region"]).to_csv("posts.csv", index=False)
    assert "Area: no map" in isogloss("train", "posts.csv", "-o", "model").err
    isogloss("predict", "model", "posts.csv", "-o", "found.csv")
    assert pd.read_csv("found.csv")[[*COORDINATES, "town"]].isna().all(axis=None)
    scores = json.loads(isogloss("evaluate", "posts.csv", "found.csv", "--json").out)
    assert scores["macro_f1"] > 0.3 and scores["mean_km"] is None
    assert load("model").card.gives == ["probabilities of regions", "explanations"]
    assert "has no map" in isogloss("predict", "model", "posts.csv", "--areas").err


def test_labels_that_name_italian_regions_give_the_same_map_in_every_front(isogloss):
    posts = some_posts().query("region in ('Lazio', 'Veneto', 'Sicilia')")
    posts = posts[["text"]].assign(region=posts["region"].str.lower())
    posts.to_csv("posts.csv", index=False)
    assert "the labels name in Italy. 3 regions" in isogloss("train", "posts.csv", "-o", "model").err
    by_command, by_python = load("model"), Atlas(shipped=False).fit(posts["text"], posts["region"]).model_
    assert by_command.area.regions == by_python.area.regions == ["lazio", "sicilia", "veneto"]
    assert by_command.area.outlines == by_python.area.outlines
    assert by_command.area.locate(np.array([[41.9, 12.5], [45.44, 12.25]]))[0].tolist() == [0, 2]


def test_every_option_of_train_reaches_the_trainer(isogloss, monkeypatch):
    def stop(inputs):
        given.append(inputs)
        raise SystemExit(0)

    given = []
    monkeypatch.setattr("isogloss.models.trainer.train", stop)
    posts = some_posts(40).assign(who=[f"writer {number % 9}" for number in range(40)])
    posts.rename(columns={"text": "said"}).to_csv("posts.csv", index=False)
    Path("more.csv").write_text("said,latitude\nuno,north\n")
    isogloss(
        *["train", "posts.csv", "--area", "italy", "-o", "model", "--balanced", "--handles"],
        *["--no-place-names", "--standard-language", "none", "--text-column", "said"],
        *["--author-column", "who", "--unlabelled", "more.csv", "--unlabelled", "posts.csv"],
    )
    [inputs] = given
    assert inputs.posts[["text", "author"]].to_numpy().tolist() == posts[["text", "who"]].to_numpy().tolist()
    assert list(inputs.unlabelled) == ["text", "author"]
    assert inputs.unlabelled["text"].tolist() == ["uno", *posts["text"]]
    assert inputs.balanced and inputs.reader.standard is None
    assert inputs.reader.reading.clean(["@ana a Napoli"])[0].split() == ["@ana", "a"]


@pytest.mark.parametrize("balanced", [False, True])
def test_predict_passes_balance_on(isogloss, model, balanced):
    isogloss("predict", model, SAMPLE / "test.tsv", "-o", "out.csv", f"--{'' if balanced else 'no-'}balanced")
    found = pd.read_csv("out.csv")
    assert (
        found["region"].tolist() == load(model).predict(found["text"], balanced=balanced)["region"].tolist()
    )


FILES = {
    "gold.csv": "id,text,region\n1,uno,Lazio\n2,due,Veneto\n",
    "short.csv": "id,region\n1,Lazio\n",
    "twice.csv": "id,region\n1,Lazio\n1,Veneto\n",
    "others.csv": "text,region\ndue,Veneto\nuno,Lazio\n",
    "unlabelled.csv": "text\nuno\ndue\n",
    "empty.csv": "",
    "cut.parquet": "PAR1",
}
FAULTS = {
    "train gold.csv --area italy -o new": "at least 5 different",
    "train unlabelled.csv --area italy -o new": "--label-column",
    "train unlabelled.csv -o new": "No post has a region or coordinates",
    "train gold.csv --region-column region -o new": "no area is given",
    "train gold.csv --standard-language ita -o new": "'ita' is none of",
    "train gold.csv --author-column who -o new": "no column 'who'",
    "train gold.csv --unlabelled empty.csv -o new": "empty.csv holds no posts",
    "evaluate gold.csv gold.csv --area bcms": "'Lazio' is not a region of bcms",
    "train empty.csv --area italy -o new": "empty.csv holds no posts",
    "train missing.csv --area italy -o new": "missing.csv",
    "train gold.csv --area itlay -o new": "Did you mean 'italy'",
    "train gold.csv --area gold.csv -o new": "holds no polygons",
    "train gold.csv --area bcms -o new": "'Lazio' is not a region of bcms",
    "train missing.csv --area itlay -o gold.csv": "gold.csv is a file",
    "train missing.csv --area itlay -o gold.csv/new": "gold.csv is a file",
    "train missing.csv --area itlay -o .": "current folder",
    "train missing.csv --area itlay -o ..": "not part of a model",
    "train gold.csv --area italy -o new --metric mean": "mean_km",
    "predict MODEL": "Give either",
    "predict MODEL gold.csv --text a": "Give either",
    "predict MODEL missing.csv": "missing.csv",
    "predict MODEL .": "Is a directory",
    "predict MODEL short.csv": "text",
    "predict MODEL cut.parquet": "cut.parquet",
    "predict MODEL --text caff\udce8": "not valid",
    "predict MODEL gold.csv -o gold.csv/out.csv": "gold.csv is a file",
    "predict gold.csv MODEL": "gold.csv is not a model folder",
    "predict missing --text a": "missing is not a model folder",
    "evaluate gold.csv short.csv": "1 predictions for 2 gold posts",
    "evaluate gold.csv twice.csv": "'1' is also on line 2",
    "evaluate gold.csv others.csv": "its prediction is for 'due'",
    "evaluate gold.csv unlabelled.csv": "holds no predictions",
    "evaluate unlabelled.csv gold.csv": "Nothing to score",
    "evaluate gold.csv empty.csv": "holds no predictions",
    "evaluate gold.csv missing.csv": "missing.csv",
}


@pytest.mark.parametrize("command", FAULTS, ids=ascii)
def test_bad_input_gets_a_message_and_changes_nothing(isogloss, model, command):
    for name, content in FILES.items():
        Path(name).write_text(content)
    result = isogloss(*(model if word == "MODEL" else word for word in command.split()))
    assert result.failed and FAULTS[command] in result.err and not result.out
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES


def test_a_model_with_no_map_gives_no_areas(isogloss, italy):
    save(Centroid(italy, np.array([42.0, 12.5])), "centroid")
    assert "Only `atlas` and `stack`" in isogloss("predict", "centroid", "--text", "a", "--areas").err


def test_the_version(isogloss):
    assert isogloss("--version").out == f"isogloss {__version__}\n"


def test_gold_that_train_accepts_is_scored_by_the_same_regions(isogloss):
    Path("found.csv").write_text("region\nAbruzzo\nValle d'Aosta\n")
    pd.DataFrame({"text": ["uno", "due"], "region": [0, 18]}).to_parquet("numbered.parquet")
    assert "by number" in isogloss("evaluate", "numbered.parquet", "found.csv").err
    Path("official.csv").write_text("text,region\nuno,ABRUZZO\ndue,Valle d'Aosta/Vallée d'Aoste\n", "utf-8")
    for arguments in (
        ["numbered.parquet", "found.csv", "--area", "italy"],
        ["official.csv", "found.csv"],
    ):
        assert json.loads(isogloss("evaluate", *arguments, "--json").out)["macro_f1"] == 1


def test_no_shipped_learns_from_the_user_s_posts_alone(isogloss):
    texts = [f"{word} {'ba' * number}" for number in range(1, 11) for word in ("daje", "ostrega")]
    pd.DataFrame({"text": texts, "region": ["Lazio", "Veneto"] * 10}).to_csv("posts.csv", index=False)
    assert not isogloss("train", "posts.csv", "-o", "model", "--no-shipped").failed
    card = load("model").card
    assert card.model_written is False and card.recipe["shipped"] is False


def test_a_file_with_no_header_is_trained_on_located_and_scored(isogloss):
    posts = some_posts(40)[["id", "region", "latitude", "longitude", "text"]]
    posts.to_csv("posts.txt", sep="\t", header=False, index=False)
    columns = ["--columns", "key,kind,north,east,text", "--id-column", "key"]
    labels = ["--label-column", "kind", "--latitude-column", "north", "--longitude-column", "east"]
    assert not isogloss("train", "posts.txt", "--area", "italy", "-o", "new", *columns, *labels).failed
    assert not isogloss("predict", "new", "posts.txt", "-o", "out.csv", *columns).failed
    assert pd.read_csv("out.csv", dtype="str")["id"].tolist() == posts["id"].astype("str").tolist()
    posts[::-1].to_csv("perfect.csv", index=False)
    scores = json.loads(isogloss("evaluate", "posts.txt", "perfect.csv", "--json", *columns, *labels).out)
    assert (scores["macro_f1"], scores["mean_km"]) == pytest.approx((1, 0))
    assert not isogloss("compare", "posts.txt", "perfect.csv", "out.csv", *columns, *labels).failed
