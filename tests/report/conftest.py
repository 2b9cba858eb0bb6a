import pytest
from report.land import make_atlas


@pytest.fixture(scope="session")
def atlas(tmp_path_factory):
    return make_atlas(tmp_path_factory.mktemp("land"))


@pytest.fixture(scope="session")
def land(atlas):
    return atlas.area
