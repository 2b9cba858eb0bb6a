"""The page in Chromium. The made-up land's three regions lie in a row, from 8 to 11 degrees east."""

import copy
import json
import re
from dataclasses import replace

import numpy as np
import pytest
import shapely
from helpers import survey_land
from helpers.finished import finished, moved, reported
from helpers.land import EAST, MARKUP, across_the_meridian, make_posts, without_points
from playwright.sync_api import expect

import isogloss
from isogloss.config.experiment import AtlasRecipe
from isogloss.geo.area import Area
from isogloss.models.atlas.train import train_atlas
from isogloss.models.declaration import TrainingInputs
from isogloss.models.kinds.centroid_kind import Centroid
from isogloss.models.kinds.logreg_kind import WordRegression
from isogloss.models.trainer import train
from isogloss.posts.read import read_posts
from isogloss.posts.sample import SAMPLE

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def surveyed():
    return survey_land.the_model()


@pytest.fixture(scope="module")
def sample(italy):
    posts = read_posts([SAMPLE / "dev.tsv"], italy)
    return train(TrainingInputs(AtlasRecipe(cells=24, shipped=False), posts, italy))


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def middle(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def width_of(page, selector):
    return page.locator(selector).bounding_box()["width"]


def longitude(page, selector):
    land = page.locator("#land").bounding_box()
    return 7.7 + 3.3 * (middle(page, selector)[0] - land["x"]) / land["width"]


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def saved(page, label):
    with settled(page).expect_download() as download:
        button(page, label).click()
    return download.value.path().read_bytes()


@pytest.mark.parametrize("width", [1280, 360])
def test_typing_shows_the_map_and_a_word_its_own(visit, width):
    page = visit(width=width)
    page.keyboard.type("🙂 wibble, wozza mumbo!")
    expect(page.locator("#pieces")).to_have_text("🙂 wibble, wozza mumbo!")
    expect(page.locator("#pieces button")).to_have_text(["wibble", "wozza", "mumbo"])
    expect(page.locator("#region")).to_have_text("West")
    expect(page.locator("#place")).to_contain_text("Near ")
    expect(page.locator("#regions li").first).to_contain_text("West")
    expect(page.locator("#key")).to_contain_text("80% area")
    assert longitude(page, "#point") < 9 and longitude(page, "#fills path:last-child") < 9
    expect(button(page, "wibble")).to_contain_class("towards")
    expect(button(page, "mumbo")).to_contain_class("away")

    button(page, "mumbo").click()
    expect(page.locator("#key")).to_contain_text("isogloss")
    expect(page.locator("#point")).to_be_hidden()
    assert 9 < longitude(page, "#lines path") < 10 and fits(page)

    button(page, "Close word").click()
    expect(page.locator("#point")).to_be_visible()
    expect(button(page, "mumbo")).to_be_focused()
    page.locator("#text").fill("")
    expect(page.locator("#answer")).to_be_hidden()
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0


def test_the_text_is_shown_as_read_and_with_the_rest(visit, atlas):
    page, explained = visit(fragment="#text=@someone+wibble+sea"), isogloss.explain(atlas, "wibble sea")
    expect(page.locator("#pieces")).to_have_text("wibble sea")
    expect(page.locator("#changed")).to_be_visible()
    shown = re.findall(r"by ([\d,.]*\d)", page.locator("#sums").inner_text())
    factors = [float(number.replace(",", "")) for number in shown]
    assert factors == pytest.approx(np.exp([explained.together, explained.rest]), rel=0.05)


def test_reload_and_back_keep_the_view_and_no_address_holds_the_text(visit, site):
    page = visit()
    page.keyboard.type("wibble & mumbo #1")
    expect(page.locator("#pieces")).to_contain_text("1")
    button(page, "mumbo").click()
    button(page, "Zoom in").click()
    zoomed = width_of(settled(page), "#land")
    expect(page).to_have_url(re.compile("[#&]at="))  # the address follows a zoom after a short rest
    page.reload()
    expect(page.locator("#title")).to_have_text("Where “mumbo” is used")
    expect(page.locator("#text")).to_have_value("wibble & mumbo #1")
    assert width_of(page, "#land") == pytest.approx(zoomed, rel=0.01)
    button(page, "Words").click()
    page.go_back()
    expect(button(page, "mumbo")).to_have_attribute("aria-pressed", "true")
    page.go_back()
    expect(page.locator("#point")).to_be_visible()
    assert not [path for path in site.requested if b"mumbo" in path]


def test_a_mangled_address_gives_a_working_page(visit):
    page = visit(fragment="#view=constructor&text=wibble%E0%A4&k=x&at=NaN_1&region=nowhere")
    expect(page.locator("#region")).to_have_text("West")


def test_escape_leaves_a_words_map_and_the_focus_stays(visit):
    page = settled(visit(fragment="#text=wibble+mumbo"))
    page.locator("#text").focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#title")).to_contain_text("mumbo")
    page.keyboard.press("Escape")
    expect(page.locator("#point")).to_be_visible()
    expect(button(page, "mumbo")).to_be_focused()


def test_variants_are_drawn_with_each_cells_counts(visit, surveyed):
    page, rows = visit(surveyed), isogloss.variant_map(surveyed, ["ik|ick", "ich"]).rows
    button(page, "Variants").click()
    page.locator("#variants").fill("ik | ick | ikke, ich")
    totals = rows.groupby("variant", sort=False)["count"].sum()
    expect(page.locator("#totals li > :last-child")).to_have_text([str(total) for total in totals])
    expect(page.locator("#left-out")).to_contain_text("ikke")
    assert (
        longitude(page, "#fills path >> nth=0") < survey_land.BORDER < longitude(page, "#fills path >> nth=3")
    )
    for site in (3, 20):
        page.mouse.move(*middle(page, f"#cells path >> nth={site}"))
        first, second = rows[rows["cell"] == rows["cell"][site]]["count"]
        expect(page.locator("#tip")).to_contain_text(re.compile(rf"ikke: {first}\D.*ich: {second}"))
    assert len(json.loads(saved(page, "GeoJSON"))["features"]) == len(rows)
    page.locator("#variants").fill("ik wibbel")
    expect(page.locator("#problem")).to_contain_text("nearest spellings, with their posts: wibble")
    expect(page.locator("#fills path")).to_have_count(0)


def test_words_can_be_searched_and_mapped(visit, surveyed):
    page = settled(visit(surveyed, "#view=words", width=360))
    planted = {*survey_land.WESTERN, *survey_land.EASTERN, "ik", "ick", "ich"}
    regional = isogloss.regional_words(surveyed).rows.query("q <= 0.05")["word"].tolist()
    assert (
        page.locator("#rows button").all_inner_texts() == regional and planted <= {*regional} and fits(page)
    )
    assert {regional[0]} <= {*page.locator("#labels .word").all_text_contents()} <= {*regional}
    page.locator("#search").fill("BAMO")
    expect(page.locator("#rows tr")).to_have_text([re.compile("bamonot regional")])
    page.locator("#search").fill("w")
    page.get_by_label("Region", exact=True).select_option("West")
    expect(page.locator("#rows button")).to_have_count(4)
    button(page, "wump").click()
    expect(page.locator("#title")).to_have_text("Where “wump” is used")
    page.locator("#search").fill(".*(")
    expect(page.locator("#found")).to_contain_text("None is found")


def test_the_number_of_dialect_areas_can_be_chosen(visit, surveyed):
    page = visit(surveyed, "#view=dialects&k=2")
    expect(page.locator("#areas li")).to_have_count(2)
    assert longitude(page, "#lines .firm") == pytest.approx(survey_land.BORDER, abs=0.2)
    page.get_by_label("How many").select_option("4")
    expect(page.locator("#fills path")).to_have_count(4)
    areas = json.loads(saved(page, "GeoJSON"))["features"]
    assert [area["properties"]["dialect"] for area in areas] == [1, 2, 3, 4]
    page.go_back()
    expect(page.locator("#title")).to_have_text("2 dialect areas")


def test_a_text_is_saved_as_a_picture_and_as_geojson(visit, atlas):
    page = visit(fragment="#text=eekle+ezzit")
    assert saved(page, "PNG").startswith(b"\x89PNG")
    point, area = (
        shapely.geometry.shape(one["geometry"]) for one in json.loads(saved(page, "GeoJSON"))["features"]
    )
    assert point.x == pytest.approx(atlas.predict(["eekle ezzit"])["longitude"][0])
    assert area.equals(shapely.from_geojson(atlas.likely_areas(["eekle ezzit"])[0]))


def test_the_map_zooms_and_pans_by_mouse_and_keys(visit):
    page = settled(visit(fragment="#text=wibble"))
    whole, (x, y) = width_of(page, "#land"), middle(page, "#point")
    page.mouse.move(x, y)
    page.mouse.wheel(0, -300)
    expect(page).to_have_url(re.compile("at="))
    assert width_of(page, "#land") == pytest.approx(2 * whole, rel=0.02)
    assert middle(page, "#point") == pytest.approx((x, y), abs=1)
    page.mouse.down()
    page.mouse.move(x + 50, y + 20)
    page.mouse.up()
    assert middle(page, "#point") == pytest.approx((x + 50, y + 20), abs=1)
    for key in ("0", "ArrowLeft"):
        page.keyboard.press(key)
    assert middle(page, "#point") == pytest.approx((x + 30, y), abs=1)
    expect(page.locator("#tip")).to_contain_text("training posts")


def test_a_phone_has_a_full_line_a_clear_dot_and_counts_on_a_tap(visit):
    page = settled(visit(fragment="#text=wibble", width=360, has_touch=True))
    style = "line => [getComputedStyle(line).vectorEffect, parseFloat(getComputedStyle(line).strokeWidth)]"
    assert page.locator("#outline").evaluate(style) == ["non-scaling-stroke", pytest.approx(1.6)]
    dot = shapely.Point(middle(page, "#point")).buffer(width_of(page, "#point") / 2)
    boxes = [label.bounding_box().values() for label in page.locator("#labels text").all()]
    assert boxes and not any(dot.intersects(shapely.box(x, y, x + w, y + h)) for x, y, w, h in boxes)
    page.locator("#map").tap()
    expect(page.locator("#tip")).to_contain_text("likely")


def test_the_dark_theme_is_dark_and_brightest_where_likeliest(visit):
    page = settled(visit(fragment="#text=wibble", color_scheme="dark"))

    def lightness(selector, part):
        colour = page.locator(selector).evaluate(f"shown => getComputedStyle(shown).{part}")
        return np.mean([*map(int, re.findall(r"\d+", colour))])

    assert lightness("body", "backgroundColor") < 50 and lightness("body", "color") > 200
    assert lightness("#fills path:last-child", "fill") > 2 * lightness("#fills path:first-child", "fill")


def test_foreign_text_gibberish_and_the_standard_language_are_named(visit, sample):
    page = visit(sample)
    for text in ("I really do not want to go out with them tonight", "sdkfj qwpxoi zxmcn", "🙂"):
        page.locator("#text").fill(text)
        expect(settled(page).locator("#place")).to_contain_text("not in a language of the training posts")
        expect(page.locator("#point")).to_be_hidden()
    page.locator("#text").fill("Oggi il governo ha approvato la nuova legge di bilancio")
    expect(page.locator("#standard")).to_contain_text("standard Italian")
    page.locator("#text").fill("Stasira nun aju vogghia di nesciri")
    expect(settled(page).locator("#standard")).to_be_hidden()


def test_an_unseen_word_has_no_map_and_the_post_stays(visit):
    page = visit(fragment="#text=wibble+the+sea+xylofonzo")
    expect(page.locator("#pieces .rare")).to_have_text(["xylofonzo"])
    button(page, "xylofonzo").click()
    expect(page.locator("#title")).to_contain_text("not seen in the posts")
    expect(page.locator("#fills path, #lines path")).to_have_count(0)
    expect(page.locator("#region")).to_have_text("West")
    expect(button(page, "PNG")).to_be_disabled()


def test_a_baseline_says_under_its_name_that_it_ignores_the_text(visit, land):
    page = visit(Centroid(land, np.array([45.5, 9.5])), "#text=wibble", name="mine")
    expect(page.locator(".warning")).to_contain_text("mine (centroid) ignores the text")
    expect(page.locator("#region")).to_have_text("Always Middle")
    expect(page.locator("#key")).not_to_contain_text("best guess")
    button(page, "Dialect areas").click()
    expect(page.locator("#problem")).to_contain_text("mine (centroid) counts no words")


def test_a_model_of_regions_shades_regions_and_claims_no_point(visit, land):
    page = visit(WordRegression.fit(make_posts(90, 0), land), "#text=eekle+ezzit")
    expect(page.locator("#region")).to_have_text(EAST)
    expect(page.locator("#limits")).to_contain_text("logreg cannot show a place within a region")
    assert longitude(page, "#fills path:last-child") > 10
    for part in ("#reading", "#point", "#place"):
        expect(page.locator(part)).to_be_hidden()
    page.locator("#text").fill("🙂")
    expect(page.locator("#region")).to_have_text("No clue")
    expect(page.locator("#fills path")).to_have_count(0)


def test_an_atlas_says_that_it_is_model_written_or_has_no_counts(visit, atlas):
    older = copy.copy(atlas)
    older.usage, older.card = None, replace(atlas.card, model_written=True)
    page = visit(older, "#text=wibble")
    expect(page.locator(".warning")).to_contain_text("model-written")
    expect(page.locator("#pieces")).to_have_text("wibble")
    expect(page.locator("#pieces button")).to_have_count(0)
    button(page, "Variants").click()
    expect(page.locator("#problem")).to_contain_text("no word counts. Train it again")


def test_a_model_with_no_map_shows_its_regions(visit):
    posts = without_points(make_posts(300, 0))
    page = visit(
        train_atlas(posts, None, Area.of_labels(posts["region"]), AtlasRecipe(shipped=False), "mean_km")
    )
    expect(page.locator("#bars li")).to_have_count(3)
    expect(page.locator("#map")).to_be_hidden()
    page.locator("#text").fill("mumbo marra")
    expect(page.locator("#bars li").first).to_contain_text(re.compile("Middle.*%"))
    assert b"Middle" in saved(page, "CSV")
    button(page, "mumbo").click()
    expect(page.locator("#bars li").first).to_have_text(
        f"Middle{posts['text'].str.contains('mumbo').sum()} of 100"
    )


def test_an_area_across_the_180th_meridian_is_drawn_whole(visit, tmp_path):
    area, posts = across_the_meridian(tmp_path, make_posts(300, 0))
    page = visit(
        train_atlas(posts, None, area, AtlasRecipe(cells=12, shipped=False), "mean_km"), "#text=eekle"
    )
    expect(page.locator("#place")).to_contain_text("° W")
    assert all(10 < longitude(page, part) < 11 for part in ("#point", "#outline", "#fills path:last-child"))


def test_an_old_answer_does_not_stay_while_the_server_is_paused(visit, site):
    page = settled(visit(fragment="#text=wibble"))
    site.is_paused = True
    page.locator("#text").fill("eekle")
    page.locator("#text").fill("mumbo")
    expect(page.locator("#waiting")).to_contain_text("Waiting for the server")
    expect(page.locator("#answer")).to_be_hidden()
    expect(page.locator("#fills path")).to_have_count(0)
    site.is_paused = False
    assert settled(page).locator("#region").inner_text() == "Middle"

    page.route("**/view", lambda route: route.abort())
    page.locator("#text").fill("wibble")
    expect(page.locator("#problem")).to_contain_text("did not answer")
    expect(page.locator("#answer")).to_be_hidden()


def test_another_model_on_the_same_port_brings_its_own_map(visit, site, sample):
    page = settled(visit(fragment="#text=wibble"))
    site.serve(sample)
    page.locator("#text").fill("Stasira nun aju vogghia di nesciri")
    expect(page.locator(".brand")).to_contain_text("Italy")
    expect(page.locator("#pieces")).to_have_text("Stasira nun aju vogghia di nesciri")


def test_a_text_past_the_limit_is_refused_and_not_cut(visit):
    page = settled(visit(fragment="#text=wibble"))
    page.locator("#text").fill("mumbo " * 2000)
    expect(page.locator("#problem")).to_contain_text("12,000 characters. This page reads up to 5,000")
    expect(page.locator("#answer")).to_be_hidden()
    assert len(page.locator("#text").input_value()) == 12_000
    page.locator("#text").fill("mumbo 🙂".ljust(5000))  # 5,001 by the browser's count
    expect(page.locator("#region")).to_have_text("Middle")


def test_markup_stays_text_on_the_page(visit, atlas):
    page, text = visit(width=360, name=MARKUP), f"=1+1 eekle ezzit {MARKUP} {'x' * 200}"
    page.locator("#text").fill(text)
    expect(page.locator("#pieces")).to_have_text(atlas.reading.clean([text])[0])
    expect(page.locator("#regions")).to_contain_text(EAST)
    assert b"'=1+1" in saved(page, "CSV")
    for view in ("Words", "Dialect areas", "Variants"):
        assert settled(page).locator("img, i, body script").count() == 0 and fits(page)
        button(page, view).click()
    page.locator("#variants").fill("<i>eekle</i>")
    expect(page.locator("#problem")).to_contain_text("<i>eekle</i>")


def test_the_report_fits_a_phone_and_runs_no_post(visit, tmp_path, land):
    dev = make_posts(9, 1).assign(text=MARKUP + "x" * 100)
    page = visit(
        reported(finished(tmp_path, land, {"centroid": moved(0.1)}, {"dev": dev})).as_uri(), width=360
    )
    expect(page.locator("#mistakes td").first).to_contain_text("<script>window.hacked=1</script>")
    assert fits(page) and page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
