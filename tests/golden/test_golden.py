"""Scores stay as they are pinned. After a change that is meant to move them: make golden-renew."""

import numpy as np
import pandas as pd
import pytest
from accuracy import measure
from corpora import NAMES
from figures import GOLDEN, figures_of, moved
from golden.golden import sample_scores

# Transformers round too differently from one processor to the next. `make golden` compares them too.
WITHOUT_TRANSFORMERS = ["most_frequent", "centroid", "knn", "logreg", "logreg_lexicon", "atlas"]


@pytest.mark.slow
def test_the_sample(tmp_path):
    measured = sample_scores(tmp_path, WITHOUT_TRANSFORMERS)
    assert len(measured) == 2 * len(WITHOUT_TRANSFORMERS)
    assert moved(measured) == []


@pytest.mark.parametrize("corpus", NAMES)
def test_the_atlas_on_real_posts(real_data, corpus, tmp_path):
    measured = measure(corpus, real_data, ["atlas"], tmp_path)
    assert len(measured) and moved(measured) == []


def test_errors_that_grow_by_a_twentieth_are_noticed():
    swiss = pd.read_csv(GOLDEN, sep="\t").query("corpus == 'CH' and system == 'atlas --metric median_km'")
    assert moved(swiss) == []
    [line] = moved(swiss.assign(midmean_km=swiss["midmean_km"] * 1.05))
    assert "midmean_km" in line


def test_a_text_with_two_labels_is_scored_on_each():
    def table(*labels):
        return pd.DataFrame({"region": labels, "latitude": np.nan, "longitude": np.nan})

    # GB is found once of twice, and never wrongly: 2/3. US is found both times, and once wrongly: 4/5.
    figures = figures_of(table("GB", "US", "GB,US"), table("US", "US", "GB,US"))
    assert figures["macro_f1"] == pytest.approx((2 / 3 + 4 / 5) / 2)
