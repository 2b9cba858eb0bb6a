import pytest
from dialects.survey_land import make_model, make_posts, train
from report.conftest import atlas, land  # noqa: F401


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("survey"))


@pytest.fixture(scope="session")
def mapless():
    posts = make_posts(200)
    labels = posts["longitude"].lt(9.2).map({True: "Upland", False: "Lowland"}).astype("str")
    return train(posts.assign(region=labels, latitude=float("nan"), longitude=float("nan")), None)
