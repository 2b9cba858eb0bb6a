import pytest
from playwright.sync_api import expect
from report.finished import finished, moved, reported
from report.land import EAST, MARKUP, make_posts

from isogloss.models.logreg import WordRegression

expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser):
    """Opens an address. Afterwards, the page must have had no error, and asked for nothing from elsewhere."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))

    def open_page(address, width=1280):
        page.on("request", lambda sent: sent.url.startswith((address, "data:")) or faults.append(sent.url))
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(address)
        return page

    yield open_page
    assert not faults and page.evaluate("window.hacked") is None
    page.close()


def third_of_map(page, selector):
    """0, 1 or 2: the region in which the middle of a shape lies."""
    land, shape = (page.locator(name).bounding_box() for name in (".land", selector))
    longitude = 7.7 + 3.3 * (shape["x"] + shape["width"] / 2 - land["x"]) / land["width"]
    return int(longitude - 8)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("width", [1280, 360])
def test_typing_shows_the_map_and_a_word_its_own(visit, url, width):
    page = visit(url, width)
    page.get_by_role("textbox").press_sequentially("🙂 wibble wozza mumbo")
    expect(page.locator("#words")).to_have_text("🙂 wibble wozza mumbo")
    expect(page.locator("#region")).to_have_text("West")
    expect(page.locator("#place")).to_contain_text("Near ")
    expect(page.locator("#regions li").first).to_contain_text("West")
    expect(page.locator("#line-key")).to_have_text("80% area")
    assert third_of_map(page, "#point") == third_of_map(page, "#bands path:last-child") == 0
    expect(page.get_by_role("button", name="wibble")).to_have_class("towards")
    expect(page.get_by_role("button", name="mumbo")).to_have_class("away")

    page.get_by_role("button", name="mumbo").click()
    expect(page.locator("#line-key")).to_contain_text("isogloss")
    expect(page.locator("#subtitle")).to_contain_text("odds of Middle")
    expect(page.locator("#point")).to_be_hidden()
    assert third_of_map(page, ".line:not(.halo)") == 1 and fits(page)

    page.get_by_role("button", name="Whole post").click()
    expect(page.locator("#point")).to_be_visible()
    page.get_by_role("textbox").fill("🙂")
    expect(page.locator("#region")).to_have_text("No clue")
    expect(page.locator("#point")).to_be_hidden()
    page.get_by_role("textbox").fill("")
    expect(page.locator("#answer")).to_be_hidden()
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0


def test_markup_stays_text_on_the_page(visit, url):
    page, text = visit(url, 360), f"=1+1 eekle ezzit {MARKUP} {'x' * 200}"
    page.get_by_role("textbox").fill(text)
    expect(page.locator("#words")).to_have_text(text)
    expect(page.locator("#regions")).to_contain_text(EAST)
    assert page.locator("img, i, body script").count() == 0 and fits(page)


def test_a_model_of_regions_shades_regions(visit, serving, land):
    with serving(WordRegression.fit(make_posts(90, 0), land)) as server:
        page = visit(server.url)
        page.get_by_role("textbox").fill("eekle ezzit")
        expect(page.locator("#region")).to_have_text(EAST)
        assert third_of_map(page, "#bands path:last-child") == 2
        expect(page.locator("#reading")).to_be_hidden()
        expect(page.locator("#line-key")).to_be_hidden()


def test_the_report_fits_a_phone_and_runs_no_post(visit, tmp_path, land):
    dev = make_posts(9, 1).assign(text=MARKUP + "x" * 100)
    page = visit(reported(finished(tmp_path, land, {"centroid": moved(0.1)}, {"dev": dev})).as_uri(), 360)
    expect(page.locator("#mistakes td").first).to_contain_text(MARKUP)
    assert fits(page) and page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
