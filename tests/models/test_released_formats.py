"""Model folders as a release wrote them, each beside its predictions, trained on the made-up land's posts.

Never make an archive again: add one for each new format. Their towns are from GeoNames (CC BY 4.0).
In format 2, the lists from wordfreq (CC BY-SA 4.0) are thinned, and the atlas has a random second stage.
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely

import isogloss
from isogloss.geo.distance import COORDINATES
from isogloss.models.folder import save

ARCHIVES = sorted(Path(__file__).parent.glob("format*.tar.xz"))


def assert_means_of_nearest(model, texts, *tables):
    """Which of several equally near posts count depended on the processor in format 1, so any will do."""
    for row, counts in enumerate(model.bag.count(texts, model.reading).toarray()):
        distances = np.square(model.counts.toarray() - counts).sum(axis=1)
        for axis, name in enumerate(COORDINATES):
            values = model.points[:, axis]
            low, high = (values[np.lexsort((sign * values, distances))[:5]].mean() for sign in (1, -1))
            assert all(low - 1e-9 <= table[name][row] <= high + 1e-9 for table in tables)


@pytest.mark.slow
@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_stored_models_open_and_answer_as_they_did(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    tables = sorted(tmp_path.glob("*.parquet"))
    assert len(tables) == 9
    for table in tables:
        expected = pd.read_parquet(table)
        model, texts = isogloss.load(table.with_suffix("")), expected.pop("text")
        found = model.predict(texts)
        if model.kind == "knn":
            assert_means_of_nearest(model, texts, found, expected)
            continue
        if model.kind in ("atlas", "stack"):
            areas = shapely.from_geojson(model.likely_areas(texts))
            assert shapely.is_valid(areas).all() and (shapely.area(areas) > 0).all()
        if "confidence" in expected:  # it is now 0 for a text with no words
            found["confidence"] = found["confidence"].where(found["evidence"], expected["confidence"])
        # A transformer's last digits depend on the processor.
        pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=0, atol=0.02, obj=table.stem)


def test_format_1_gets_a_card_in_memory_and_can_be_saved_in_today_s_format(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format1.tar.xz"), tmp_path / "old")
    folder = tmp_path / "old" / "stack"
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    model = isogloss.load(folder)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before
    assert list(model.card.gives_away) == ["stack", *(member.kind for member in model.members)]
    assert (model.card.recipe, model.card.training_posts, model.card.model_written) == (None, None, None)

    save(model, tmp_path / "new")
    again = isogloss.load(tmp_path / "new")
    assert again.card == model.card
    pd.testing.assert_frame_equal(again.predict(["ciao"]), model.predict(["ciao"]))
    assert "Training posts: not recorded" in (tmp_path / "new" / "README.md").read_text(encoding="utf-8")
