import pytest

from isogloss.files import atomic, remove_drafts


@pytest.mark.parametrize("stem", ["short", "long" * 30])
def test_only_an_outputs_own_drafts_are_removed(tmp_path, stem):
    with atomic(tmp_path / f"{stem}.a") as ours, atomic(tmp_path / f"{stem}.b") as other:
        remove_drafts(tmp_path / f"{stem}.a")
        assert not ours.parent.exists() and other.parent.exists()
        ours.parent.mkdir()
        ours.touch()
        other.touch()
