import copy

import numpy as np
import pytest
import shapely
from helpers.survey_land import BORDER, EVERYWHERE, make_posts, train

import isogloss
from isogloss import InputError
from isogloss.geo.boundaries import build_area


def test_counts_are_authors_and_shares_are_the_planted_ones(model):
    table, posts = isogloss.variant_map(model, ["ik|ick", "ich"]).table, make_posts()
    assert list(table)[:7] == ["variant", "cell", "latitude", "longitude", "posts", "count", "share"]
    low = table[table["variant"] == "ik|ick"]
    assert low["count"].sum() == posts["author"][posts["text"].str.match("ic?k ")].nunique()
    assert low["posts"].sum() == len(posts)
    assert table.groupby("cell")["share"].sum().to_numpy() == pytest.approx(1, abs=1e-5)

    clear = low[(low["longitude"] - BORDER).abs() > 0.25]
    truth = np.where(clear["longitude"] < BORDER, 0.9, 0.1)
    assert (clear["share"] - truth).abs().mean() < (clear["count"] / clear["total"] - truth).abs().mean()
    assert ((clear["low"] <= truth) & (truth <= clear["high"])).mean() >= 0.9


def test_the_isogloss_runs_along_the_planted_border_and_empty_land_is_blank(model):
    areas = isogloss.variant_map(model, "ik|ick", "ich").areas.set_index("variant").geometry
    for latitude in (45.2, 45.5, 45.8):
        longitudes = [8.3, BORDER - 0.15, BORDER + 0.15, 10.1, 10.9]
        assert shapely.contains_xy(areas["ik|ick"], longitudes, latitude).tolist() == [1, 1, 0, 0, 0]
        assert shapely.contains_xy(areas["ich"], longitudes, latitude).tolist() == [0, 0, 1, 1, 0]


def test_one_word_shows_under_use_and_over_use(model):
    found = isogloss.variant_map(model, "wibble")
    assert found.table.query("longitude < 9")["lift"].quantile(0.1) > 1.3
    assert found.table.query("longitude > 9.5")["lift"].max() < 0.3
    assert shapely.contains_xy(found.areas.geometry[0], [8.5, 9.8], 45.5).tolist() == [True, False]


def test_writing_more_is_no_dialect(model):
    assert sum(not isogloss.variant_map(model, word).areas.empty for word in EVERYWHERE) <= 1


def test_variants_are_read_as_posts_are(model):
    typed = isogloss.variant_map(model, [" IK | 𝐢𝐜𝐤|ik|unheard|", "“Ich”"])
    assert typed.table["share"].equals(isogloss.variant_map(model, ["ik|ick", "ich"]).table["share"])
    assert typed.left_out == ["unheard"]


@pytest.mark.parametrize(
    ("variants", "cause"),
    [
        (["wibbel"], r"Too few posts have 'wibbel'.*wibble \(\d+\)"),
        (["ik ich"], "2 words"),
        (["ik", "ick|IK"], "Two of the variants read as 'ik'"),
        (["🙂"], "no word"),
        (["|"], "no word"),
        ([], "1 to 50"),
    ],
)
def test_what_cannot_be_mapped_is_refused(model, variants, cause):
    with pytest.raises(InputError, match=cause):
        isogloss.variant_map(model, variants)


def test_models_with_nothing_to_map_say_why(model, mapless):
    old = copy.copy(model)
    old.usage = None
    for without, cause in [(old, "Train it again"), (mapless, "no map"), (isogloss.Atlas(), "not fitted")]:
        with pytest.raises(InputError, match=cause):
            isogloss.variant_map(without, "ik")
        with pytest.raises(InputError, match=cause):
            isogloss.dialect_areas(without)


def test_layers_are_cut_at_the_180th_meridian(tmp_path):
    east, west = shapely.box(178.8, -18, 180, -17), shapely.box(-180, -18, -178.8, -17)
    (tmp_path / "isle.geojson").write_text(shapely.to_geojson(shapely.MultiPolygon([east, west])))
    posts = make_posts(300)
    posts["latitude"] -= 63
    posts["longitude"] = (posts["longitude"] + 170.9 + 180) % 360 - 180
    isle = train(posts, build_area(tmp_path / "isle.geojson"), 16)
    found, dialects = isogloss.variant_map(isle, ["ik|ick", "ich"]), isogloss.dialect_areas(isle, 2)
    for layer in (
        found.table,
        found.areas,
        dialects.areas,
        dialects.borders,
        isogloss.regional_words(isle).table,
    ):
        assert (np.abs(shapely.get_coordinates(layer.geometry)[:, 0]) <= 180).all()
        assert shapely.area(layer.geometry.dropna().to_numpy()).max() < 2
    assert shapely.contains_xy(found.areas.geometry[1], [179.3, -179.3], -17.5).tolist() == [False, True]
    for result in (found, dialects):
        result.save(tmp_path / "isle.png", size=8)
