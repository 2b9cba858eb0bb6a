import math
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers.land import EAST, QUICK_READER, make_posts
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

import isogloss
from isogloss.config.experiment import AtlasRecipe
from isogloss.dialects.explanation import explain, region_pulls, regions_with_data
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.cells import build_cells
from isogloss.models.atlas.train import train_atlas
from isogloss.models.folder import save
from isogloss.models.kinds.centroid_kind import Centroid
from isogloss.models.kinds.stack_kind import Stack
from isogloss.models.migration import regions_with_posts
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


def test_no_word_pulls_to_a_region_with_no_posts(atlas, land, tmp_path):
    posts = make_posts(300, 0).query("region != 'West'")
    save(
        train_atlas(posts, None, land, AtlasRecipe(cells=18, shipped=False), "mean_km", reader=QUICK_READER),
        tmp_path / "model",
    )
    partial = isogloss.load(tmp_path / "model")
    assert regions_with_data(atlas).all()
    for usage in (partial.usage, None):
        partial.usage = usage
        assert regions_with_data(partial).tolist() == [region != "West" for region in land.regions]
        assert {word.region for word in explain(partial, "mumbo marra the sea").words} <= {
            "Middle",
            EAST,
            None,
        }


@pytest.mark.parametrize("empty", ["West", None])
def test_an_older_folders_prior_tells_which_regions_have_posts(land, empty):
    posts = make_posts(300, 0).query("region != @empty")
    cells = build_cells(land, *labels_of(posts, land), 18)
    assert regions_with_posts(land, cells, has_word_counts=False).tolist() == [
        name != empty for name in land.regions
    ]


@pytest.mark.parametrize("archive", ["format1.tar.xz", "format2.tar.xz"])
def test_released_folders_are_explained(archive, tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "models" / archive, tmp_path)
    words = explain(isogloss.load(tmp_path / "atlas"), "wibble mumbo eekle").words
    assert [word.region for word in words] == ["West", "Middle", EAST]


def test_labels_with_no_map_are_explained_and_unspaced_letters_are_shown_once():
    texts = [
        f"{own}{other}{more}"
        for own in ("出租汽车", "计程的士")
        for other in "天地人山水火木"
        for more in "好坏多少"
    ]
    labels = pd.Series(["North"] * 28 + ["South"] * 28)
    posts = pd.DataFrame({"text": texts, "region": labels, "latitude": np.nan, "longitude": np.nan})
    model = train_atlas(
        posts, None, Area.of_labels(labels), AtlasRecipe(shipped=False), "mean_km", reader=QUICK_READER
    )
    explanation = isogloss.explain(model, "出租汽车天好")
    assert explanation.table["word"].tolist() == ["出", "租", "汽", "车", "天好"]
    assert explanation.words[0].region == explanation.prediction.region == "North"
    with pytest.raises(InputError, match="no map"):
        explanation.plot()


def test_a_stack_is_explained_by_its_atlas(atlas, land):
    train, dev = make_posts(90, 0), make_posts(90, 5)
    centroid = Centroid(land, np.array([45.5, 9.5]))
    stack = Stack.fit([centroid, atlas], train, dev, "mean_km", 0)
    assert explain(stack, "mumbo").words == explain(atlas, "mumbo").words
    for model in (centroid, Stack.fit([centroid], train, dev, "mean_km", 0)):
        with pytest.raises(InputError, match="Use an atlas"):
            explain(model, "mumbo")
