import json

import numpy as np
import pytest
import shapely

from isogloss.errors import InputError
from isogloss.geo.distance import COORDINATES, haversine
from isogloss.models.atlas.calibration import at_lengths

NO_EVIDENCE = ["", " \n", "🙂🙂", "?!", "12345", "[USER] [URL]", "https://example.org/daje", "ᚠᚢᚦᚨ", "\ud83d"]


@pytest.fixture(params=["atlas", "stack"])
def model(request, models):
    return models[request.param]


def test_a_text_with_no_evidence_says_so_and_gets_the_prior(model, sample):
    table = model.predict(NO_EVIDENCE)
    assert not table["evidence"].any() and not table["confidence"].any()
    assert table["radius_km"].min() > 300
    shares = sample["train"]["region"].value_counts(normalize=True)
    np.testing.assert_allclose(table["p_" + shares.index], [shares] * len(table), atol=0.01)
    assert model.predict(["daje 🙂"])["evidence"].all()


@pytest.mark.parametrize("metric", ["mean_km", "median_km"])
def test_points_are_on_land_and_the_radius_holds_four_in_five(model, sample, metric):
    table = model.predict(sample["test"]["text"], metric)
    assert model.area.mask.covers(table[COORDINATES].to_numpy()).all()
    within = haversine(table[COORDINATES], sample["test"][COORDINATES]) <= table["radius_km"]
    assert within.mean() == pytest.approx(0.8, abs=0.07)


def test_confidence_is_the_chance_of_being_right(model, sample):
    table = model.predict(sample["test"]["text"])
    np.testing.assert_allclose(table.filter(regex="^p_").sum(axis=1), 1, atol=1e-5)
    assert table["confidence"].tolist() == pytest.approx(
        [row["p_" + row["region"]] * row["evidence"] for _, row in table.iterrows()]
    )
    right = table["region"] == sample["test"]["region"]
    for half in (
        table["confidence"] > table["confidence"].median(),
        table["confidence"] <= table["confidence"].median(),
    ):
        assert right[half].mean() == pytest.approx(table["confidence"][half].mean(), abs=0.09)


def test_the_metric_is_switched_at_prediction(model, sample):
    texts = sample["test"]["text"]
    default, for_mean, for_median = (model.predict(texts, each) for each in (None, "mean_km", "median_km"))
    assert default.equals(for_mean) and for_mean["region"].equals(for_median["region"])
    # By the model's own maps, one point is nearer on average, and the other more often a close hit.
    maps = model.maps(texts.tolist())[0]
    km = [
        haversine(table[COORDINATES].to_numpy()[:, None], model.cells.points)
        for table in (for_mean, for_median)
    ]
    assert (maps * km[0]).sum() < (maps * km[1]).sum()
    assert (maps * (km[0] < 20)).sum() < (maps * (km[1] < 20)).sum()
    with pytest.raises(InputError, match="Did you mean 'median_km'"):
        model.predict(texts, "median")


def test_likely_areas_are_valid_geojson_and_hold_four_in_five(model, sample):
    posts = sample["test"]
    areas = model.likely_areas([*posts["text"], ""])
    shapes = shapely.from_geojson(areas)
    assert {json.loads(area)["type"] for area in areas} == {"MultiPolygon"}
    assert shapely.is_valid(shapes).all() and not shapely.is_empty(shapes).any()
    assert shapely.is_ccw(shapely.get_exterior_ring(shapely.get_parts(shapes))).all()
    towns = shapely.points(posts["longitude"], posts["latitude"])
    assert shapely.dwithin(shapes[:-1], towns, 0.02).mean() == pytest.approx(0.8, abs=0.07)
    assert shapely.area(shapes[-1]) > 3 * np.median(shapely.area(shapes))
    assert model.likely_areas([]) == []


def test_likely_areas_are_the_fewest_likeliest_cells_that_hold_the_fitted_share(atlas, sample):
    texts = sample["test"]["text"].tolist()[:40]
    maps = atlas.read_maps(texts)
    shapes = shapely.from_geojson(atlas.likely_areas(texts))
    shares = at_lengths(atlas.decoder.area_mass, maps.lengths)
    for shape, chances, share in zip(shapes, maps.probabilities, shares, strict=True):
        likely = [chances[chances > chance].sum() <= share for chance in chances]
        union = shapely.union_all(atlas.cell_shapes[likely])
        assert (shape ^ union).area < 0.1 * union.area


def test_answers_keep_their_order_across_batches(atlas):
    texts = ["daje regà", "", "uè guagliò"]
    table, expected = atlas.predict(texts * 3400), atlas.predict(texts)
    np.testing.assert_allclose(table["confidence"], np.tile(expected["confidence"], 3400), atol=1e-5)
