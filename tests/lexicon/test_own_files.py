import pandas as pd
import pytest

from isogloss.config.lexicon import Source
from isogloss.errors import InputError
from isogloss.lexicon.dialect_text import read_source


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        (tmp_path / "mine.txt").write_bytes(content)
        source = Source(path=str(tmp_path / "mine.txt"), **settings)
        read_source(source, ["Campania", "Emilia Romagna", "Molise"], tmp_path / "out.parquet")
        table = pd.read_parquet(tmp_path / "out.parquet")
        assert set(table["source"]) == {"file:mine.txt"}
        return list(zip(table["region"], table["text"], strict=True))

    return read


def test_a_whole_file_counts_for_each_of_its_regions(read):
    rows = read(b"\xef\xbb\xbfjamme\r\n\r\n# a comment\r\nNA", region=["campania", "Molise"])
    assert rows == [("Campania", "jamme"), ("Molise", "jamme"), ("Campania", "NA"), ("Molise", "NA")]


def test_labels_are_regions_or_stand_for_some(read):
    labels = {"NAP": ["Campania", "molise"], "VEC": []}
    rows = read(b'emilia-romagna/Emeglia\tsocmel\nNAP\t"jamme\tja\nVEC\tschei\nMolise\t\n', labels=labels)
    assert rows == [("Emilia Romagna", "socmel"), ("Campania", '"jamme\tja'), ("Molise", '"jamme\tja')]


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (b"Molise\tciao\n\nCampnia\tjamme", {}, "line 3: 'Campnia'.*Did you mean 'Campania'"),
        (b"jamme", {}, "line 1: expected a label"),
        (b"jamme", {"region": "Narnia"}, "'Narnia'.*is not a region"),
        (b"NAP\tjamme", {"labels": {"NAP": "Narnia"}}, "'Narnia'.*is not a region"),
        (b"magn\xe0", {"region": "Molise"}, "not UTF-8"),
        (b"\n", {"region": "Molise"}, "holds no words"),
    ],
)
def test_a_bad_file_is_named(read, tmp_path, content, settings, message):
    with pytest.raises(InputError, match=message):
        read(content, **settings)
    assert not (tmp_path / "out.parquet").exists()
