import numpy as np
import pytest
import shapely
from helpers.land import make_posts
from PIL import Image

from isogloss import draw_map
from isogloss.dialects.explanation import answers
from isogloss.dialects.post_map import HeatMaps
from isogloss.errors import InputError
from isogloss.models.kinds.logreg_kind import WordRegression


def test_a_posts_colours_nest_around_its_region(atlas):
    heat = HeatMaps(atlas).of_post("eekle ezzit", answers(atlas, ["eekle ezzit"])[0])
    sizes = shapely.area(heat.bands)
    assert (np.diff(sizes) < 0).all() and sizes[-1] > 0
    assert 10 < heat.bands[-1].centroid.x < 11 and 10 < heat.line.centroid.x < 11


def test_the_rounded_line_holds_all_of_the_likely_area_and_little_more(atlas):
    maps = HeatMaps(atlas)
    for text in ("eekle ezzit", "wibble mumbo", "the sea"):
        exact = shapely.from_geojson(atlas.likely_areas([text])[0])
        line = maps.of_post(text, answers(atlas, [text])[0]).line
        assert line.contains(exact) and line.area < 1.2 * exact.area


@pytest.mark.parametrize(("name", "start"), [("m.png", b"\x89PNG"), ("m.SVG", b"<?xml"), ("m.pdf", b"%PDF")])
def test_the_ending_chooses_the_format_and_the_file_is_repeatable(atlas, tmp_path, name, start):
    drawn = []
    for _ in range(2):
        draw_map(atlas, "wibble $\\frac$ --> <script> 🙂 日本\x00", tmp_path / name, size=6)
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
