from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from isogloss.models.atlas.usage import Usage
from isogloss.posts.groups import Groups
from isogloss.text.reader import Reading

WORDS = ["nöd", "nid", "au", "o", "d'chatz", "gäll", "hoi"]
POSTS = st.lists(st.tuples(st.integers(0, 17), st.lists(st.sampled_from(WORDS), max_size=5)), max_size=60)


def by(texts, authors):
    return replace(
        Groups.of(pd.DataFrame({"text": texts}, dtype="str")),
        authors=np.array(authors, int),
        has_author=np.ones(len(texts), bool),
    )


def counted(texts, authors, cells, points=None, reading=None):
    return Usage.count(
        texts, by(texts, authors), np.array(cells, int), 3, reading or Reading(), points
    ).counts


@given(POSTS)
@settings(deadline=None, max_examples=40, derandomize=True)
def test_counts_are_those_of_a_plain_loop(posts):
    authors = [author for author, _ in posts]
    found = counted([" ".join(words).upper() + "!" for _, words in posts], authors, [a % 3 for a in authors])

    residents = Counter(author % 3 for author in set(authors))
    posts = [(author, tuple(words)) for author, words in posts if residents[author % 3] >= 3]
    expected = {}
    for word in WORDS:
        users = {author for author, words in posts if word in words}
        if len(users) >= 3 and len({words for _, words in posts if word in words}) >= 5:
            expected[word] = [sum(user % 3 == cell for user in users) for cell in range(3)]
    assert dict(zip(found.words, found.users.toarray().tolist(), strict=True)) == expected
    assert found.word_posts.tolist() == [sum(word in words for _, words in posts) for word in found.words]
    assert found.posts.sum() == len(posts)


def test_an_author_counts_once_and_at_home():
    texts = [f"hoi {word}" for word in WORDS] + ["hoi"] * 5
    found = counted(texts, [0] * 7 + [1, 2, 3, 4, 5], [0, 1, 1, 1, 1, 0, -1, 0, 0, 0, 1, 1])
    assert found.words.tolist() == ["hoi"]
    assert found.users.toarray().tolist() == [[3, 3, 0]]
    assert found.posts.tolist() == [5, 6, 0]


def test_a_cell_with_one_author_is_counted_in_the_nearest():
    points = np.array([[47.0, 7], [47, 9], [47, 8.5]])
    found = counted([f"hoi {word}" for word in WORDS], range(7), [0, 0, 0, 1, 1, 1, 2], points)
    assert found.users.toarray().tolist() == [[3, 4, 0]]
    assert found.hosts.tolist() == [0, 1, 1]


def test_posts_that_differ_only_in_numbers_are_one_post():
    texts = [f"hoi zäme, zum {number}. mal, {number}x" for number in range(7)]
    assert counted([*texts, "au"], range(8), [0] * 8).words.tolist() == []


def test_handles_are_never_kept():
    texts = [f"hoi @anna {word}" for word in WORDS]
    assert counted(texts, range(7), [0] * 7, reading=Reading(handles=True)).words.tolist() == ["hoi"]


def test_counts_outlive_their_folder(tmp_path):
    assert Usage.read(tmp_path) is None
    texts = [f"hoi {word}" for word in WORDS]
    Usage.count(texts, by(texts, range(7)), np.zeros(7, int), 1, Reading()).write(tmp_path)
    usage = Usage.read(tmp_path)
    next(tmp_path.iterdir()).unlink()
    assert usage.counts.users.toarray().tolist() == [[7]]
