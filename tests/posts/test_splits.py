import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from isogloss.errors import InputError
from isogloss.posts.groups import Groups, blocks, folds, hold_out, overlap, tell_if_too_few_authors
from isogloss.posts.privacy import shared_columns

PLANTED = "Zorblat abita qui da sempre con tutta la sua famiglia"


def word(number):
    return "".join(f"{'bcdfghjklm'[int(digit)]}a" for digit in str(number))


def posts(texts, **more):
    texts = [text if isinstance(text, str) else word(text) for text in texts]
    return pd.DataFrame({"id": range(len(texts)), "text": pd.array(texts, dtype="str"), **more})


@given(st.lists(st.integers(0, 9)).filter(lambda texts: len(set(texts)) > 1), st.floats(0.01, 0.99))
def test_each_text_lands_on_one_side_in_order(texts, share):
    train, dev = hold_out(posts(texts), share, seed=0)
    assert len(train) and len(dev)
    assert not set(train["text"]) & set(dev["text"])
    assert sorted([*train["id"], *dev["id"]]) == list(range(len(texts)))
    assert train["id"].is_monotonic_increasing and dev["id"].is_monotonic_increasing


def test_size_and_seed():
    devs = [hold_out(posts(range(200)), 0.1, seed)[1]["id"].tolist() for seed in (1, 1, 2)]
    assert len(devs[0]) == 20
    assert devs[0] == devs[1] != devs[2]
    assert len(hold_out(posts(range(60_000)), 0.5, 0)[1]) == 10_000


def test_a_much_repeated_text_does_not_fill_dev():
    for seed in range(20):
        assert len(hold_out(posts(["spam"] * 80 + list(range(20))), 0.1, seed)[1]) == 10


def test_one_text_cannot_be_split():
    with pytest.raises(InputError, match="at least 2 different texts"):
        hold_out(posts("aaa"), 0.1, 0)


def test_posts_read_alike_without_links_numbers_and_masks():
    texts = ["Daje regà 12", "RT @ana: daje, regà! https://example.org/1", "[USER] daje regà 7°", "regà daje"]
    assert Groups.of(posts(texts)).texts.tolist() == [0, 0, 0, 1]


def test_an_author_and_a_repost_stay_together():
    table = posts(
        [*range(300), *range(0, 300, 30)], author=[*(f"a{row // 3}" for row in range(300)), *"bcdefghijk"]
    )
    for seed in range(5):
        train, dev = hold_out(table, 0.3, seed)
        assert not any(shared.any() for shared in overlap(train, dev))
        by_fold = table.assign(fold=folds(Groups.of(table), 5, seed))
        assert all(by_fold.groupby(key)["fold"].nunique().max() == 1 for key in ("author", "text"))


def test_a_text_that_everybody_writes_does_not_make_one_block_of_all():
    table = posts([*range(500), *["lol"] * 500], author=[*map(str, range(500))] * 2)
    assert np.bincount(blocks(Groups.of(table))).max() <= 40


def test_overlap_tells_texts_from_authors():
    train = posts(range(6), author=list("abcdef"))
    alike, same_author = overlap(train, posts([0, 7, 8], author=["x", "b", None]))
    assert (alike.tolist(), same_author.tolist()) == ([True, False, False], [False, True, False])


def test_one_author_to_a_region_is_too_few(caplog):
    table = posts(range(60), author=list("abcdef") * 10, region=list("ABCDEF") * 10)
    assert len(set(Groups.of(table).authors)) == 60
    tell_if_too_few_authors(table)
    assert "too few authors (6)" in caplog.text
    assert len(set(Groups.of(table.assign(region=list("AB") * 30)).authors)) == 6


def test_a_prolific_author_and_a_template_weigh_little():
    prolific = Groups.of(posts(range(1100), author=[*map(str, range(100)), *["bot"] * 1000]))
    template = Groups.of(posts([*range(100), *(f"now playing on air {word(song)}" for song in range(200))]))
    for groups in (prolific, template):
        assert groups.weights[:100].tolist() == [1] * 100
        assert groups.weights[100:].sum() == pytest.approx(3)


@pytest.mark.parametrize(
    "copies",
    [["RT @ana: Zorblat abita qui da sempre con tutta la sua fam…"], [f"{PLANTED} https://example.org"] * 9],
)
def test_reposts_do_not_make_a_word_shared(copies):
    table = posts([PLANTED, *copies, "qui piove"])
    counts = sparse.csr_array([["Zorblat" in text, "qui" in text] for text in table["text"]])
    assert shared_columns(counts, Groups.of(table)).tolist() == [False, True]


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 30), st.integers(0, 5)), min_size=1, max_size=30))
def test_a_word_is_shared_by_two_authors_in_two_texts(uses):
    authors, texts, words = np.array(uses).T
    groups = Groups(
        texts, authors, np.ones(len(uses)), np.ones(len(uses), bool), authors, np.ones(len(uses), bool)
    )
    counts = sparse.csr_array((np.ones(len(uses)), (np.arange(len(uses)), words)), (len(uses), 6))
    shared, rare = shared_columns(counts, groups), np.bincount(texts).max() < 5
    for column in range(6):
        several_authors, several_texts = (len(set(each[words == column])) > 1 for each in (authors, texts))
        assert shared[column] <= several_authors
        assert not rare or shared[column] == (several_authors and several_texts)
