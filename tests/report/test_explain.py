import math

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from report.land import EAST, make_posts
from scipy.special import logit

import isogloss
from isogloss import draw_map
from isogloss.analysis.answers import answers
from isogloss.analysis.explanation import explain, region_pulls
from isogloss.analysis.support import regions_with_data
from isogloss.config.experiment import AtlasRecipe
from isogloss.drawing.frame import rings_of
from isogloss.drawing.heat import HeatMaps
from isogloss.drawing.surface import Surface
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.cell_building import build_cells
from isogloss.models.atlas.training import train_atlas
from isogloss.models.baselines import Centroid
from isogloss.models.folder import save
from isogloss.models.logreg import WordRegression
from isogloss.models.stack import Stack
from isogloss.models.targets import labels_of


def test_a_pull_is_the_change_in_a_regions_log_odds():
    # The masses become 0.25 * 6 + 0.25 * 2 = 2 against 0.5 * 1, from odds of 1 to 1.
    pulls = region_pulls(np.log([[6.0, 2, 1], [5, 5, 5]]), np.array([0.25, 0.25, 0.5]), np.eye(2)[[0, 0, 1]])
    assert pulls.ravel() == pytest.approx([math.log(4), -math.log(4), 0, 0])


def test_words_pull_towards_their_own_regions(atlas):
    explanation = explain(atlas, "Wibble wozza the eekle")
    wibble, _, the, eekle = explanation.words
    assert explanation.prediction.region == "West"
    assert (wibble.word, wibble.region, eekle.region) == ("Wibble", "West", EAST)
    assert wibble.pull == wibble.region_pull > abs(the.pull) and eekle.pull < 0


@given(st.text(max_size=30))
def test_any_text_is_explained_in_order(atlas, text):
    explanation, done = explain(atlas, text), 0
    for word in explanation.words:
        assert done <= word.start < word.end and explanation.text[word.start : word.end] == word.word
        assert math.isfinite(word.pull + word.region_pull)
        done = word.end


def test_the_words_and_the_rest_add_up_to_the_confidence(atlas):
    explanation = explain(atlas, "the wibble is nice")
    prior = atlas.predict([""])["p_West"][0]
    assert logit(prior) + explanation.together + explanation.rest == pytest.approx(
        logit(explanation.prediction.confidence), abs=0.02
    )
    alone = explain(atlas, "wibble")
    assert alone.together == pytest.approx(alone.words[0].pull)


def as_stored_without_flags(model, posts):
    """Older folders have the posts' own shares as their prior."""
    model.cells, model.has_posts = build_cells(model.area, *labels_of(posts, model.area), 18), None


@pytest.mark.parametrize("has_flags", [True, False])
@pytest.mark.parametrize("has_counts", [True, False])
def test_no_word_pulls_to_a_region_with_no_posts(land, tmp_path, has_counts, has_flags):
    models = []
    for posts in (make_posts(300, 0).query("region != 'West'"), make_posts(300, 0)):
        folder = tmp_path / str(len(posts))
        save(train_atlas(posts, None, land, AtlasRecipe(cells=18, shipped=False), "mean_km"), folder)
        models.append(model := isogloss.load(folder))
        if not has_counts:
            model.usage = None
        if not has_flags:
            as_stored_without_flags(model, posts)
    partial, whole = models
    assert regions_with_data(partial).tolist() == [region != "West" for region in land.regions]
    assert regions_with_data(whole).all()
    assert {word.region for word in explain(partial, "mumbo marra the sea").words} <= {"Middle", EAST, None}


