import pandas as pd
import pytest
from helpers.land import make_posts

from isogloss.errors import InputError
from isogloss.evaluation.parts import share_of, with_folds


@pytest.fixture
def posts():
    return make_posts(200, 0).assign(author=[str(number % 50) for number in range(200)])


def test_an_author_stays_in_one_fold(posts):
    dealt = with_folds(posts, 3, 0)
    assert set(dealt["fold"]) == {1, 2, 3}
    assert set(dealt.groupby("author")["fold"].nunique()) == {1}


def test_more_folds_than_texts_are_refused():
    posts = pd.DataFrame({"text": ["ciao", "ciao", "salve"], "region": "West"})
    with pytest.raises(InputError, match="is 3, but the training posts have only 2"):
        with_folds(posts, 3, 0)


def test_a_share_takes_whole_authors_and_holds_the_smaller_shares(posts):
    least, small, large = (share_of(posts, share, 0) for share in (0.0001, 0.25, 0.5))
    assert set() < set(least["id"]) < set(small["id"]) < set(large["id"])
    assert 50 <= len(small) < 70 and 100 <= len(large) < 120
    assert set(large["author"].value_counts()) == {4}
