import pytest
from helpers.land import atlas, land  # noqa: F401
from helpers.survey_land import make_posts, the_model, train


@pytest.fixture(scope="session")
def model():
    return the_model()


@pytest.fixture(scope="session")
def mapless():
    posts = make_posts(200)
    labels = posts["longitude"].lt(9.2).map({True: "Upland", False: "Lowland"}).astype("str")
    return train(posts.assign(region=labels, latitude=float("nan"), longitude=float("nan")), None)
