import csv
import hashlib
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers.finished import finished, moved, reported
from helpers.land import EAST, MARKUP, across_the_meridian, make_posts, without_points
from matplotlib.figure import Figure

from isogloss.evaluation.scores import SCORES
from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES
from isogloss.posts.sample import MODEL_WRITTEN, SAMPLE_CAUTION
from isogloss.report import figures

FORMULA = '=HYPERLINK("x") 100% \\input{secret}'

pytestmark = pytest.mark.xdist_group("report")


def read(page):
    return BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")


def rows(page, table):
    return [[cell.get_text() for cell in row("td")] for row in page.find(id=table)("tr") if row("td")]


def as_read(text):
    """Models do not read quotation marks."""
    return " ".join(text.replace('"', " ").split())


def pictures(page):
    return {image.find_parent("figure")["id"] for image in page("img")}


@pytest.fixture(scope="module")
def full(tmp_path_factory, land):
    test = make_posts(30, 2)
    test.loc[:1, "text"] = [MARKUP, FORMULA]
    # 0.1 degrees of latitude are 11.12 km.
    off = np.r_[0.5, 0.4, np.full(28, 0.1)]
    methods = {
        "geobert": moved(1.0),
        "geobert.seed2": moved(2.0),
        "landed": moved(off, confidence=1 - off),
    }
    recipes = {"geobert": {"seeds": 2}, "landed": {"kind": "rectified", "base": "geobert"}}
    held_out = {"dev": make_posts(30, 1), "test": test}
    folder = tmp_path_factory.mktemp("full")
    settings = {"run": ["geobert", "landed"], "methods": recipes, "contact": "me@example.org"}
    reported(finished(folder, land, methods, held_out, MODEL_WRITTEN, **settings))
    return folder


def test_the_page_shows_scores_with_intervals_and_every_figure(full):
    page = read(full / "report.html")
    assert [row[0] for row in rows(page, "scores")] == ["landed", "geobert", "geobert.seed2"] * 2
    assert rows(page, "scores")[1] == ["geobert", "1.0000 1.0000–1.0000", *["111.20 111.20–111.20"] * 2]
    assert [card.b.text for card in page.select(".headlines .card")] == ["1.0000", "13.71", "11.12"]
    assert rows(page, "seeds")[0][:3] + rows(page, "seeds")[0][4:5] == [
        "geobert",
        "dev",
        "2",
        "166.79 ± 78.63",
    ]
    assert rows(page, "transformers")[0] == ["geobert", "1", "4e-05", "8"]
    assert pictures(page) == {path.stem for path in (full / "report/figures").iterdir()}
    assert len(pictures(page)) == 8
    assert rows(page, "data")[0][2] == hashlib.sha256((full / "posts/train.parquet").read_bytes()).hexdigest()
    assert not page.find(id="published")


def test_the_page_needs_nothing_else_and_names_no_contact(full):
    page = read(full / "report.html")
    assert not page(["script", "link", "iframe"])
    assert all(tag["src"].startswith("data:") for tag in page(src=True))
    assert all(tag["href"].startswith("#") and page.find(id=tag["href"][1:]) for tag in page(href=True))
    assert "url(" not in page.style.text and "me@example.org" not in page.text


def test_markup_and_formulas_stay_text(full):
    page = read(full / "report.html")
    assert [row[0] for row in rows(page, "mistakes")[:2]] == [as_read(MARKUP), as_read(FORMULA)]
    assert rows(page, "region_f1")[0][0] == EAST
    with (full / "report/tables" / "mistakes.tsv").open(encoding="utf-8") as file:
        assert [row["text"] for row in csv.DictReader(file, delimiter="\t")][:2] == [
            as_read(MARKUP),
            f"'{as_read(FORMULA)}",
        ]
    latex = (full / "report/tables" / "mistakes.tex").read_text(encoding="utf-8")
    assert r"100\% \textbackslash{}input\{secret\}" in latex


def test_the_samples_scores_are_labelled_wherever_they_go(full):
    assert SAMPLE_CAUTION in read(full / "report.html").header.text
    for name in ("scores", "seeds", "region_f1", "surest"):
        for ending in ("tsv", "tex"):
            assert MODEL_WRITTEN in (full / "report/tables" / f"{name}.{ending}").read_text(encoding="utf-8")


def test_the_opening_sentence_the_cards_and_the_table_name_one_winner(tmp_path, land):
    def good_on(best):
        return lambda posts, split: moved(0.1 if split == best else 0.5)(posts, split)

    held_out = {"dev": make_posts(30, 1), "test": make_posts(30, 2)}
    methods = {"knn": good_on("dev"), "centroid": good_on("test")}
    page = read(reported(finished(tmp_path, land, methods, held_out)))
    assert page.h1.find_next("p").text == (
        "centroid is best, with a mean error of 11.12 km on 30 test posts, "
        "and its lead over knn is certain at the 95% level."
    )
    table = page.find(id="scores").tbody
    for card, name in zip(page.select(".headlines .card"), SCORES, strict=True):
        [bold] = table.select(f"td.{name} b")
        assert (card.b.text, list(card.stripped_strings)[-1]) == (bold.text, bold.find_parent("tr").td.text)
    assert [row[0] for row in rows(page, "scores")] == ["centroid", "knn", "knn", "centroid"]


