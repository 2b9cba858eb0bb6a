import pytest
from helpers.toys import toy_encoder, toy_posts

from isogloss.models.neural.tokenizer import train_tokenizer


@pytest.fixture(scope="session")
def posts():
    return toy_posts(192, seed=0)


@pytest.fixture(scope="session")
def dev():
    return toy_posts(48, seed=1)


@pytest.fixture(scope="session")
def tokenizer(posts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokenizer") / "pieces"
    train_tokenizer([*posts["text"], "xyz ß", "xyz ß"], 200, folder)
    return folder


@pytest.fixture(scope="session")
def encoder(tokenizer, tmp_path_factory):
    return toy_encoder("bert", tokenizer, tmp_path_factory.mktemp("encoder"))