def test_labels_with_no_map_are_explained_and_unspaced_letters_are_shown_once():
    texts = [
        f"{own}{other}{more}"
        for own in ("出租汽车", "计程的士")
        for other in "天地人山水火木"
        for more in "好坏多少"
    ]
    labels = pd.Series(["North"] * 28 + ["South"] * 28)
    posts = pd.DataFrame({"text": texts, "region": labels, "latitude": np.nan, "longitude": np.nan})
    model = train_atlas(posts, None, Area.of_labels(labels), AtlasRecipe(shipped=False), "mean_km")
    explanation = isogloss.explain(model, "出租汽车天好")
    assert explanation.table["word"].tolist() == ["出", "租", "汽", "车", "天好"]
    assert explanation.words[0].region == explanation.prediction.region == "North"
    with pytest.raises(InputError, match="no map"):
        explanation.plot()


def test_a_stack_is_explained_by_its_atlas(atlas, land):
    train, dev = make_posts(90, 0), make_posts(90, 5)
    centroid = Centroid.fit(train, land)
    stack = Stack.fit([centroid, atlas], train, dev, "mean_km", 0)
    assert explain(stack, "mumbo").words == explain(atlas, "mumbo").words
    for model in (centroid, Stack.fit([centroid], train, dev, "mean_km", 0)):
        with pytest.raises(InputError, match="Use an atlas"):
            explain(model, "mumbo")


def test_a_posts_colours_nest_around_its_region(atlas):
    heat = HeatMaps(atlas).of_post("eekle ezzit", answers(atlas, ["eekle ezzit"])[0])
    sizes = shapely.area(heat.bands)
    assert (np.diff(sizes) < 0).all() and sizes[-1] > 0
    assert 10 < heat.bands[-1].centroid.x < 11 and 10 < heat.line.centroid.x < 11


def test_the_rounded_line_holds_all_of_the_likely_area_and_little_more(atlas):
    for text in ("eekle ezzit", "wibble mumbo", "the sea"):
        exact = shapely.from_geojson(atlas.likely_areas([text])[0])
        line = HeatMaps(atlas).of_post(text, answers(atlas, [text])[0]).line
        assert line.contains(exact) and line.area < 1.2 * exact.area


def test_a_cell_smaller_than_a_pixel_keeps_its_mass():
    speck = shapely.box(0.5, 0.5, 0.50001, 0.50001)
    surface = Surface(np.array([shapely.box(0, 0, 0.1, 0.1), shapely.box(0.9, 0.9, 1, 1), speck]))
    density = surface.density(np.array([0.1, 0.1, 0.8]))
    assert surface.above(density, [density.max() / 2])[0].contains(speck)


def test_regions_with_islands_are_part_of_the_land(land):
    assert len(rings_of(shapely.geometrycollections(land.shapes))) == 4


@pytest.mark.parametrize(("name", "start"), [("m.png", b"\x89PNG"), ("m.SVG", b"<?xml"), ("m.pdf", b"%PDF")])
def test_the_ending_chooses_the_format_and_the_file_is_repeatable(atlas, tmp_path, name, start):
    drawn = []
    for _ in range(2):
        draw_map(atlas, "wibble $\\frac$ --> <script> 🙂 日本\x00", tmp_path / name)
        drawn.append((tmp_path / name).read_bytes())
    assert drawn[0] == drawn[1] and drawn[0].startswith(start) and b"<script>" not in drawn[0]


@pytest.mark.parametrize("by_regions", [False, True])
def test_the_picture_is_warm_on_the_right_side(atlas, land, tmp_path, by_regions):
    model = WordRegression.fit(make_posts(90, 0), land) if by_regions else atlas
    sides = []
    for text in ("wibble wozza", "eekle ezzit"):
        draw_map(model, text, tmp_path / "map.png")
        pixels = np.asarray(Image.open(tmp_path / "map.png"), dtype=int)[:-200]  # not the key
        sides.append(np.median(np.nonzero(pixels[..., 0] - pixels[..., 1] > 60)[1]) / pixels.shape[1])
    assert sides[0] < 0.42 and sides[1] > 0.68


def test_other_endings_are_refused(atlas, tmp_path):
    with pytest.raises(InputError, match=r"\.png, \.svg, \.pdf"):
        draw_map(atlas, "wibble", tmp_path / "map.docx")
    assert not list(tmp_path.iterdir())
