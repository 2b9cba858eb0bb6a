import pytest
from report.land import the_atlas, the_land


@pytest.fixture(scope="session")
def atlas():
    return the_atlas()


@pytest.fixture(scope="session")
def land():
    return the_land()
