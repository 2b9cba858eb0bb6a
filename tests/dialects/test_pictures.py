import re

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from PIL import Image
from pyproj import Geod, Transformer

import isogloss

PRONOUNS = ["ik|ick", "ich"]


@pytest.fixture(scope="module")
def results(model):
    return [
        isogloss.variant_map(model, PRONOUNS),
        isogloss.variant_map(model, "wibble"),
        isogloss.regional_words(model),
        isogloss.dialect_areas(model, 3),
        isogloss.explain(model, "ik wibble"),
    ]


def test_every_result_draws_on_the_users_axes(results):
    figure = Figure(figsize=(9, 6))
    words, dialects = results[2:4]
    plots = [*(result.plot for result in results), dialects.plot_continuum]
    plots.append(lambda ax: words.plot_hot_spots("wibble", ax))
    for plot, axes in zip(plots, figure.subplots(2, 4).flat, strict=False):
        assert plot(ax=axes) is figure and axes.collections
    assert len(figure.axes) == 8 and figure.get_size_inches().tolist() == [9, 6]


def test_colours_lie_where_the_variants_lead_and_the_scale_is_true(results):
    found = results[0]
    figure = found.plot()
    figure.canvas.draw()
    pixels, [axes] = np.asarray(figure.canvas.buffer_rgba(), dtype=int), figure.axes
    pyplot.close(figure)
    project = Transformer.from_crs(4326, found.crs, always_xy=True).transform

    def redness(longitude):
        x, y = axes.transData.transform(project(longitude, 45.5)).astype(int)
        patch = pixels[::-1][y - 25 : y + 25, x - 10 : x + 10]
        return np.median(patch[..., 0] - patch[..., 2])

    assert redness(8.5) > 50 and redness(9.8) < -50 and redness(10.9) == 0
    metres = np.hypot(*np.subtract(project(8, 45), project(11, 46)))
    assert metres == pytest.approx(Geod(ellps="WGS84").inv(8, 45, 11, 46)[2], rel=1e-3)


def test_size_and_greyscale(results, tmp_path):
    for result in results:
        result.save(tmp_path / "map.png", size=(7.62, 6.35), greyscale=True)
        pixels = np.asarray(Image.open(tmp_path / "map.png"), dtype=int)[..., :3]
        assert pixels.shape[:2] == pytest.approx((750, 900), abs=1)
        assert np.ptp(pixels, axis=2).max() == 0


def test_vector_pictures_keep_their_text(results, tmp_path):
    results[0].save(tmp_path / "map.svg", title="<b> & $\\frac$")
    texts = re.findall(r">([^<]+)</text>", (tmp_path / "map.svg").read_text())
    assert "&lt;b&gt; &amp; $\\frac$" in texts and "Milan" in texts
    assert any(re.fullmatch(r"\d+ km", text) for text in texts)
    results[0].save(tmp_path / "map.pdf", scale_bar=False)
    assert b"/FontFile2" in (pdf := (tmp_path / "map.pdf").read_bytes()) and b"/Type3" not in pdf


@pytest.mark.parametrize("size", [0, 1000, (10, 10, 10), "wide", float("nan")])
def test_an_impossible_size_is_refused(results, tmp_path, size):
    with pytest.raises(isogloss.InputError, match="6 to 60 cm"):
        results[0].save(tmp_path / "map.png", size=size)
    assert not list(tmp_path.iterdir())
