import numpy as np
import pandas as pd
import pytest
import yaml
from helpers.finished import finished, moved
from helpers.land import EAST, REGIONS, make_posts
from hypothesis import given
from hypothesis import strategies as st

from isogloss.evaluation.result_paths import STEPS
from isogloss.models.catalogue import load_experiment
from isogloss.models.folder import save
from isogloss.report.contents import as_built
from isogloss.report.layouts import escaped
from isogloss.report.results import resolved_config, without_secrets
from isogloss.report.tables import errors_when_sure, f1_by_region, steps, telling_words

KM = 111.195  # a degree of latitude


def test_f1_by_region_skips_unlabelled_posts_and_absent_regions(tmp_path, land):
    dev = make_posts(5, 1).assign(region=["West", "West", "West", "Middle", None])
    guesses = moved(region=["West", "West", EAST, "West", "West"])
    table = f1_by_region(finished(tmp_path, land, {"logreg": guesses}, {"dev": dev}))
    assert table[["region", "n", "f1"]].to_numpy().tolist() == [
        ["Middle", 1, 0],
        ["West", 3, pytest.approx(2 / 3)],
    ]


def test_the_surest_posts_are_those_of_least_radius_or_else_most_confidence(tmp_path, land):
    north = np.array([4, 1, 3, 2])
    methods = {
        "knn": moved(north, radius_km=north, confidence=north),
        "logreg": moved(north, confidence=north),
    }
    table = errors_when_sure(finished(tmp_path, land, methods, {"dev": make_posts(4, 1)}), [0.25, 0.5, 1])
    assert list(table["mean_km"] / KM) == pytest.approx([1, 1.5, 2.5, 4, 3.5, 2.5], rel=1e-4)


@pytest.mark.parametrize(("method", "source"), [("atlas", "atlas"), ("knn", "word counts")])
def test_telling_words_are_each_regions_own(tmp_path, atlas, method, source):
    results = finished(tmp_path, atlas.area, {method: moved()}, {"dev": make_posts(3, 1)})
    save(atlas, tmp_path / "models" / "atlas")
    results.posts["train"].loc[0, "text"] += " film" * 200
    words = telling_words(results)
    assert set(words["method"]) == {source}
    assert {region: set(own.head(2)) for region, own in words.groupby("region")["word"]} == {
        region: set(own) for region, (_, own) in REGIONS.items()
    }
    assert "film" not in set(words["word"])


@pytest.fixture
def without_an_atlas(tmp_path, land):
    return finished(tmp_path, land, {"knn": moved()}, {"dev": make_posts(3, 1)})


def test_one_author_s_word_is_not_telling(without_an_atlas):
    posts = make_posts(300, 0).assign(author=[str(number % 60) for number in range(300)])
    posts.loc[posts["author"] == "0", "text"] += " zorblat"
    without_an_atlas.posts["train"] = posts
    words = set(telling_words(without_an_atlas)["word"])
    assert "wibble" in words and "zorblat" not in words


def test_posts_without_words_have_no_telling_ones(without_an_atlas):
    without_an_atlas.posts["train"] = make_posts(9, 0).assign(text="🙂")
    assert telling_words(without_an_atlas).empty


def test_steps_leave_out_methods_that_have_left_the_config(tmp_path, land):
    results = finished(tmp_path, land, {"centroid": moved()}, {"dev": make_posts(3, 1)})
    for step, seconds in {"train/centroid": 2, "train/knn": 9, "scores": 3}.items():
        path = tmp_path / "benchmarks" / f"{step}.tsv"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"s\tmax_rss\tcpu_time\n{seconds}\tNA\t1.5\n")
    (tmp_path / STEPS).write_text("scores.tsv\ntrain/centroid.tsv")
    table = steps(results)
    assert table[["step", "seconds"]].to_numpy().tolist() == [["scores", 3], ["train centroid", 2]]
    assert pd.isna(table["memory_mb"]).all()


@pytest.mark.parametrize(
    "changes", [{}, {"scale": 0.1}, {"methods": {"geobert": {"seeds": 3, "search": True}}}]
)
def test_the_saved_config_gives_the_same_experiment(changes):
    experiment = as_built(load_experiment(changes))
    again = as_built(load_experiment(yaml.safe_load(resolved_config(experiment))))
    assert again == experiment.model_copy(update={"scale": 1})


def test_addresses_lose_their_passwords_and_queries():
    text = "train: ['https://me:p@ss@host.example/a.tsv?token=1,2', http://host.example/b?sig=3]\nwhy: a?b"
    assert without_secrets(text) == "train: ['https://host.example/a.tsv', http://host.example/b]\nwhy: a?b"


@given(st.text(st.sampled_from("ab \n\\{}$&#^_%~[]*<")))
def test_escaped_text_has_no_live_latex(text):
    rest = escaped(text)
    for command in ("textbackslash", "textasciitilde", "textasciicircum", "textless"):
        rest = rest.replace(f"\\{command}{{}}", "")
    for safe in [*(f"{{{sign}}}" for sign in "[]*"), *(f"\\{sign}" for sign in "{}$&#_%")]:
        rest = rest.replace(safe, "")
    assert set(rest) <= set("ab ")
