"""Model folders as a release wrote them, each beside its predictions, trained on the made-up land's posts.

Never make an archive again: add one for each new format. Their towns are from GeoNames (CC BY 4.0).
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import isogloss
from isogloss.models.folder import FORMAT


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_stored_models_open_and_answer_as_they_did(number, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"format{number}.tar.xz"), tmp_path)
    tables = sorted(tmp_path.glob("*.parquet"))
    assert len(tables) == 9
    for table in tables:
        expected = pd.read_parquet(table)
        found = isogloss.load(table.with_suffix("")).predict(expected.pop("text"))
        # A transformer's last digits depend on the processor.
        pd.testing.assert_frame_equal(found, expected, rtol=0, atol=0.02, obj=table.stem)
