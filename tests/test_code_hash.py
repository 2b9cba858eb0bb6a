"""Every way of importing a module puts it into the hash."""

import pytest

from isogloss.jobs.reruns import code_hash, source_hash

FILES = {
    "isogloss/__init__.py": "",
    "isogloss/geo/__init__.py": "from .area import Area",
    "isogloss/geo/area.py": "from . import mask\nfrom ..errors import InputError",
    "isogloss/geo/mask.py": '"""About."""\nPIXEL = 1',
    "isogloss/geo/unused.py": "",
    "isogloss/errors.py": "",
}


def hash_of(folder, script, changes):
    for name, text in (FILES | {"script.py": script} | changes).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return source_hash([folder / "script.py"], folder)


@pytest.mark.parametrize(
    "script",
    [
        "from isogloss.geo import Area",
        "from isogloss.geo.area import Area",
        "from isogloss import geo",
        "import isogloss.geo",
        "def late():\n    from isogloss.geo import area",
    ],
)
@pytest.mark.parametrize(
    ("changes", "matters"),
    [
        ({"isogloss/geo/mask.py": "PIXEL = 2"}, True),
        ({"isogloss/errors.py": "x = 1"}, True),
        ({"isogloss/geo/mask.py": '"""Other words."""\nPIXEL  =  1  # km'}, False),
        ({"isogloss/geo/unused.py": "x = 1"}, False),
    ],
)
def test_what_changes_the_hash(tmp_path, script, changes, matters):
    assert (hash_of(tmp_path / "a", script, {}) != hash_of(tmp_path / "b", script, changes)) == matters


def test_a_module_that_was_renamed_is_not_passed_over():
    with pytest.raises(ModuleNotFoundError, match=r"isogloss\.models\.renamed"):
        code_hash("train", "isogloss.models.renamed")