def test_no_file_of_the_report_quotes_an_address(tmp_path, land):
    dev = make_posts(9, 1).assign(text="ciao @qzarvik xkrydd@cqyjux.org +39 333 7654321 www.pfyqgj.org bella")
    page = read(reported(finished(tmp_path, land, {"centroid": moved(0.1)}, {"dev": dev})))
    assert {row[0] for row in rows(page, "mistakes")} == {"ciao bella"}
    for path in (tmp_path / "report" / "tables").iterdir():
        assert not re.search("qzarvik|xkrydd|333 7654321|pfyqgj", path.read_text(encoding="utf-8"))


def test_3000_labels_with_no_map_give_a_short_page(tmp_path):
    names = [f"Place {number:04d}" for number in range(3000)]
    dev = without_points(make_posts(3030, 1)).assign(region=[*names, *[names[-1]] * 20, *["Unheard of"] * 10])
    guesses = dev[["id", *COORDINATES]].assign(region=[*names, *[names[0]] * 30], confidence=0.5)
    results = finished(tmp_path, Area.of_labels(names), {"logreg": lambda *_: guesses}, {"dev": dev})
    page = read(reported(results))
    assert pictures(page) == {"confusion"} and page.text.count("labels with no map") == 1
    assert f"logreg has a macro F1 of {(2998 + 2 / 32 + 2 / 22 + 0) / 3001:.4f}" in page.header.text
    assert len(rows(page, "region_f1")) == 100 and rows(page, "region_f1")[-1] == ["Unheard of", "10", "0.00"]
    assert rows(page, "confusions") == [
        [names[-1], names[0], "20", "95%"],
        ["Unheard of", names[0], "10", "100%"],
    ]
    by_region = pd.read_csv(tmp_path / "report/tables/region_f1.tsv", sep="\t")
    assert by_region["f1"].mean() == pytest.approx(results.scores["macro_f1"][0])


def test_maps_across_the_meridian_show_the_land_and_not_the_globe(tmp_path):
    area, dev = across_the_meridian(tmp_path, make_posts(30, 1))
    dev.loc[0, "region"] = "Unheard of"
    at_sea = moved(1.0, region="Middle", longitude=-179.9)
    methods = {"centroid": at_sea, "landed": moved(0.01, region="Middle", longitude=179.9)}
    recipes = {"landed": {"kind": "rectified", "base": "centroid"}}
    results = finished(tmp_path, area, methods, {"dev": dev}, methods=recipes)
    for draw in (figures.errors, figures.region_errors, figures.rectification):
        draw(figure := Figure(), results)
        assert np.ptp(figure.axes[0].get_xlim()) < 400_000  # metres
    assert len(pictures(read(reported(results)))) == 5


def test_regions_alone_give_no_distances(tmp_path, land):
    dev = make_posts(30, 1).assign(latitude=np.nan, longitude=np.nan)
    guesses = moved(region="West", confidence=np.linspace(0.4, 0.98, 30))
    page = read(reported(finished(tmp_path, land, {"logreg": guesses}, {"dev": dev})))
    assert pictures(page) == {"confusion"}
    assert page.text.count("have no coordinates") == 1
    assert [card.b.text for card in page.select(".headlines .card")] == ["0.1667"]
    assert rows(page, "mistakes")[0][1:] == [EAST, "West", "98%"]
    assert SAMPLE_CAUTION not in page.text


def test_without_test_labels_dev_is_shown(tmp_path, land):
    blind = make_posts(12, 2).assign(region=None, latitude=np.nan, longitude=np.nan).astype({"region": "str"})
    held_out = {"dev": make_posts(30, 1), "test": blind}
    page = read(reported(finished(tmp_path, land, {"centroid": moved(0.1)}, held_out)))
    assert "the test posts have no labels" in page.header.text
    assert [row[1] for row in rows(page, "region_f1")] == ["10"] * 3
    assert "None of these methods says how sure it is." in page.text
    assert not page.find(id="Training")


@pytest.mark.parametrize("labelled", [True, False])
def test_a_single_post_is_enough(tmp_path, land, labelled):
    dev = make_posts(1, 1)
    dev = (
        dev
        if labelled
        else dev.assign(region=None, latitude=np.nan, longitude=np.nan).astype({"region": "str"})
    )
    page = read(reported(finished(tmp_path, land, {"centroid": moved()}, {"dev": dev})))
    assert bool(page.find(id="scores")) == labelled
    assert not page.find(id="mistakes")
